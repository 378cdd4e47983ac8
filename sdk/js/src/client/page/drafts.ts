import type { Feedback } from "../core/entries.ts";
import { newId } from "../core/wire.ts";
import { UserStorage } from "./storage.ts";

/** A message that was sent, and that the server is not known to have. */
interface Unconfirmed {
  id: string;
  text: string;
  /** Whether its sending is over, so that the words are with the person again. */
  returned: boolean;
}

/**
 * Keeps a person's words in this tab until the server has them: what is in the box, each message on its
 * way, and comments on replies. A message keeps its id when it is sent again, so the server stores it once.
 */
export class Drafts {
  text = "";
  readonly #texts: UserStorage;
  readonly #outboxes: UserStorage;
  /** Its keys are a user's, followed by a reply's id. */
  readonly #comments: UserStorage;
  readonly #changed: (text: string) => void;
  #user: string | undefined;
  #outbox: Unconfirmed[] = [];

  /** `changed` is told of each change to the text that the person did not make. */
  constructor(base: string, changed: (text: string) => void) {
    this.#texts = new UserStorage("sessionStorage", `sayso:draft:${base}`);
    this.#outboxes = new UserStorage("sessionStorage", `sayso:outbox:${base}`);
    this.#comments = new UserStorage("sessionStorage", `sayso:comments:${base}`);
    this.#changed = changed;
  }

  /** Takes up what an earlier page left for this user. Messages that were on their way go back in the box. */
  restore(user: string | undefined): void {
    if (!user || user === this.#user) return;
    this.#user = user;
    const left: Unconfirmed[] = JSON.parse(this.#outboxes.read(user) ?? "[]");
    const stranded = left.filter(({ returned }) => !returned).map(({ text }) => text);
    this.#outbox.unshift(...left.map((message) => ({ ...message, returned: true })));
    this.#replace([...stranded, this.#texts.read(user), this.text].filter(Boolean).join("\n"));
  }

  save(text = this.text): void {
    this.text = text;
    if (!this.#user) return;
    this.#texts.write(this.#user, text);
    this.#outboxes.write(this.#user, this.#outbox.length > 0 ? JSON.stringify(this.#outbox) : undefined);
  }

  /** Notes that a message is on its way, and returns its id. */
  send(text: string): string {
    const id = this.#outbox.find((message) => message.returned && message.text === text)?.id ?? newId();
    const stillMatters = (other: Unconfirmed) => !other.returned || this.text.includes(other.text);
    this.#outbox = [
      ...this.#outbox.filter((other) => other.id !== id && stillMatters(other)),
      { id, text, returned: false },
    ];
    this.save();
    return id;
  }

  accepted(id: string): void {
    this.#outbox = this.#outbox.filter((message) => message.id !== id);
    this.save();
  }

  failed(id: string): void {
    for (const message of this.#outbox) message.returned ||= message.id === id;
    this.save();
  }

  /** Takes out of the box each returned message that the server turns out to have. */
  dropDelivered(isStored: (id: string) => boolean): void {
    for (const { id, text } of this.#outbox.filter(({ id, returned }) => returned && isStored(id))) {
      this.accepted(id);
      this.#replace(`\n${this.text}\n`.replace(`\n${text}\n`, "\n").slice(1, -1));
    }
  }

  feedback(reply: string): Feedback | undefined {
    const json = this.#comments.read(this.#user + reply);
    return json && JSON.parse(json);
  }

  saveFeedback(reply: string, feedback?: Feedback): void {
    if (this.#user) this.#comments.write(this.#user + reply, JSON.stringify(feedback));
  }

  /** Lets go of the user's words. Those in storage wait for that user to come back, unless they are erased. */
  forget(): void {
    this.#user = undefined;
    this.text = "";
    this.#outbox = [];
  }

  erase(): void {
    this.#texts.clear();
    this.#outboxes.clear();
    this.#comments.clear();
  }

  #replace(text: string): void {
    const differs = text !== this.text;
    this.save(text);
    if (differs) this.#changed(text);
  }
}
