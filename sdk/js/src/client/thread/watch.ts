import { hasCode, isConnectionError } from "../core/error.ts";
import type { Thread } from "./thread.ts";

/** The pause between two watches, in milliseconds. It doubles with each failure in a row. */
const shortestPause = 200;
const longestPause = 15_000;

/** Whether a thread can change from elsewhere: it is shared, or another window may answer its card. */
function needsWatching({ sharedAs, transcript }: Thread): boolean {
  const showsCard = !!globalThis.document && !!transcript.openCard;
  return !!sharedAs || showsCard;
}

/**
 * Follows what is done elsewhere in a thread that needs it, until the signal aborts or the page is hidden. It
 * retries after transient network and server errors, and rejects on any other.
 */
export async function keepWatching(thread: Thread, signal: AbortSignal): Promise<void> {
  let pause = shortestPause;
  while (needsWatching(thread)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (signal.aborted || globalThis.document?.hidden) return;
    try {
      await thread.watch(signal);
      pause = shortestPause;
    } catch (thrown) {
      if (signal.aborted) return;
      if (!isConnectionError(thrown) && !hasCode(thrown, "thread_busy", "internal_error")) throw thrown;
      pause = Math.min(pause * 2, longestPause);
    }
  }
}
