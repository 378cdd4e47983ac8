import type { Connection } from "./connection.ts";
import type { Call } from "./entries.ts";
import { SaysoError } from "./error.ts";
import { readEvents } from "./events.ts";
import type { Page } from "./page.ts";
import { Transcript } from "./transcript.ts";
import { type Message, newId, type Resume, type RunInput } from "./wire.ts";

/** What a thread needs of its client. */
export interface ThreadHost {
  connection: Connection;
  page: Page;
  changed(): void;
  callEnded(call: Call): void;
}

/** What is new in a run's input. With neither part, the run is a sync. */
export interface Input {
  messages?: Message[];
  resume?: Resume;
  /** Called once the server has taken the input. */
  accepted?(): void;
}

/** Drives the runs of one thread, one at a time. */
export class Thread {
  readonly id: string;
  readonly transcript = new Transcript();
  readonly #host: ThreadHost;
  readonly #closed = new AbortController();
  readonly #ended = new Set<string>();
  #posted: Promise<unknown> = Promise.resolve();
  #abandonAction: (() => void) | undefined;

  constructor(id: string, host: ThreadHost) {
    this.id = id;
    this.#host = host;
  }

  /** Sends an input, and runs client actions until the server replies or shows a card. */
  async run(input: Input): Promise<void> {
    const released = await this.#exchange(input).catch((thrown) => {
      // The run outlives its connection, so a sync picks it up where it is.
      if (thrown instanceof SaysoError && thrown.code === "dropped") return this.#exchange({});
      throw thrown;
    });
    if (released.length === 0) return;
    await this.run({ messages: await this.#perform(released) });
  }

  /** Asks the server to stop. A client action that is under way is no longer waited for. */
  async stop(): Promise<void> {
    // A stop that overtook its run would find nothing to stop.
    await this.#posted;
    await this.#host.connection.post(`/threads/${encodeURIComponent(this.id)}/stop`);
    this.#abandonAction?.();
  }

  /** Lets go of the thread. A run under way goes on at the server. */
  close(): void {
    this.#closed.abort();
    this.#abandonAction?.();
  }

  /** Follows one run to its end, and returns the client calls that it released. */
  async #exchange(input: Input): Promise<Call[]> {
    const firstLoad = this.transcript.stubs.length === 0;
    const posting = this.#post(input);
    this.#posted = posting.catch(() => {});
    let released: string[] = [];
    for await (const event of readEvents(await posting)) {
      if (event.type === "RUN_ERROR") throw new SaysoError(event.code ?? "run_failed", event.message);
      this.transcript.apply(event);
      if (event.type === "RUN_FINISHED" && event.outcome?.type === "success") {
        released = event.outcome.pendingToolCallIds ?? [];
      }
      if (event.type === "TOOL_CALL_RESULT") this.#announceCalls();
      // Calls that ended before the page was loaded are no news to it.
      if (event.type === "MESSAGES_SNAPSHOT") this.#announceCalls(firstLoad);
      this.#host.changed();
    }
    return this.transcript.calls.filter((call) => call.status === "running" && released.includes(call.id));
  }

  async #post({ messages = [], resume, accepted }: Input): Promise<Response> {
    const fresh = new Set(messages.map((message) => message.id));
    const isSync = fresh.size === 0 && !resume;
    const held = isSync ? [] : this.transcript.stubs.filter((stub) => !fresh.has(stub.id));
    const body: RunInput = {
      threadId: this.id,
      runId: newId(),
      messages: [...held, ...messages],
      resume: resume && [resume],
      ...this.#host.page.describe(),
    };
    try {
      const response = await this.#host.connection.post("/agent", body, this.#closed.signal);
      accepted?.();
      return response;
    } catch (thrown) {
      // Sent again as a stub, a message that the server lacks would pass for a new, empty one.
      for (const id of fresh) this.transcript.remove(id);
      throw thrown;
    }
  }

  /** Runs client calls in order, and returns the messages that answer them. */
  async #perform(calls: Call[]): Promise<Message[]> {
    const abandoned = new Promise<undefined>((resolve) => {
      this.#abandonAction = () => resolve(undefined);
    });
    const answers: Message[] = [];
    for (const call of calls) {
      const outcome = await Promise.race([this.#host.page.run(call), abandoned]);
      if (!outcome) break;
      const stub = { id: newId(), role: "tool", toolCallId: call.id } as const;
      answers.push({
        ...stub,
        content: JSON.stringify(outcome.result ?? null),
        error: outcome.error?.message,
      });
      // The server does not echo this result, so it is kept here in the server's form.
      this.transcript.add({ ...stub, content: JSON.stringify(outcome) });
      this.#announceCalls();
      this.#host.changed();
    }
    return answers;
  }

  #announceCalls(silently = false): void {
    for (const call of this.transcript.calls) {
      if (call.status === "running" || this.#ended.has(call.id)) continue;
      this.#ended.add(call.id);
      if (!silently) this.#host.callEnded(call);
    }
  }
}
