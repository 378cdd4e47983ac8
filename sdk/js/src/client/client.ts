import type { ActionHandler, ActionName, ArgumentsOf, ClientActionName } from "./actions.ts";
import { Connection, threadPath } from "./connection.ts";
import { type ClientEvents, type ClientOptions, checkOptions, type State } from "./contract.ts";
import type { Feedback, TextEntry, ThreadSummary } from "./entries.ts";
import { hasCode, RunError } from "./error.ts";
import { answerCard, callDirectly, dismissal, whenFree } from "./inputs.ts";
import type { Lineup, OfferedAction } from "./listings.ts";
import { NameCheck } from "./misnamed.ts";
import { Page } from "./page.ts";
import { Queue } from "./queue.ts";
import { Standing } from "./standing.ts";
import { Stored } from "./stored.ts";
import { linkVoice } from "./voice.ts";
import { type Ask, newId, type Reach } from "./wire.ts";

/**
 * A user's conversation with an app's assistant, with no view.
 * Its methods never reject: failures go to `state.error` and the `error` event.
 */
export class Client {
  /** For the widget's voice mode alone. */
  readonly voice: ReturnType<typeof linkVoice>;
  /** The user's grants, routines, memories and brief. */
  readonly standing: Standing;
  readonly #connection: Connection;
  readonly #page: Page;
  readonly #queue: Queue;
  readonly #drafts: Stored;
  readonly #choices: Stored;
  readonly #nameCheck = new NameCheck(() => this.#offered());
  /** Words whose request failed. It may have arrived all the same, so a second try keeps their id. */
  #unsent: TextEntry | undefined;
  /** The same, for a direct call. */
  #unsentCall: Ask["call"];

  constructor(options: ClientOptions) {
    checkOptions(options);
    this.#connection = new Connection(options.url, options.app, options.getToken);
    this.#page = new Page(options.locale);
    this.#queue = new Queue(this.#connection, this.#page, options.thread || undefined);
    this.standing = new Standing(this.#connection, (thrown) => this.#queue.fail(thrown));
    this.#choices = new Stored("localStorage", `sayso:assistant:${this.#connection.base}`);
    this.voice = linkVoice(this.#connection, this.#page, this.#queue);
    this.#drafts = new Stored("sessionStorage", `sayso:draft:${this.#connection.base}`);
    this.on("reset", () => {
      this.#unsent = this.#unsentCall = undefined;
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
    this.#nameCheck.add(name);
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
  answer(card: string, approved: boolean, grant?: Reach): Promise<void> {
    this.#page.listener?.hush();
    return answerCard(this.#queue, card, { approved, grant });
  }

  /** Answers a question with one of its choices. */
  choose(card: string, choice: string): Promise<void> {
    this.#page.listener?.hush();
    return answerCard(this.#queue, card, { choice });
  }

  /**
   * Runs an action with no model, and withdraws the user's open card. Give the arguments as JSON text to keep
   * long numbers exact. It resolves with whether the call ran or got its card.
   */
  async call<Name extends ActionName | "sayso_delegate">(
    action: Name,
    args: ArgumentsOf<Name> | string,
  ): Promise<boolean> {
    const json = typeof args === "string" ? args : JSON.stringify(args);
    const lost = this.#unsentCall;
    const call =
      lost?.action === action && lost.arguments === json ? lost : { id: newId(), action, arguments: json };
    this.#unsentCall = undefined;
    const through = await callDirectly(this.#queue, { call });
    if (!through && hasCode(this.state.error, "unreachable", "dropped")) this.#unsentCall = call;
    return through;
  }

  /** Undoes a call of this thread that has `undoUntil`. It is a direct call too. */
  undo(call: string): Promise<boolean> {
    return callDirectly(this.#queue, { undo: call });
  }

  /** Gets the daily brief, in a new thread, if it is due. */
  brief(): Promise<boolean> {
    this.#queue.leave(newId());
    return callDirectly(this.#queue, { brief: true });
  }

  /** Lists the actions that the user can call directly from this page. */
  async actions(): Promise<OfferedAction[] | undefined> {
    const actions = await this.#attempt(() => this.#offered());
    return actions?.filter(({ kind, name }) => kind === "backend" || this.#page.canRun(name));
  }

  /**
   * Lists the app's assistants and features, and turns to the assistant that the user last chose, or else the
   * first within their reach. Whatever fails here fails for the thread too, and is reported there.
   */
  async assistants(): Promise<Lineup | undefined> {
    const path = `/assistants?locale=${this.locale}`;
    const lineup = await this.#connection.json<Lineup>("GET", path).catch(() => undefined);
    if (!lineup) return undefined;
    this.#nameCheck.start();
    const names = lineup.assistants.filter(({ available }) => available).map(({ name }) => name);
    const chosen = this.#page.assistant ?? this.#choices.read(await this.#connection.user().catch(() => ""));
    this.#page.assistant = names.find((name) => name === chosen) ?? names[0];
    this.#queue.changed();
    return lineup;
  }

  /** Chooses who takes the user's turns from now on. */
  setAssistant(name: string): void {
    this.#page.assistant = name;
    if (this.#queue.user) this.#choices.write(this.#queue.user, name);
    this.#queue.changed();
  }

  /** Puts a withdrawn or expired card's call through the gate anew, with no model. An open card is withdrawn. */
  askAgain(card: string): Promise<void> {
    return this.#queue.add((thread) =>
      whenFree(thread, async () => {
        const { entries, openCard } = thread.transcript;
        if (!entries.some((entry) => entry.kind === "card" && entry.id === card && entry.repeatable)) return;
        await thread.run({ ask: { askAgain: card }, resume: dismissal(openCard) });
      }),
    );
  }

  /** After a reply or a failed run, sends the last words again. After any other failure, syncs. It answers no card. */
  async retry(): Promise<void> {
    const { entries, error, openCard, sharedAs } = this.state;
    const words = entries.findLast(
      (entry) => entry.kind === "text" && entry.role === "user" && (entry.from?.sub ?? sharedAs) === sharedAs,
    );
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
    this.#choices.clear();
    this.standing.expectsNews = false;
    this.#page.setContext({});
    this.#queue.forgetUser();
  }

  /** Drops the connection and this copy of the thread. A later request loads the thread again. */
  close(): void {
    this.#queue.leave();
  }

  async #offered(): Promise<OfferedAction[]> {
    return (await this.#connection.json<{ actions: OfferedAction[] }>("GET", "/actions?direct=true")).actions;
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
