import type { Utterance } from "./detector.ts";

/** How long a sound takes to die away in a room and come through the microphone, in seconds. */
const roomTail = 0.2;
/** Echo sets in as soon as the sound does. A scrap that comes later is a knock or a cough. */
const prompt = 0.6;
/** How far above the echo a person must be to interrupt, once there is known to be one. */
const headroom = 1.5;
/** The server takes 8 KiB, and a character is 3 bytes at most. */
const maxPlayingLength = 2500;

/** Remembers what the assistant said and when, to tell its voice from the person's where the browser lets it through. */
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

  /** Notes that a part is sounding now. */
  note(text: string): void {
    const now = this.#context.currentTime;
    if (now > this.#quietAt) this.#since = now;
    this.#until = now;
    this.#sounded.set(text, now);
  }

  /** Forgets how loud the echo was: the volume may change between replies. */
  rest(): void {
    if (this.#context.currentTime > this.#quietAt) this.#level = 0;
  }

  /** Whether an utterance died away with the assistant's voice, which its onset silenced. A person goes on. */
  explains({ pushed, began, lastLoud, peak }: Utterance): boolean {
    if (pushed || lastLoud > this.#quietAt) return false;
    if (began - this.#since < prompt) this.#level = Math.max(this.#level, peak);
    return true;
  }

  /** The text of all that could be heard from some time on. What is older is forgotten. */
  playingSince(time: number): string {
    for (const [text, until] of this.#sounded) if (until + this.#tail < time) this.#sounded.delete(text);
    return [...this.#sounded.keys()].join(" ").slice(-maxPlayingLength);
  }
}
