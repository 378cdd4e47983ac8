/** The part of the Web Speech API that is used here. TypeScript's DOM library lacks it. */
interface Recogniser {
  lang: string;
  continuous: boolean;
  interimResults: boolean;
  onresult(event: { resultIndex: number; results: SpeechRecognitionResultList }): void;
  onerror(event: { error: string }): void;
  onend(): void;
  start(): void;
  stop(): void;
  abort(): void;
}

type Globals = Partial<Record<"SpeechRecognition" | "webkitSpeechRecognition", new () => Recogniser>>;

/** The browser's recogniser, if it has one. */
export function findRecogniser(): (new () => Recogniser) | undefined {
  const { SpeechRecognition, webkitSpeechRecognition } = globalThis as Globals;
  return SpeechRecognition ?? webkitSpeechRecognition;
}

/** What was recognised, and when the first of it came. */
export interface Recognised {
  text: string;
  began: number;
}

/** The browser's own recognition. The detector still says where an utterance begins and ends. */
export class Recognition {
  readonly #recogniser: Recogniser;
  #results: (Recognised & { changed: number })[] = [];
  #wanted = false;
  #running = false;
  #waiting: (() => void)[] = [];

  constructor(recogniser: Recogniser, locale: string, clock: { currentTime: number }, failed: () => void) {
    this.#recogniser = Object.assign(recogniser, { lang: locale, continuous: true, interimResults: true });
    recogniser.onresult = ({ resultIndex, results }) => {
      this.#results = Array.from(results, (result, index) => {
        const known = this.#results[index];
        if (known && index < resultIndex) return known;
        const now = clock.currentTime;
        return { text: result[0]?.transcript.trim() ?? "", began: known?.began ?? now, changed: now };
      });
    };
    recogniser.onerror = ({ error }) => ["no-speech", "aborted"].includes(error) || failed();
    // A browser also ends it by itself, after a silence.
    recogniser.onend = () => {
      for (const resolve of this.#waiting.splice(0)) resolve();
      this.#results = [];
      this.#running = false;
      this.enable(this.#wanted);
    };
  }

  /** While it is off, the browser sends no audio anywhere. */
  enable(on: boolean): void {
    if (on && !this.#running) {
      this.#running = true;
      this.#recogniser.start();
    } else if (!on && this.#wanted && this.#waiting.length === 0) this.#recogniser.abort();
    this.#wanted = on;
  }

  /** What has been recognised from some time on, so far. */
  since(time: number): Recognised {
    const results = this.#results.filter(({ changed }) => changed >= time);
    return {
      text: results.map(({ text }) => text).join(" "),
      began: Math.min(time, ...results.map(({ began }) => began)),
    };
  }

  /** Stops recognition, and waits for the final transcript of what was said since `time`. */
  finish(time: number): Promise<Recognised> {
    return new Promise((resolve) => {
      if (!this.#running) return resolve(this.since(time));
      this.#waiting.push(() => resolve(this.since(time)));
      this.#recogniser.stop();
    });
  }
}
