import { Detector, type Utterance } from "./detector.ts";
import type { Echo } from "./echo.ts";
import type { Frame } from "./frame.ts";
import type { Microphone } from "./microphone.ts";
import type { Recognition } from "./recognition.ts";
import type { Said } from "./send.ts";
import { encodeWav } from "./wav.ts";

/** The person's half of a conversation: it turns frames into what is sent. */
export class Ears {
  readonly detector: Detector;
  /** Whether hands-free listening is off. Push-to-talk still works. */
  muted = false;
  pushed = false;
  readonly #microphone: Microphone;
  readonly #echo: Echo;
  readonly #recognition: Recognition | undefined;
  /** The open card, and since when it has been on screen. */
  #card: { id: string; shown: number } | undefined;

  constructor(microphone: Microphone, echo: Echo, maxSeconds: number, recognition?: Recognition) {
    this.detector = new Detector(maxSeconds);
    this.#microphone = microphone;
    this.#echo = echo;
    this.#recognition = recognition;
  }

  /** Whether any sound is taken in. */
  get open(): boolean {
    return !this.muted || this.pushed || !!this.detector.current?.pushed;
  }

  /** The words so far of the utterance under way, where the browser recognises them. */
  get words(): string | undefined {
    const { current } = this.detector;
    return current && this.#recognition?.since(current.began).text;
  }

  /** Notes when the open card is first on screen. */
  watch(card: string | undefined, isShown: () => boolean): void {
    if (card === this.#card?.id) return;
    this.#card = card && isShown() ? { id: card, shown: this.#microphone.context.currentTime } : undefined;
  }

  /** Takes a frame. If it ends an utterance, this gives what to send for it, if anything. */
  take(frame: Frame): Promise<Said | undefined> | undefined {
    const { open } = this;
    this.#microphone.enable(open);
    this.#recognition?.enable(open);
    if (!open) return void this.detector.discard();
    const utterance = this.detector.take(frame, this.pushed, this.#echo.gate);
    return utterance && this.#prepare(utterance);
  }

  async #prepare(utterance: Utterance): Promise<Said | undefined> {
    const card = this.#card;
    const isEcho = this.#echo.explains(utterance);
    const recognised = await this.#recognition?.finish(utterance.began);
    if (isEcho || recognised?.text === "") return undefined;
    const { began } = recognised ?? utterance;
    return {
      speech: recognised?.text ?? encodeWav(utterance.frames),
      card: card && card.shown <= began ? card.id : undefined,
      playing: this.#echo.playingSince(began),
    };
  }
}
