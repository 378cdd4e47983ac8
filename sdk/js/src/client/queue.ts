import type { Connection } from "./connection.ts";
import type { ClientEvents, State } from "./contract.ts";
import { Emitter } from "./emitter.ts";
import type { TextEntry } from "./entries.ts";
import { messageOf, SaysoError } from "./error.ts";
import type { Page } from "./page.ts";
import { Stored } from "./stored.ts";
import { Thread } from "./thread.ts";
import { onWake } from "./wake.ts";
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
  #visit = newVisit();
  #error: SaysoError | undefined;
  #state: State | undefined;

  constructor(connection: Connection, page: Page) {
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
      busy: length > 0,
      error: this.#error,
    };
    return this.#state;
  }

  /** Does some work when its turn comes. It never rejects. */
  add(work: Work): Promise<void> {
    const visit = this.#visit;
    visit.length++;
    visit.last = visit.last.then(async () => {
      try {
        if (visit !== this.#visit) return;
        const user = await this.#connection.user();
        if (visit !== this.#visit) return;
        this.user = user;
        const thread = visit.thread ?? this.#open(visit.id ?? this.bookmarks.read(user) ?? newId());
        await work(thread, () => visit === this.#visit && this.bookmarks.write(user, thread.id));
      } catch (thrown) {
        if (visit === this.#visit) this.fail(thrown);
      }
      visit.length--;
      this.changed();
    });
    this.#error = undefined;
    this.changed();
    return visit.last;
  }

  /** Loads the thread, unless it has yet to begin. */
  sync(): Promise<void> {
    return this.add(async (thread) => {
      const remembered = this.bookmarks.read(this.user ?? "") === thread.id;
      if (remembered || thread.transcript.stubs.length > 0) await thread.run({});
    });
  }

  /** Lets go of the thread and of the work that waits. Later work goes to the thread with this id. */
  leave(next?: string): void {
    this.thread?.close();
    this.#visit = newVisit(next);
    this.#error = undefined;
    this.changed();
  }

  forgetUser(): void {
    this.user = undefined;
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

  #open(id: string): Thread {
    const thread = new Thread(id, {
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
