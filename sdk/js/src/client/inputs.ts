// The inputs that are not words, and how any input gets its turn.
import { CallError, hasCode, RunError, SaysoError } from "./error.ts";
import type { Queue } from "./queue.ts";
import type { Thread } from "./thread.ts";
import type { Ask, Resume } from "./wire.ts";

/** How many runs of other tabs and people an input waits out before it gives up. */
const patience = 5;

/** Sends the answer to a card, unless it has closed by then. */
export function answerCard(queue: Queue, card: string, payload: Resume["payload"]): Promise<void> {
  return queue.add((thread) =>
    whenFree(thread, async () => {
      if (!thread.transcript.openCards.includes(card)) return;
      await thread.run({ resume: { interruptId: card, status: "resolved", payload } });
    }),
  );
}

/** Sends a call of the person's own, and resolves with whether it went through. */
export async function callDirectly(queue: Queue, ask: Ask): Promise<boolean> {
  let through = false;
  await queue.add(async (thread, accepted) => {
    try {
      await whenFree(thread, () => thread.run({ ask, accepted }));
      through = true;
    } catch (thrown) {
      const refused = thrown instanceof RunError || hasCode(thrown, "undo_unavailable", "brief_not_due");
      throw refused && thrown instanceof SaysoError ? new CallError(thrown.code, thrown.message) : thrown;
    }
  });
  return through;
}

/** Names the open card in an input that is no tap. */
export function dismissal(card: string | undefined): Resume | undefined {
  return card ? { interruptId: card, status: "cancelled" } : undefined;
}

/** Sends an input. While a run from elsewhere holds the thread, it follows that run and then tries again. */
export async function whenFree(thread: Thread, send: () => Promise<void>): Promise<void> {
  for (let waited = 0; ; waited++) {
    try {
      return await send();
    } catch (thrown) {
      if (!hasCode(thrown, "thread_busy") || waited === patience) throw thrown;
      await thread.run({});
    }
  }
}
