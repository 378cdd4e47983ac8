import type { ActionHandler, ClientActionName } from "./actions.ts";
import { Bookmark } from "./bookmark.ts";
import { Connection } from "./connection.ts";
import { Emitter } from "./emitter.ts";
import type { Call, Entry } from "./entries.ts";
import { messageOf, SaysoError } from "./error.ts";
import { Page } from "./page.ts";
import { Thread } from "./thread.ts";
import type { GetToken } from "./token.ts";
import { type Message, newId } from "./wire.ts";

export interface ClientOptions {
  /** Where Sayso is served. */
  url: string;
  /** The app's id. */
  app: string;
  /** Called for the first request, and again whenever the server refuses the token. */
  getToken: GetToken;
}

/** Everything that a view shows. The object is the same until something changes. */
export interface State {
  entries: readonly Entry[];
  /** The id of the card that waits for an answer. */
  openCard: string | undefined;
  /** Whether a run or a client action is under way. */
  busy: boolean;
  /** Why the last request failed. The next request clears it. */
  error: SaysoError | undefined;
}

export interface ClientEvents {
  /** {@link Client.state} has changed. */
  change: undefined;
  /** A call has ended, however it did: the page's data may be out of date. */
  call: Call;
  error: SaysoError;
}

/**
 * A user's conversation with an app's assistant, with no view.
 * Its methods never reject: failures go to `state.error` and the `error` event.
 */
export class Client {
  readonly #connection: Connection;
  readonly #page = new Page();
  readonly #events = new Emitter<ClientEvents>();
  /** Unset until a token has said whose thread to open. */
  #thread: Thread | undefined;
  #startAfresh = false;
  /** Requests wait their turn here. Leaving a thread replaces it, which orphans what it held. */
  #queue = { last: Promise.resolve(), length: 0 };
  #error: SaysoError | undefined;
  #state: State | undefined;

  constructor({ url, app, getToken }: ClientOptions) {
    this.#connection = new Connection(url, app, getToken);
  }

  get state(): State {
    this.#state ??= {
      entries: this.#thread?.transcript.entries ?? [],
      openCard: this.#thread?.transcript.openCard,
      busy: this.#queue.length > 0,
      error: this.#error,
    };
    return this.#state;
  }

  /** Listens to an event, and returns a function that stops listening. */
  on<Name extends keyof ClientEvents>(name: Name, listener: (value: ClientEvents[Name]) => void): () => void {
    return this.#events.on(name, listener);
  }

  /** Says that this page can run a published client action, and returns a function that takes it back. */
  registerAction<Name extends ClientActionName>(name: Name, handler: ActionHandler<Name>): () => void {
    return this.#page.register(name, handler);
  }

  /** Replaces what the model is told about the page. It reaches the model as untrusted data. */
  setContext(context: Record<string, unknown>): void {
    this.#page.setContext(context);
  }

  /** Adds to the page's context, and returns a function that takes the addition back. */
  addContext(context: Record<string, unknown>): () => void {
    return this.#page.addContext(context);
  }

  /** Loads the user's current thread, with any run in progress and any open card. */
  sync(): Promise<void> {
    return this.#enqueue(async (thread, bookmark) => {
      if (thread.transcript.stubs.length > 0 || bookmark.read() === thread.id) await thread.run({});
    });
  }

  /** Sends the person's words. It resolves when the assistant has answered, with whether the server took them. */
  async send(text: string): Promise<boolean> {
    if (text.trim() === "") return false;
    // Read now, so that words which had to queue never answer a card that came after them.
    const card = this.state.openCard;
    let taken = false;
    await this.#enqueue((thread, bookmark) => {
      const message: Message = { id: newId(), role: "user", content: text };
      thread.transcript.add(message);
      this.#changed();
      return thread.run({
        messages: [message],
        resume: card ? { interruptId: card, status: "cancelled" } : undefined,
        accepted() {
          taken = true;
          bookmark.write(thread.id);
        },
      });
    });
    return taken;
  }

  /** Answers a card with a tap. Call it only for the person's own press of a button on that card. */
  answer(card: string, approved: boolean): Promise<void> {
    return this.#enqueue(async (thread) => {
      if (thread.transcript.openCard !== card) return;
      await thread.run({ resume: { interruptId: card, status: "resolved", payload: { approved } } });
    });
  }

  /** Stops the run, and withdraws an open card. */
  async stop(): Promise<void> {
    const thread = this.#thread;
    if (!thread?.transcript.stubs.length) return;
    try {
      await thread.stop();
      // With no stream open, nothing else would bring the news.
      if (!this.state.busy) await this.sync();
    } catch (thrown) {
      this.#fail(thrown);
    }
  }

  /** Leaves the thread for an empty one. */
  newThread(): Promise<void> {
    this.close();
    this.#startAfresh = true;
    return this.#enqueue(async (_, bookmark) => bookmark.clear());
  }

  /** Drops the connection and this copy of the thread. A later request loads the thread again. */
  close(): void {
    this.#thread?.close();
    this.#thread = undefined;
    this.#queue = { last: Promise.resolve(), length: 0 };
    this.#changed();
  }

  #enqueue(work: (thread: Thread, bookmark: Bookmark) => Promise<void>): Promise<void> {
    const queue = this.#queue;
    queue.length++;
    this.#error = undefined;
    this.#changed();
    queue.last = queue.last.then(async () => {
      try {
        const bookmark = new Bookmark(this.#connection.base, await this.#connection.user());
        if (queue === this.#queue) await work(this.#thread ?? this.#open(bookmark), bookmark);
      } catch (thrown) {
        if (queue === this.#queue) this.#fail(thrown);
      }
      queue.length--;
      this.#changed();
    });
    return queue.last;
  }

  #open(bookmark: Bookmark): Thread {
    const remembered = this.#startAfresh ? undefined : bookmark.read();
    this.#startAfresh = false;
    this.#thread = new Thread(remembered ?? newId(), {
      connection: this.#connection,
      page: this.#page,
      changed: () => this.#changed(),
      callEnded: (call) => this.#events.emit("call", call),
    });
    return this.#thread;
  }

  #fail(thrown: unknown): void {
    const error =
      thrown instanceof SaysoError ? thrown : new SaysoError("internal", messageOf(thrown), thrown);
    if (error.code === "user_changed") this.close();
    this.#error = error;
    this.#changed();
    this.#events.emit("error", error);
  }

  #changed(): void {
    this.#state = undefined;
    this.#events.emit("change", undefined);
  }
}
