import { type Frame, frameSeconds, levelOf } from "./frame.ts";

const frames = (seconds: number) => Math.round(seconds / frameSeconds);
/** Speech is this many times the noise floor, and never quieter than `faintest`. */
const margin = 3;
const faintest = 0.008;
/** The floor is the quietest frame of this many. Speech has a gap in that time, and a fan has none. */
const floorFrames = frames(2.5);
/** A device that has just opened, or been unmuted, gives silence, which says nothing of the room. */
const warmUpFrames = frames(0.2);
const onsetFrames = frames(0.06);
/** Kept from before the onset, for a soft first sound such as the "y" of "yes". */
const preRollFrames = frames(0.24);
/** The silence that ends an utterance. It is most of the wait for an answer. */
const endFrames = frames(0.34);
/** People let go of the button during their last syllable. */
const releaseFrames = frames(0.12);

export interface Utterance {
  frames: Frame[];
  /** The time of its first frame, pre-roll included. */
  began: number;
  /** When its last loud frame ended. */
  lastLoud: number;
  loudSeconds: number;
  peak: number;
  /** Whether push-to-talk made it. */
  pushed: boolean;
}

/** Cuts the microphone's frames into utterances. It does no I/O. */
export class Detector {
  /** The utterance under way. */
  current: Utterance | undefined;
  /** The level of the last frame. */
  level = 0;
  readonly #maxFrames: number;
  readonly #levels: number[] = [];
  #recent: Frame[] = [];
  #seen = 0;
  #loudRun = 0;
  #framesLeft = 0;

  constructor(maxSeconds: number) {
    this.#maxFrames = frames(maxSeconds) - 1;
  }

  /** Takes a frame, and returns the utterance that it ends. No level under `gate` is speech. */
  take(frame: Frame, pushed: boolean, gate = 0): Utterance | undefined {
    const loud = this.#measure(frame) > Math.max(gate, faintest, margin * Math.min(...this.#levels));
    this.#loudRun = loud ? this.#loudRun + 1 : 0;
    if (!this.current) {
      if (this.#recent.length === preRollFrames + onsetFrames) this.#recent.shift();
      if (!pushed && this.#loudRun < onsetFrames) return void this.#recent.push(frame);
      const began = (this.#recent[0] ?? frame).time;
      this.current = { frames: this.#recent, began, lastLoud: began, loudSeconds: 0, peak: 0, pushed };
    }
    const utterance = this.current;
    utterance.frames.push(frame);
    utterance.pushed ||= pushed;
    utterance.peak = Math.max(utterance.peak, this.level);
    if (loud) {
      utterance.lastLoud = frame.time + frameSeconds;
      utterance.loudSeconds += frameSeconds;
    }
    if (pushed) this.#framesLeft = releaseFrames;
    else if (loud && !utterance.pushed) this.#framesLeft = endFrames;
    else this.#framesLeft--;
    if (this.#framesLeft > 0 && utterance.frames.length < this.#maxFrames) return undefined;
    this.discard();
    return utterance;
  }

  /** Forgets the utterance under way, and the pre-roll. */
  discard(): void {
    this.current = undefined;
    this.#recent = [];
    this.#seen = this.#loudRun = 0;
  }

  #measure(frame: Frame): number {
    this.level = levelOf(frame);
    if (++this.#seen > warmUpFrames && this.#levels.push(this.level) > floorFrames) this.#levels.shift();
    return this.level;
  }
}
