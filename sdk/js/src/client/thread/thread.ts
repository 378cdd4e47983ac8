import type { ClientEvents } from "../core/contract.ts";
import type { Emitter } from "../core/emitter.ts";
import type { Call, TextEntry } from "../core/entries.ts";
import { hasCode, RunError } from "../core/error.ts";
import { type Command, encode, type Message, newId, type Resume, type RunEvent } from "../core/wire.ts";
import { type Connection, threadPath } from "../http/connection.ts";
import { readEvents } from "../http/events.ts";
import type { Identity } from "../http/token.ts";
import type { Page } from "../page/page.ts";
import { Transcript } from "./transcript.ts";

/** The pause, in milliseconds, before each attempt to reconnect to a run. */
const reconnectPauses = [0, 500, 1000, 2000, 4000];

/** What a thread needs of its client. */
export interface ThreadHost {
  connection: Connection;
  page: Page;
  events: Emitter<ClientEvents>;
  changed(grown?: TextEntry): void;
}

/** What is new in a run's input. If it is empty, the run only syncs the thread. */
export interface Input {
  messages?: Message[];
  resume?: Resume;
  command?: Command;
  /** The server's response to an utterance that voice mode has already posted. */
  response?: Response;
  /** Called once the server has accepted the input. */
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
  readonly #emitted = new Set<string>();
  #loaded = false;
  #disconnect = new AbortController();
  #posted: Promise<unknown> = Promise.resolve();
  #abandonAction: (() => void) | undefined;

  constructor(id: string, { sub, sharedThreads }: Identity, host: ThreadHost) {
    this.id = id;
    this.transcript = new Transcript(sub);
    this.sharedAs = sharedThreads.includes(id) ? sub : undefined;
    this.#host = host;
  }

  /** Aborts when the thread is closed. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Sends an input, and runs client actions until the server replies or shows a card. */
  async run(input: Input): Promise<void> {
    this.#disconnect = new AbortController();
    const { signal } = this.#disconnect;
    // A run continues on the server when its connection drops, so a sync can pick it up again.
    const pending = await this.#followRun(input).catch((thrown) =>
      hasCode(thrown, "dropped") ? this.#reconnect() : Promise.reject(thrown),
    );
    if (pending.length === 0) return;
    const messages = await this.#runClientCalls(pending);
    if (!signal.aborted) await this.run({ messages });
  }

  /** Waits for what others do in the thread, and follows it to the end of their run. */
  async watch(signal: AbortSignal): Promise<void> {
    const body = this.#encode({ command: { watch: true } });
    const response = await this.#host.connection.request("POST", "/agent", body, signal);
    for await (const event of readEvents(response, signal)) {
      // The failure of someone else's run is reported to them, not to this user.
      if (signal.aborted || event.type === "RUN_ERROR") return;
      this.#applyEvent(event, false);
    }
  }

  /** Asks the server to stop. A client action that is under way is no longer waited for. */
  async stop(keepCard = false): Promise<void> {
    // Wait until the run's request has been answered, because a stop that arrived first would find nothing to
    // stop.
    await this.#posted;
    await this.#host.connection.request(
      "POST",
      `${threadPath(this.id)}/stop${keepCard ? "?keepCard=true" : ""}`,
    );
    this.#abandonAction?.();
  }

  /**
   * Disconnects from the run, which cancels its speech. The caller must follow this with a sync or another
   * run.
   */
  disconnect(): void {
    this.#disconnect.abort();
    this.#abandonAction?.();
  }

  /** Closes the thread in this client. A run in progress continues on the server. */
  close(): void {
    this.#closed.abort();
    this.#abandonAction?.();
  }

  async #reconnect(attempt = 0): Promise<Call[]> {
    await new Promise((resolve) => setTimeout(resolve, reconnectPauses[attempt]));
    this.#closed.signal.throwIfAborted();
    return this.#followRun({}).catch((thrown) => {
      if (!hasCode(thrown, "dropped", "unreachable") || attempt + 1 === reconnectPauses.length) throw thrown;
      return this.#reconnect(attempt + 1);
    });
  }

  /** Follows one run to its end, and returns the client calls that the page must now run. */
  async #followRun(input: Input): Promise<Call[]> {
    const firstLoad = !this.#loaded;
    const posting = input.response ? Promise.resolve(input.response) : this.#post(input);
    this.#posted = posting.catch(() => {});
    let pending: string[] = [];
    const events = readEvents(await posting, this.#disconnect.signal);
    for await (const event of this.#host.page.voice?.relay(events, this.#disconnect) ?? events) {
      this.#closed.signal.throwIfAborted();
      if (event.type === "RUN_ERROR") throw new RunError(event.code ?? "run_failed", event.message);
      this.#applyEvent(event, firstLoad);
      if (event.type === "RUN_FINISHED" && event.outcome?.type === "success") {
        pending = event.outcome.pendingToolCallIds ?? [];
      }
    }
    return this.transcript.calls.filter((call) => call.status === "running" && pending.includes(call.id));
  }

  #applyEvent(event: RunEvent, firstLoad: boolean): void {
    this.transcript.apply(event);
    this.#loaded = true;
    const grown = event.type === "TEXT_MESSAGE_CONTENT" ? this.transcript.text(event.messageId) : undefined;
    this.#host.changed(grown);
    // The first snapshot is history from before the page loaded, so it emits no events.
    if (!grown) this.#emitNewEntries(firstLoad && event.type === "MESSAGES_SNAPSHOT");
  }

  #encode({ messages = [], resume, command }: Input): string {
    const fresh = new Set(messages.map((message) => message.id));
    const isSync = fresh.size === 0 && !resume && !command;
    const known = isSync ? [] : this.transcript.stubs.filter((stub) => !fresh.has(stub.id));
    const speaks = !isSync && !command?.watch && this.#host.page.voice;
    return encode({
      threadId: this.id,
      runId: newId(),
      messages: [...known, ...messages],
      resume: resume && [resume],
      ...this.#host.page.describe(command, speaks ? true : undefined),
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
      // Forget the rejected messages. Otherwise the next input would send them as stubs, which the server
      // would read as new, empty messages.
      for (const { id } of messages) this.transcript.remove(id);
      throw thrown;
    }
  }

  /** Runs client calls in order, and returns the messages that answer them. */
  async #runClientCalls(calls: Call[]): Promise<Message[]> {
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
      this.#emitNewEntries();
    }
    return answers;
  }

  /**
   * Emits an event for each finished message, open card and ended call. Each is emitted once, however often
   * the thread is synced.
   */
  #emitNewEntries(silently = false): void {
    const { events } = this.#host;
    const { openCards } = this.transcript;
    const shouldEmit = (id: string) => !this.#emitted.has(id) && this.#emitted.add(id) && !silently;
    for (const entry of this.transcript.entries) {
      const call = entry.kind === "card" ? entry.outcome : entry;
      if (call?.kind === "call" && call.status !== "running" && shouldEmit(call.id))
        events.emit("call", call);
      if (entry.kind === "card" && openCards.includes(entry.id) && shouldEmit(entry.id)) {
        events.emit("card", entry);
      }
      if (entry.kind !== "text" || entry.streaming) continue;
      if (entry.role === "assistant" && shouldEmit(entry.id)) events.emit("reply", entry);
      if (entry.from && entry.from.sub !== this.sharedAs && shouldEmit(entry.id))
        events.emit("message", entry);
    }
  }
}
