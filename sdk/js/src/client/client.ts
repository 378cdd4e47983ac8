import type { ActionHandler, ClientActionName } from "./actions.ts";
import { Connection, threadPath } from "./connection.ts";
import { type ClientEvents, type ClientOptions, checkOptions, type State } from "./contract.ts";
import type { Feedback, TextEntry, ThreadSummary } from "./entries.ts";
import { hasCode, RunError } from "./error.ts";
import { Page } from "./page.ts";
import { Queue } from "./queue.ts";
import { Stored } from "./stored.ts";
import type { Thread } from "./thread.ts";
import { linkVoice } from "./voice.ts";
import { newId, type Resume } from "./wire.ts";

/** How many runs of other tabs an input waits out before it gives up. */
const patience = 5;

/**
 * A user's conversation with an app's assistant, with no view.
 * Its methods never reject: failures go to `state.error` and the `error` event.
 */
export class Client {
  /** For the widget's voice mode alone. */
  readonly voice: ReturnType<typeof linkVoice>;
  readonly #connection: Connection;
  readonly #page: Page;
  readonly #queue: Queue;
  readonly #drafts: Stored;
  /** Words whose request failed. It may have arrived all the same, so a second try keeps their id. */
  #unsent: TextEntry | undefined;

  constructor(options: ClientOptions) {
    checkOptions(options);
    this.#connection = new Connection(options.url, options.app, options.getToken);
    this.#page = new Page(options.locale);
    this.#queue = new Queue(this.#connection, this.#page);
    this.voice = linkVoice(this.#connection, this.#page, this.#queue);
    this.#drafts = new Stored("sessionStorage", `sayso:draft:${this.#connection.base}`);
    this.on("reset", () => {
      this.#unsent = undefined;
    });
  }

  get state(): State {
    return this.#queue.state;
  }

  /** The locale that the server is told. */
  get locale(): string {
    return this.#page.locale;
  }

  /** Listens to an event, and returns a function that stops listening. */
  on<Name extends keyof ClientEvents>(name: Name, listener: (value: ClientEvents[Name]) => void): () => void {
    return this.#queue.events.on(name, listener);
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
    return this.#queue.sync();
  }

  /** Sends the person's words. It resolves when the assistant has answered, with whether the server took them. */
  send(text: string): Promise<boolean> {
    // Read now, so that words which had to queue never answer a card that came after them.
    return this.#say(text, this.state.openCard);
  }

  /** Answers a card with a tap. Call it only for the person's own press of a button on that card. */
  answer(card: string, approved: boolean): Promise<void> {
    this.#page.listener?.hush();
    return this.#queue.add(async (thread) => {
      if (thread.transcript.openCard !== card) return;
      await thread.run({ resume: { interruptId: card, status: "resolved", payload: { approved } } });
    });
  }

  /** Puts a withdrawn or expired card's call through the gate anew, with no model. An open card is withdrawn. */
  askAgain(card: string): Promise<void> {
    return this.#queue.add((thread) =>
      whenFree(thread, async () => {
        const { entries, openCard } = thread.transcript;
        if (!entries.some((entry) => entry.kind === "card" && entry.id === card && entry.repeatable)) return;
        await thread.run({ askAgain: card, resume: dismissal(openCard) });
      }),
    );
  }

  /** After a reply or a failed run, sends the last words again. After any other failure, syncs. It answers no card. */
  async retry(): Promise<void> {
    const { entries, error, openCard } = this.state;
    const words = entries.findLast((entry) => entry.kind === "text" && entry.role === "user");
    if (words?.kind !== "text" || openCard || (error && !(error instanceof RunError))) return this.sync();
    await this.#say(words.text, undefined);
  }

  /** Stops the run, and withdraws an open card. */
  async stop(): Promise<void> {
    this.#page.listener?.hush();
    const { thread } = this.#queue;
    if (!thread?.transcript.stubs.length) return;
    // With no stream open, nothing else would bring the news.
    await this.#attempt(() => thread.stop().then(() => (this.state.busy ? undefined : this.sync())));
  }

  /** Rates a finished reply, or takes the rating back. It resolves with whether that was stored. */
  async rate(reply: string, feedback?: Feedback): Promise<boolean> {
    const path = `${threadPath(this.state.threadId ?? "")}/messages/${encodeURIComponent(reply)}/feedback`;
    return !!(await this.#attempt(() => this.#connection.request("PUT", path, feedback ?? {})));
  }

  /** Lists the user's threads, the latest first. Pass `next` for the page after. */
  threads(cursor = ""): Promise<{ threads: ThreadSummary[]; next?: string } | undefined> {
    const path = `/threads?${new URLSearchParams({ cursor })}`;
    return this.#attempt(async () => (await this.#connection.request("GET", path)).json());
  }

  /** Leaves the thread for an earlier one. */
  openThread(id: string): Promise<void> {
    this.#queue.leave(id);
    return this.#queue.add((thread, remember) => {
      remember();
      return thread.run({});
    });
  }

  /** Leaves the thread for an empty one. */
  newThread(): Promise<void> {
    this.#queue.leave(newId());
    return this.#queue.add(async () => this.#queue.bookmarks.write(this.#queue.user ?? "", undefined));
  }

  /** Erases a thread for good. It resolves with whether it is gone. */
  async deleteThread(id: string): Promise<boolean> {
    const gone = await this.#attempt(() =>
      this.#connection.request("DELETE", threadPath(id)).catch((thrown) => {
        if (hasCode(thrown, "thread_not_found")) return true;
        throw thrown;
      }),
    );
    if (gone && id === this.state.threadId) await this.newThread();
    return !!gone;
  }

  /** What the user had typed in this tab, and not sent. */
  async draft(): Promise<string> {
    return this.#drafts.read(await this.#connection.user().catch(() => "")) ?? "";
  }

  /** Keeps what the user has typed, across page loads in this tab. */
  saveDraft(text: string): void {
    const { user } = this.#queue;
    if (user) this.#drafts.write(user, text);
  }

  /** Forgets the token, the thread, the draft and what `setContext` set. Call it on sign-out or a change of org. */
  reset(): void {
    this.#connection.forget();
    this.#queue.bookmarks.clear();
    this.#drafts.clear();
    this.#page.setContext({});
    this.#queue.forgetUser();
  }

  /** Drops the connection and this copy of the thread. A later request loads the thread again. */
  close(): void {
    this.#queue.leave();
  }

  async #say(text: string, card: string | undefined): Promise<boolean> {
    if (text.trim() === "") return false;
    this.#page.listener?.hush();
    const { queued, thread } = this.#queue;
    const unsent = this.#unsent;
    const id = unsent?.text === text && !thread?.transcript.has(unsent.id) ? unsent.id : newId();
    const words: TextEntry = { kind: "text", id, role: "user", text, streaming: false };
    let taken = false;
    this.#unsent = undefined;
    queued.add(words);
    await this.#queue.add((thread, remember) => {
      const message = { id, role: "user", content: text } as const;
      const accepted = () => {
        taken = true;
        remember();
      };
      return whenFree(thread, async () => {
        queued.delete(words);
        thread.transcript.add(message);
        this.#queue.changed();
        await thread.run({ messages: [message], resume: dismissal(card), accepted }).catch((thrown) => {
          if (!taken) queued.add(words);
          throw thrown;
        });
      });
    });
    if (queued.delete(words)) this.#queue.changed();
    if (!taken && queued === this.#queue.queued) this.#unsent = words;
    return taken;
  }

  async #attempt<Result>(request: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await request();
    } catch (thrown) {
      this.#queue.fail(thrown);
      return undefined;
    }
  }
}

/** Names the open card in an input that is no tap. */
function dismissal(card: string | undefined): Resume | undefined {
  return card ? { interruptId: card, status: "cancelled" } : undefined;
}

/** Sends an input. While a run from elsewhere holds the thread, it follows that run and then tries again. */
async function whenFree(thread: Thread, send: () => Promise<void>): Promise<void> {
  for (let waited = 0; ; waited++) {
    try {
      return await send();
    } catch (thrown) {
      if (!hasCode(thrown, "thread_busy") || waited === patience) throw thrown;
      await thread.run({});
    }
  }
}
