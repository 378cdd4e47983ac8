import { type Frame, frameSeconds, levelOf } from "./frame.ts";

const frames = (seconds: number) => Math.round(seconds / frameSeconds);
/**
 * To count as speech, a frame must be this many times louder than the noise floor, and louder than
 * `minSpeechLevel`.
 */
const margin = 3;
const minSpeechLevel = 0.008;
/**
 * The noise floor is the quietest of this many frames. Speech has a pause within that time, while steady
 * noise such as a fan does not.
 */
const floorFrames = frames(2.5);
/**
 * A device gives silence just after it is opened or unmuted, so these first frames do not count towards the
 * noise floor.
 */
const warmUpFrames = frames(0.2);
const onsetFrames = frames(0.06);
/** This many frames from before the onset are kept, for a soft first sound such as the "y" of "yes". */
const preRollFrames = frames(0.24);
/** The silence that ends an utterance. It is most of the wait for an answer. */
const endFrames = frames(0.34);
/**
 * Recording goes on this long after push-to-talk is released, because people let go during their last
 * syllable.
 */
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
  pushToTalk: boolean;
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

  /**
   * Processes a frame, and returns the utterance that it ends, if any. A level under `gate` never counts as
   * speech.
   */
  process(frame: Frame, pushToTalk: boolean, gate = 0): Utterance | undefined {
    const loud = this.#measure(frame) > Math.max(gate, minSpeechLevel, margin * Math.min(...this.#levels));
    this.#loudRun = loud ? this.#loudRun + 1 : 0;
    if (!this.current) {
      if (this.#recent.length === preRollFrames + onsetFrames) this.#recent.shift();
      if (!pushToTalk && this.#loudRun < onsetFrames) return void this.#recent.push(frame);
      const began = (this.#recent[0] ?? frame).time;
      this.current = { frames: this.#recent, began, lastLoud: began, loudSeconds: 0, peak: 0, pushToTalk };
    }
    const utterance = this.current;
    utterance.frames.push(frame);
    utterance.pushToTalk ||= pushToTalk;
    utterance.peak = Math.max(utterance.peak, this.level);
    if (loud) {
      utterance.lastLoud = frame.time + frameSeconds;
      utterance.loudSeconds += frameSeconds;
    }
    if (pushToTalk) this.#framesLeft = releaseFrames;
    else if (loud && !utterance.pushToTalk) this.#framesLeft = endFrames;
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
