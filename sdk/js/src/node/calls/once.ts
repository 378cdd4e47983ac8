import { type Answer, errorAnswer, type Logger } from "../core/answer.ts";
import type { AnswerStore } from "../core/store.ts";
import { maxCallAgeMs, maxCallLeadMs } from "./verify.ts";

/**
 * An answer is kept for longer than its call can pass the freshness check, so that a replay always finds it.
 */
const keepAnswersMs = maxCallLeadMs + maxCallAgeMs + 60_000;
const storeTimeoutMs = 10_000;
/**
 * How long a repeated delivery waits for the first one's answer. It is a little shorter than Sayso's own
 * timeout.
 */
const repeatTimeoutMs = 25_000;
const repeatPollMs = 50;

/**
 * Runs a call if its id is new, and otherwise returns the first answer. When in doubt it answers 503 instead
 * of refusing, because an earlier delivery of the id may have run.
 */
export async function runOnce(store: AnswerStore, id: string, run: () => Promise<Answer>, logger: Logger) {
  const deadline = Date.now() + repeatTimeoutMs;
  for (;;) {
    try {
      const { claimed, first } = await withTimeout(() => store.claim(id, keepAnswersMs));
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
  await withTimeout(() => store.save(id, answer)).catch((error) => {
    logger.error("Sayso: a call ran, but the answer store failed to save its answer.", error);
  });
  return answer;
}

async function withTimeout<Value>(work: () => Promise<Value>): Promise<Value> {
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
