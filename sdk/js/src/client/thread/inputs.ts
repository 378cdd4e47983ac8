// Sends card answers and direct calls, and retries any input while the thread is busy.
import { CallError, hasCode, RunError, SaysoError } from "../core/error.ts";
import type { Command, Resume } from "../core/wire.ts";
import type { Queue } from "./queue.ts";
import type { Thread } from "./thread.ts";

/** How many runs from other tabs or people an input waits for before it gives up. */
const maxBusyRetries = 5;

/** Sends the answer to a card, unless it has closed by then. */
export function answerCard(queue: Queue, card: string, payload: Resume["payload"]): Promise<void> {
  return queue.add((thread) =>
    retryWhileBusy(thread, async () => {
      if (!thread.transcript.openCards.includes(card)) return;
      await thread.run({ resume: { interruptId: card, status: "resolved", payload } });
    }),
  );
}

/** Sends a call that the user makes without the model, and resolves with whether it ran or got its card. */
export async function callDirectly(queue: Queue, command: Command): Promise<boolean> {
  let succeeded = false;
  await queue.add(async (thread, remember) => {
    remember();
    try {
      await retryWhileBusy(thread, () => thread.run({ command }));
      succeeded = true;
    } catch (thrown) {
      const refused = thrown instanceof RunError || hasCode(thrown, "undo_unavailable", "brief_not_due");
      throw refused && thrown instanceof SaysoError ? new CallError(thrown.code, thrown.message) : thrown;
    }
  });
  return succeeded;
}

/** Returns the resume entry that names the open card, without approving it, in an input that is not a tap. */
export function unansweredCard(card: string | undefined): Resume | undefined {
  return card ? { interruptId: card, status: "cancelled" } : undefined;
}

/** Sends an input. While a run from elsewhere holds the thread, it follows that run and then tries again. */
export async function retryWhileBusy(thread: Thread, send: () => Promise<void>): Promise<void> {
  for (let waited = 0; ; waited++) {
    try {
      return await send();
    } catch (thrown) {
      if (!hasCode(thrown, "thread_busy") || waited === maxBusyRetries) throw thrown;
      await thread.run({});
    }
  }
}
