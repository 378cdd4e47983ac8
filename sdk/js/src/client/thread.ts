import { type Connection, threadPath } from "./connection.ts";
import type { ClientEvents } from "./contract.ts";
import type { Emitter } from "./emitter.ts";
import type { Call, TextEntry } from "./entries.ts";
import { hasCode, RunError } from "./error.ts";
import { readEvents } from "./events.ts";
import type { Page } from "./page.ts";
import type { Person } from "./token.ts";
import { Transcript } from "./transcript.ts";
import { type Ask, encode, type Message, newId, type Resume, type RunEvent } from "./wire.ts";

/** The pause, in milliseconds, before each try to pick up a run whose connection broke. */
const reconnectPauses = [0, 500, 1000, 2000, 4000];

/** What a thread needs of its client. */
export interface ThreadHost {
  connection: Connection;
  page: Page;
  events: Emitter<ClientEvents>;
  changed(grown?: TextEntry): void;
}

/** What is new in a run's input. With nothing, the run is a sync. */
export interface Input {
  messages?: Message[];
  resume?: Resume;
  ask?: Ask;
  /** The answer to an utterance, which has been sent already. */
  response?: Response;
  /** Called once the server has taken the input. */
  accepted?(): void;
}

/** Drives the runs of one thread, one at a time. */
export class Thread {
  readonly id: string;
  readonly transcript: Transcript;
  /** The user's `sub`, if the thread is shared. */
  readonly sharedAs: string | undefined;
  readonly #host: ThreadHost;
  readonly #closed = new AbortController();
  readonly #announced = new Set<string>();
  #loaded = false;
  #hangUp = new AbortController();
  #posted: Promise<unknown> = Promise.resolve();
  #abandonAction: (() => void) | undefined;

  constructor(id: string, { sub, sharedThreads }: Person, host: ThreadHost) {
    this.id = id;
    this.transcript = new Transcript(sub);
    this.sharedAs = sharedThreads.includes(id) ? sub : undefined;
    this.#host = host;
  }

  /** Aborts once the thread is let go of. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Sends an input, and runs client actions until the server replies or shows a card. */
  async run(input: Input): Promise<void> {
    this.#hangUp = new AbortController();
    const { signal } = this.#hangUp;
    // The run outlives its connection, so a sync picks it up where it is.
    const released = await this.#exchange(input).catch((thrown) =>
      hasCode(thrown, "dropped") ? this.#reconnect() : Promise.reject(thrown),
    );
    if (released.length === 0) return;
    const messages = await this.#perform(released);
    if (!signal.aborted) await this.run({ messages });
  }

  /** Waits for what others do in the thread, and follows it to the end of their run. */
  async watch(signal: AbortSignal): Promise<void> {
    const body = this.#encode({ ask: { watch: true } });
    const response = await this.#host.connection.request("POST", "/agent", body, signal);
    for await (const event of readEvents(response, signal)) {
      // The failure of another's run is theirs to be told.
      if (signal.aborted || event.type === "RUN_ERROR") return;
      this.#take(event, false);
    }
  }

  /** Asks the server to stop. A client action that is under way is no longer waited for. */
  async stop(keepCard = false): Promise<void> {
    // A stop that overtook its run would find nothing to stop.
    await this.#posted;
    await this.#host.connection.request(
      "POST",
      `${threadPath(this.id)}/stop${keepCard ? "?keepCard=true" : ""}`,
    );
    this.#abandonAction?.();
  }

  /** Stops following the run, which cancels its speech. A sync or another run must come next. */
  hangUp(): void {
    this.#hangUp.abort();
    this.#abandonAction?.();
  }

  /** Lets go of the thread. A run under way goes on at the server. */
  close(): void {
    this.#closed.abort();
    this.#abandonAction?.();
  }

  async #reconnect(attempt = 0): Promise<Call[]> {
    await new Promise((resolve) => setTimeout(resolve, reconnectPauses[attempt]));
    this.#closed.signal.throwIfAborted();
    return this.#exchange({}).catch((thrown) => {
      if (!hasCode(thrown, "dropped", "unreachable") || attempt + 1 === reconnectPauses.length) throw thrown;
      return this.#reconnect(attempt + 1);
    });
  }

  /** Follows one run to its end, and returns the client calls that it released. */
  async #exchange(input: Input): Promise<Call[]> {
    const firstLoad = !this.#loaded;
    const posting = input.response ? Promise.resolve(input.response) : this.#post(input);
    this.#posted = posting.catch(() => {});
    let released: string[] = [];
    for await (const event of readEvents(await posting, this.#hangUp.signal)) {
      this.#closed.signal.throwIfAborted();
      this.#host.page.listener?.hear(event);
      if (event.type === "RUN_ERROR") throw new RunError(event.code ?? "run_failed", event.message);
      this.#take(event, firstLoad);
      if (event.type === "RUN_FINISHED" && event.outcome?.type === "success") {
        released = event.outcome.pendingToolCallIds ?? [];
      }
    }
    return this.transcript.calls.filter((call) => call.status === "running" && released.includes(call.id));
  }

  #take(event: RunEvent, firstLoad: boolean): void {
    this.transcript.apply(event);
    this.#loaded = true;
    const grown = event.type === "TEXT_MESSAGE_CONTENT" ? this.transcript.text(event.messageId) : undefined;
    this.#host.changed(grown);
    // What ended before the page was loaded is no news to it.
    if (!grown) this.#announce(firstLoad && event.type === "MESSAGES_SNAPSHOT");
  }

  #encode({ messages = [], resume, ask }: Input): string {
    const fresh = new Set(messages.map((message) => message.id));
    const isSync = fresh.size === 0 && !resume && !ask;
    const held = isSync ? [] : this.transcript.stubs.filter((stub) => !fresh.has(stub.id));
    const speaks = !isSync && !ask?.watch && this.#host.page.listener;
    return encode({
      threadId: this.id,
      runId: newId(),
      messages: [...held, ...messages],
      resume: resume && [resume],
      ...this.#host.page.describe(ask, speaks ? true : undefined),
    });
  }

  async #post(input: Input): Promise<Response> {
    const { messages = [], accepted } = input;
    const body = this.#encode(input);
    try {
      const response = await this.#host.connection.request("POST", "/agent", body, this.#closed.signal);
      accepted?.();
      return response;
    } catch (thrown) {
      // Sent again as a stub, a message that the server lacks would pass for a new, empty one.
      for (const { id } of messages) this.transcript.remove(id);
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
      this.#host.changed();
      this.#announce();
    }
    return answers;
  }

  /** Tells the page of each finished message, open card and ended call, once however often it is synced. */
  #announce(silently = false): void {
    const { events } = this.#host;
    const { openCards } = this.transcript;
    const isNews = (id: string) => !this.#announced.has(id) && this.#announced.add(id) && !silently;
    for (const entry of this.transcript.entries) {
      const call = entry.kind === "card" ? entry.outcome : entry;
      if (call?.kind === "call" && call.status !== "running" && isNews(call.id)) events.emit("call", call);
      if (entry.kind === "card" && openCards.includes(entry.id) && isNews(entry.id)) {
        events.emit("card", entry);
      }
      if (entry.kind !== "text" || entry.streaming) continue;
      if (entry.role === "assistant" && isNews(entry.id)) events.emit("reply", entry);
      if (entry.from && entry.from.sub !== this.sharedAs && isNews(entry.id)) events.emit("message", entry);
    }
  }
}
