import { Detector, type Utterance } from "./detector.ts";
import type { Echo } from "./echo.ts";
import type { Frame } from "./frame.ts";
import type { Microphone } from "./microphone.ts";
import type { Recognition } from "./recognition.ts";
import type { SpokenInput } from "./send.ts";
import { encodeWav } from "./wav.ts";

/** Turns the microphone's frames into utterances that are ready to send. */
export class SpeechInput {
  readonly detector: Detector;
  /** Whether hands-free listening is off. Push-to-talk still works. */
  muted = false;
  pushToTalk = false;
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

  /** Whether the microphone's sound is being used. */
  get open(): boolean {
    return !this.muted || this.pushToTalk || !!this.detector.current?.pushToTalk;
  }

  /** The words so far of the utterance under way, where the browser recognises them. */
  get words(): string | undefined {
    const { current } = this.detector;
    return current && this.#recognition?.since(current.began).text;
  }

  /**
   * Records when the open card first appears on screen. Only an utterance that begins later may answer it.
   */
  trackCard(card: string | undefined, isShown: () => boolean): void {
    if (card === this.#card?.id) return;
    this.#card = card && isShown() ? { id: card, shown: this.#microphone.context.currentTime } : undefined;
  }

  /** Processes a frame. If it ends an utterance, this returns what to send for it, if anything. */
  process(frame: Frame): Promise<SpokenInput | undefined> | undefined {
    const { open } = this;
    this.#microphone.enable(open);
    this.#recognition?.enable(open);
    if (!open) return void this.detector.discard();
    const utterance = this.detector.process(frame, this.pushToTalk, this.#echo.gate);
    return utterance && this.#prepare(utterance);
  }

  async #prepare(utterance: Utterance): Promise<SpokenInput | undefined> {
    const card = this.#card;
    const isEcho = this.#echo.isEcho(utterance);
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
