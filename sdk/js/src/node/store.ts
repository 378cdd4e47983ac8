import { type Answer, errorAnswer } from "./answer.ts";
import type { Logger } from "./config.ts";
import { maxCallAgeMs, maxCallLeadMs } from "./verify.ts";

/** Outlasts the time in which any one call is fresh. */
const keepAnswersMs = maxCallLeadMs + maxCallAgeMs + 60_000;
const storeTimeoutMs = 10_000;
/** A repeat waits for the first answer a little less long than Sayso waits for the repeat. */
const repeatPatienceMs = 25_000;
const repeatPollMs = 50;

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

/** A store for one process. It forgets all on a restart. */
export class MemoryStore implements AnswerStore {
  readonly #answers = new Map<string, Answer | undefined>();

  async claim(id: string, keepMs: number): Promise<{ claimed: boolean; first?: Answer }> {
    if (this.#answers.has(id)) return { claimed: false, first: this.#answers.get(id) };
    this.#answers.set(id, undefined);
    setTimeout(() => this.#answers.delete(id), keepMs).unref();
    return { claimed: true };
  }

  async save(id: string, answer: Answer): Promise<void> {
    // A claim that has lapsed stays gone, since nothing would remove it again.
    if (this.#answers.has(id)) this.#answers.set(id, answer);
  }
}

/**
 * Runs a call if its id is new, and otherwise gives the first answer. When in doubt it answers 503 and
 * not a refusal, since an earlier delivery of the id may have run.
 */
export async function once(store: AnswerStore, id: string, run: () => Promise<Answer>, logger: Logger) {
  const deadline = Date.now() + repeatPatienceMs;
  for (;;) {
    try {
      const { claimed, first } = await inTime(() => store.claim(id, keepAnswersMs));
      if (claimed) break;
      if (first) return first;
    } catch (error) {
      logger.error("Sayso: did not run a call, since the answer store failed.", error);
      return errorAnswer(
        503,
        "store_unavailable",
        "The backend cannot tell whether this call has already run.",
      );
    }
    if (Date.now() >= deadline) {
      return errorAnswer(
        503,
        "call_in_progress",
        "An earlier delivery of this call has not been answered yet.",
      );
    }
    await new Promise((resolve) => setTimeout(resolve, repeatPollMs));
  }
  const answer = await run();
  // The answer is still true if it is not saved, and the claim still stops a second run.
  await inTime(() => store.save(id, answer)).catch((error) => {
    logger.error("Sayso: a call ran, but the answer store failed to save its answer.", error);
  });
  return answer;
}

async function inTime<Value>(work: () => Promise<Value>): Promise<Value> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`It took over ${storeTimeoutMs} ms.`)), storeTimeoutMs);
  });
  try {
    return await Promise.race([work(), late]);
  } finally {
    clearTimeout(timer);
  }
}
