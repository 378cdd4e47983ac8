import type { Utterance } from "./detector.ts";

/** How long a sound takes to die away in a room and come through the microphone, in seconds. */
const roomTail = 0.2;
/**
 * Echo starts within this many seconds of playback. A short sound that starts later is a knock or a cough,
 * and does not set the echo level.
 */
const onsetWindow = 0.6;
/** Once an echo has been detected, a person must be this many times louder than it to interrupt. */
const headroom = 1.5;
/** The server accepts 8 KiB of text, and one UTF-16 code unit takes at most 3 bytes. */
const maxPlayingLength = 2500;

/**
 * Records what the assistant said and when, to tell its voice from the person's when the browser's echo
 * cancellation lets it through.
 */
export class Echo {
  readonly #context: Pick<AudioContext, "currentTime" | "outputLatency">;
  /** When each part of the recent speech last sounded. */
  readonly #sounded = new Map<string, number>();
  #since = 0;
  #until = -Infinity;
  #level = 0;

  constructor(context: Pick<AudioContext, "currentTime" | "outputLatency">) {
    this.#context = context;
  }

  /** The level under which the microphone may only be hearing the assistant. */
  get gate(): number {
    return this.#context.currentTime < this.#quietAt ? this.#level * headroom : 0;
  }

  get #tail(): number {
    // Safari does not report its latency.
    return roomTail + (this.#context.outputLatency || 0);
  }

  get #quietAt(): number {
    return this.#until + this.#tail;
  }

  /** Records that a part of the speech is playing now. */
  recordPlaying(text: string): void {
    const now = this.#context.currentTime;
    if (now > this.#quietAt) this.#since = now;
    this.#until = now;
    this.#sounded.set(text, now);
  }

  /** Forgets how loud the echo was: the volume may change between replies. */
  resetLevel(): void {
    if (this.#context.currentTime > this.#quietAt) this.#level = 0;
  }

  /**
   * Whether an utterance was the assistant's echo. Its onset pauses playback, so an echo dies away at once,
   * while a person keeps talking.
   */
  isEcho({ pushToTalk, began, lastLoud, peak }: Utterance): boolean {
    if (pushToTalk || lastLoud > this.#quietAt) return false;
    if (began - this.#since < onsetWindow) this.#level = Math.max(this.#level, peak);
    return true;
  }

  /** Returns the text of all the speech that was audible since `time`, and forgets anything older. */
  playingSince(time: number): string {
    for (const [text, until] of this.#sounded) if (until + this.#tail < time) this.#sounded.delete(text);
    return [...this.#sounded.keys()].join(" ").slice(-maxPlayingLength);
  }
}
