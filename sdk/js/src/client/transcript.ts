import type { Call, Card, Entry, TextEntry } from "./entries.ts";
import {
  type CardText,
  cardTool,
  type Interrupt,
  type Message,
  type RunEvent,
  type ToolCall,
} from "./wire.ts";

/** The client's copy of a thread, folded from events. It does no I/O. */
export class Transcript {
  /** The id of the card that the server waits on. */
  openCard: string | undefined;

  readonly #stubs = new Map<string, Message>();
  readonly #entries = new Map<string, Entry>();
  readonly #calls = new Map<string, Call>();
  readonly #cardOfCall = new Map<string, string>();
  readonly #arriving = new Map<string, ToolCall>();

  get entries(): Entry[] {
    return [...this.#entries.values()];
  }

  get calls(): Call[] {
    return [...this.#calls.values()];
  }

  /** The messages held, without their content: all that the server reads of old ones. */
  get stubs(): Message[] {
    return [...this.#stubs.values()];
  }

  has(id: string): boolean {
    return this.#stubs.has(id);
  }

  text(id: string): TextEntry | undefined {
    const entry = this.#entries.get(id);
    return entry?.kind === "text" ? entry : undefined;
  }

  /** Adds a finished message, or replaces the one with its id. */
  add({ id, role, content, toolCalls, toolCallId }: Message): void {
    this.#stubs.set(id, { id, role, toolCallId });
    if (role === "tool") this.#settle(toolCallId ?? "", content ?? "{}");
    else if (content !== undefined)
      this.#entries.set(id, { kind: "text", id, role, text: content, streaming: false });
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
        for (const message of event.messages) this.add(message);
        break;
      case "TEXT_MESSAGE_START":
        this.add({ id: event.messageId, role: event.role ?? "assistant", content: "" });
        this.#write(event.messageId, "", true);
        break;
      case "TEXT_MESSAGE_CONTENT":
        this.#write(event.messageId, event.delta, true);
        break;
      case "TEXT_MESSAGE_END":
        this.#write(event.messageId, "", false);
        break;
      case "TOOL_CALL_START": {
        const { toolCallId: id, toolCallName: name } = event;
        this.add({ id: event.parentMessageId, role: "assistant" });
        this.#arriving.set(id, { id, function: { name, arguments: "" } });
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
        if (toolCall) this.#propose(toolCall);
        break;
      }
      case "TOOL_CALL_RESULT":
        this.add({ id: event.messageId, role: "tool", toolCallId: event.toolCallId, content: event.content });
        break;
      case "CUSTOM":
        // The run ends only after its speech, and a card must be on show while it is read.
        if (event.name === "sayso.speech") this.openCard = event.value.cardId ?? this.openCard;
        break;
      case "RUN_FINISHED":
        this.#wait(event.outcome?.type === "interrupt" ? event.outcome.interrupts[0] : undefined);
        break;
    }
  }

  #write(id: string, delta: string, streaming: boolean): void {
    const entry = this.text(id);
    if (entry) this.#entries.set(id, { ...entry, text: entry.text + delta, streaming });
  }

  #propose({ id, function: { name, arguments: json } }: ToolCall): void {
    const args = JSON.parse(json);
    if (name === cardTool) this.#show(id, args);
    else this.#putCall({ kind: "call", id, action: name, arguments: args, status: "running" });
  }

  #settle(id: string, json: string): void {
    const { status, result, error } = JSON.parse(json);
    const call = this.#calls.get(id);
    const card = this.#card(id);
    if (call) this.#putCall({ ...call, status, result, error });
    if (card) this.#putCard({ ...card, status, repeatable: status === "withdrawn" || status === "expired" });
    if (id === this.openCard) this.openCard = undefined;
  }

  /** The interrupt's text wins over the stored card's: what a card needs can tighten while it waits. */
  #wait(interrupt: Interrupt | undefined): void {
    this.openCard = interrupt?.id;
    if (!interrupt) return;
    const { id, expiresAt, metadata } = interrupt;
    this.#show(id, metadata.sayso, expiresAt);
  }

  #show(id: string, text: CardText, expiresAt?: string): void {
    this.#putCard({ ...text, kind: "card", id, status: "waiting", expiresAt, repeatable: false });
    const repeated = this.#card(text.repeats ?? "");
    if (repeated) this.#putCard({ ...repeated, repeatable: false });
  }

  #putCard(card: Card): void {
    this.#entries.set(card.id, card);
    this.#cardOfCall.set(card.call, card.id);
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
