import type { Answer } from "./answer.ts";

/** Remembers which calls have run, so that a repeated id gets the first answer. */
export interface AnswerStore {
  /**
   * Records an id for at least `keepMs`, atomically: of all who claim it, only one gets `claimed`. The
   * others get its answer as `first`, once that is saved. If this throws, the call does not run.
   */
  claim(id: string, keepMs: number): Promise<{ claimed: boolean; first?: Answer }>;
  /** Records the answer of a claimed id. */
  save(id: string, answer: Answer): Promise<void>;
}

/** An in-memory store for a single process. It forgets everything on a restart. */
export class MemoryStore implements AnswerStore {
  readonly #answers = new Map<string, Answer | undefined>();

  async claim(id: string, keepMs: number): Promise<{ claimed: boolean; first?: Answer }> {
    if (this.#answers.has(id)) return { claimed: false, first: this.#answers.get(id) };
    this.#answers.set(id, undefined);
    setTimeout(() => this.#answers.delete(id), keepMs).unref();
    return { claimed: true };
  }

  async save(id: string, answer: Answer): Promise<void> {
    // An expired claim is not stored again, because its timer has fired and nothing would remove it.
    if (this.#answers.has(id)) this.#answers.set(id, answer);
  }
}
