import type { Connection } from "./connection.ts";
import type { Page } from "./page.ts";
import type { Queue } from "./queue.ts";
import type { RunEvent } from "./wire.ts";

/** Voice mode, as the client sees it. While there is one, runs are asked to speak. */
export interface Listener {
  /** Gets each event of each run. */
  hear(event: RunEvent): void;
  /** The person has typed, tapped or stopped, so what was being said is out of date. */
  hush(): void;
}

/** What the widget's voice mode needs of a client. It is no part of the public API. */
export function linkVoice(connection: Connection, page: Page, queue: Queue) {
  return {
    connection,
    page,
    thread: () => queue.thread,
    fail: (thrown: unknown) => queue.fail(thrown),
    /** Makes the answer to an utterance the thread's next run. */
    follow: (response: Response) =>
      queue.add((thread, remember) => {
        remember();
        return thread.run({ response });
      }),
  };
}
