import type { Connection } from "./http/connection.ts";
import type { Page } from "./page/page.ts";
import type { Queue } from "./thread/queue.ts";

/** Gives the widget's voice mode the parts of a client that it needs. This is not public API. */
export function linkVoice(connection: Connection, page: Page, queue: Queue) {
  return {
    connection,
    page,
    thread: () => queue.thread,
    fail: (thrown: unknown) => queue.fail(thrown),
    /** Follows the server's response to an utterance as the thread's next run. */
    follow: (response: Response) =>
      queue.add((thread, remember) => {
        remember();
        return thread.run({ response });
      }),
  };
}
