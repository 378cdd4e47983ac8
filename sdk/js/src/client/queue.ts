import type { Connection } from "./connection.ts";
import type { ClientEvents, State } from "./contract.ts";
import { Emitter } from "./emitter.ts";
import type { TextEntry } from "./entries.ts";
import { messageOf, SaysoError } from "./error.ts";
import type { Page } from "./page.ts";
import { Stored } from "./stored.ts";
import { Thread } from "./thread.ts";
import type { Person } from "./token.ts";
import { onWake } from "./wake.ts";
import { keepWatching } from "./watch.ts";
import { newId } from "./wire.ts";

/** A stay in one thread. Leaving replaces it, which orphans the work that it held. */
interface Visit {
  /** The thread that was chosen. With none, it is the one that the user was last in. */
  id?: string;
  /** Unset until a token has said who the user is. */
  thread?: Thread;
  last: Promise<void>;
  length: number;
  queued: Set<TextEntry>;
}

const newVisit = (id?: string): Visit => ({ id, last: Promise.resolve(), length: 0, queued: new Set() });

/** Work on the current thread. `remember` makes it the one that the next page load opens. */
type Work = (thread: Thread, remember: () => void) => Promise<void>;

/** Holds the current thread, works on it one request at a time, and reports how things stand. */
export class Queue {
  readonly events = new Emitter<ClientEvents>();
  readonly bookmarks: Stored;
  readonly #connection: Connection;
  readonly #page: Page;
  /** Whose thread was last worked on. */
  user: string | undefined;
  /** The thread that the page named. It is never bookmarked, so that it does not follow the user to other pages. */
  readonly #pinned: string | undefined;
  #visit: Visit;
  #watching: AbortController | undefined;
  #error: SaysoError | undefined;
  #state: State | undefined;

  constructor(connection: Connection, page: Page, pinned: string | undefined) {
    this.#pinned = pinned;
    this.#visit = newVisit(pinned);
    this.#connection = connection;
    this.#page = page;
    this.bookmarks = new Stored("localStorage", `sayso:thread:${connection.base}`);
  }

  get thread(): Thread | undefined {
    return this.#visit.thread;
  }

  get queued(): Set<TextEntry> {
    return this.#visit.queued;
  }

  get state(): State {
    const { thread, queued, length } = this.#visit;
    this.#state ??= {
      threadId: thread?.id,
      entries: thread?.transcript.entries ?? [],
      queued: [...queued],
      openCard: thread?.transcript.openCard,
      openCards: thread?.transcript.openCards ?? [],
      sharedAs: thread?.sharedAs,
      assistant: this.#page.assistant,
      busy: length > 0,
      error: this.#error,
    };
    return this.#state;
  }

  /** Does some work when its turn comes. It never rejects. */
  add(work: Work): Promise<void> {
    const visit = this.#visit;
    this.#watching?.abort();
    visit.length++;
    visit.last = visit.last.then(async () => {
      try {
        if (visit !== this.#visit) return;
        const [user, person] = await Promise.all([this.#connection.user(), this.#connection.person()]);
        if (visit !== this.#visit) return;
        this.user = user;
        const thread = visit.thread ?? this.#open(visit.id ?? this.bookmarks.read(user) ?? newId(), person);
        await work(thread, () => {
          if (visit === this.#visit && thread.id !== this.#pinned) this.bookmarks.write(user, thread.id);
        });
      } catch (thrown) {
        if (visit === this.#visit) this.fail(thrown);
      }
      visit.length--;
      if (visit === this.#visit && visit.length === 0) this.#watch();
      this.changed();
    });
    this.#error = undefined;
    this.changed();
    return visit.last;
  }

  /** Loads the thread, unless it has yet to begin. */
  sync(): Promise<void> {
    return this.add(async (thread) => {
      const remembered = [this.#pinned, this.bookmarks.read(this.user ?? "")].includes(thread.id);
      if (remembered || thread.transcript.stubs.length > 0) await thread.run({});
    });
  }

  /** Lets go of the thread and of the work that waits. Later work goes to the thread with this id. */
  leave(next = this.#pinned): void {
    this.#watching?.abort();
    this.thread?.close();
    this.#visit = newVisit(next);
    this.#error = undefined;
    this.changed();
  }

  forgetUser(): void {
    this.user = undefined;
    this.#page.assistant = undefined;
    this.leave();
    this.events.emit("reset", undefined);
  }

  fail(thrown: unknown): void {
    const error =
      thrown instanceof SaysoError ? thrown : new SaysoError("internal", messageOf(thrown), thrown);
    if (error.code === "user_changed") this.forgetUser();
    this.#error = error;
    this.changed();
    this.events.emit("error", error);
  }

  changed(grown?: TextEntry): void {
    this.#state = undefined;
    this.events.emit("change", grown);
  }

  /** A shared thread is watched whenever there is no work, which takes over from the watch. */
  #watch(): void {
    if (!this.thread?.sharedAs) return;
    this.#watching = new AbortController();
    keepWatching(this.thread, this.#watching.signal).catch((thrown) => this.fail(thrown));
  }

  #open(id: string, person: Person): Thread {
    const thread = new Thread(id, person, {
      connection: this.#connection,
      page: this.#page,
      events: this.events,
      changed: (grown) => this.changed(grown),
    });
    onWake(() => this.state.busy || this.sync(), thread.closed);
    this.#visit.thread = thread;
    return thread;
  }
}
