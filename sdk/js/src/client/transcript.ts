import type { Call, Card, Entry, TextEntry } from "./entries.ts";
import {
  type Author,
  type CardText,
  cardTool,
  type Interrupt,
  type Message,
  questionTool,
  type RunEvent,
  type ToolCall,
} from "./wire.ts";

/** The server looks for gaps in a thread's last 200 messages, each of which may have a result. */
const mostStubs = 400;

/** The client's copy of a thread, folded from events. It does no I/O. */
export class Transcript {
  readonly #sub: string;
  /** The card that a private thread's last run ended on. */
  #awaited: string | undefined;
  /** A shared thread's cards, which no run lists in full, are open until they have a result. */
  readonly #shared = new Map<string, Card>();
  readonly #stubs = new Map<string, Message>();
  readonly #entries = new Map<string, Entry>();
  readonly #calls = new Map<string, Call>();
  readonly #cardOfCall = new Map<string, string>();
  readonly #arriving = new Map<string, ToolCall & { message: Message }>();

  /** `sub` tells the user's own cards and calls from those of others. */
  constructor(sub: string) {
    this.#sub = sub;
  }

  /** The id of the user's own card that the server waits on. */
  get openCard(): string | undefined {
    return this.#awaited ?? [...this.#shared.values()].find((card) => this.#owns(card))?.id;
  }

  get openCards(): string[] {
    return this.#awaited ? [this.#awaited] : [...this.#shared.keys()];
  }

  get entries(): Entry[] {
    return [...this.#entries.values()];
  }

  get calls(): Call[] {
    return [...this.#calls.values()];
  }

  /** The latest messages held, without their content: all that the server reads of old ones. */
  get stubs(): Message[] {
    // A reply that was left half-read must be sent again.
    return [...this.#stubs.values()].slice(-mostStubs).filter(({ id }) => !this.text(id)?.streaming);
  }

  has(id: string): boolean {
    return this.#stubs.has(id);
  }

  text(id: string): TextEntry | undefined {
    const entry = this.#entries.get(id);
    return entry?.kind === "text" ? entry : undefined;
  }

  /** Adds a finished message, or replaces the one with its id. */
  add({ id, role, content, toolCalls, toolCallId, metadata }: Message): void {
    this.#stubs.set(id, { id, role, toolCallId });
    if (role === "tool") this.#settle(toolCallId ?? "", content ?? "{}");
    else if (content !== undefined)
      this.#entries.set(id, { kind: "text", id, role, text: content, streaming: false, ...metadata?.sayso });
    for (const toolCall of toolCalls ?? []) this.#propose(toolCall);
  }

  /** Takes back a message that the server did not accept. */
  remove(id: string): void {
    this.#stubs.delete(id);
    this.#entries.delete(id);
  }

  apply(event: RunEvent): void {
    switch (event.type) {
      case "MESSAGES_SNAPSHOT":
        for (const held of [this.#stubs, this.#entries, this.#calls, this.#cardOfCall]) held.clear();
        this.#shared.clear();
        for (const message of event.messages) this.add(message);
        break;
      case "TEXT_MESSAGE_START":
        this.add({
          id: event.messageId,
          role: event.role ?? "assistant",
          content: "",
          metadata: event.metadata,
        });
        this.#write(event.messageId, "", true);
        break;
      case "TEXT_MESSAGE_CONTENT":
        this.#write(event.messageId, event.delta, true);
        break;
      case "TEXT_MESSAGE_END":
        this.#write(event.messageId, "", false, event.metadata?.sayso);
        break;
      case "TOOL_CALL_START": {
        const { toolCallId: id, toolCallName: name, metadata } = event;
        const message: Message = { id: event.parentMessageId, role: "assistant" };
        this.#arriving.set(id, { id, message, metadata, function: { name, arguments: "" } });
        break;
      }
      case "TOOL_CALL_ARGS": {
        const toolCall = this.#arriving.get(event.toolCallId);
        if (toolCall) toolCall.function.arguments += event.delta;
        break;
      }
      case "TOOL_CALL_END": {
        const toolCall = this.#arriving.get(event.toolCallId);
        this.#arriving.delete(event.toolCallId);
        if (toolCall) this.add({ ...toolCall.message, toolCalls: [toolCall] });
        break;
      }
      case "TOOL_CALL_RESULT":
        this.add({ id: event.messageId, role: "tool", toolCallId: event.toolCallId, content: event.content });
        break;
      case "CUSTOM":
        // The run ends only after its speech, and a card must be on show while it is read.
        if (event.name === "sayso.speech") this.#await(event.value.cardId ?? this.#awaited);
        break;
      case "RUN_FINISHED":
        this.#wait(event.outcome?.type === "interrupt" ? event.outcome.interrupts : []);
        break;
    }
  }

  #write(id: string, delta: string, streaming: boolean, author?: Author): void {
    const entry = this.text(id);
    if (entry) this.#entries.set(id, { ...entry, ...author, text: entry.text + delta, streaming });
  }

  #propose({ id, function: { name, arguments: json }, metadata }: ToolCall): void {
    const args = JSON.parse(json);
    const title = metadata?.sayso.title;
    if (name === cardTool || name === questionTool) this.#show(id, args);
    else this.#putCall({ kind: "call", id, action: name, title, arguments: args, status: "running" });
  }

  #settle(id: string, json: string): void {
    const { status, result, error, choice, undoUntil, undoBy = this.#sub, undoes } = JSON.parse(json);
    const call = this.#calls.get(id);
    const card = this.#card(id);
    const undone = status === "succeeded" && this.#calls.get(undoes);
    if (call) this.#putCall({ ...call, status, result, error, ...(undoBy === this.#sub && { undoUntil }) });
    if (undone) this.#putCall({ ...undone, undone: true, undoUntil: undefined });
    if (card) {
      const repeatable = ["withdrawn", "expired"].includes(status) && !card.choices && this.#owns(card);
      this.#putCard({ ...card, status, choice, repeatable });
    }
    if (id === this.#awaited) this.#awaited = undefined;
  }

  /** The interrupt's text wins over the stored card's: what a card needs can tighten while it waits. */
  #wait(interrupts: Interrupt[]): void {
    for (const { id, expiresAt, metadata } of interrupts) this.#show(id, metadata.sayso, expiresAt);
    this.#await(interrupts[0]?.id);
  }

  #await(id: string | undefined): void {
    this.#awaited = this.#card(id ?? "")?.speaker ? undefined : id;
  }

  #owns({ speaker }: Card): boolean {
    return !speaker || speaker.sub === this.#sub;
  }

  #show(id: string, text: CardText, expiresAt?: string): void {
    this.#putCard({ ...text, kind: "card", id, status: "waiting", expiresAt, repeatable: false });
    const repeated = this.#card(text.repeats ?? "");
    if (repeated) this.#putCard({ ...repeated, repeatable: false });
  }

  #putCard(card: Card): void {
    this.#entries.set(card.id, card);
    this.#cardOfCall.set(card.call, card.id);
    if (card.speaker && card.status === "waiting") this.#shared.set(card.id, card);
    else this.#shared.delete(card.id);
  }

  #putCall(call: Call): void {
    this.#calls.set(call.id, call);
    const card = this.#card(this.#cardOfCall.get(call.id) ?? "");
    if (card) this.#putCard({ ...card, outcome: call });
    else this.#entries.set(call.id, call);
  }

  #card(id: string): Card | undefined {
    const entry = this.#entries.get(id);
    return entry?.kind === "card" ? entry : undefined;
  }
}
