// The part of AG-UI 1.0 that Sayso speaks.

/** The name under which a card travels. Its tool call id is the card's id. */
export const cardTool = "sayso_confirm";

export interface ToolCall {
  id: string;
  function: { name: string; arguments: string };
}

export interface Message {
  id: string;
  role: "user" | "assistant" | "tool";
  content?: string;
  toolCalls?: ToolCall[];
  toolCallId?: string;
  error?: string;
}

/** What the server wrote on a card. */
export interface CardText {
  action: string;
  title: string;
  summary: string;
  risk: "low" | "medium" | "high";
  /** "tap" takes only the button; "confirm" takes a typed yes too. */
  needs: "confirm" | "tap";
  /** The lines of the backend's preview, then every argument. */
  fields: { name: string; value: string; preview?: boolean }[];
  warning?: string;
  confirmLabel?: string;
  /** Set when one reply makes several cards. It counts from 1. */
  queue?: { position: number; total: number };
  /** The id of the card that this one asks again. */
  repeats?: string;
  /** The id under which the call appears once it is approved. */
  call: string;
}

export interface Interrupt {
  id: string;
  expiresAt?: string;
  metadata: { sayso: CardText };
}

export interface Resume {
  interruptId: string;
  status: "resolved" | "cancelled";
  payload?: { approved: boolean };
}

export type Outcome =
  | { type: "success"; pendingToolCallIds?: string[] }
  | { type: "interrupt"; interrupts: Interrupt[] }
  | { type: "cancelled" };

/** A clause or sentence that is read aloud. One with sound comes once for each chunk of it. */
export interface Speech {
  part: number;
  text: string;
  messageId?: string;
  cardId?: string;
  audio?: string;
  sampleRate?: number;
  failed?: boolean;
}

/** What the server made of an utterance. */
export interface Heard {
  text: string;
  heard: "words" | "noise" | "echo" | "repeat";
}

export type RunEvent =
  | { type: "CUSTOM"; name: "sayso.speech"; value: Speech }
  | { type: "CUSTOM"; name: "sayso.transcript"; value: Heard }
  | { type: "RUN_STARTED" }
  | { type: "RUN_FINISHED"; outcome?: Outcome }
  | { type: "RUN_ERROR"; message: string; code?: string }
  | { type: "MESSAGES_SNAPSHOT"; messages: Message[] }
  | { type: "TEXT_MESSAGE_START"; messageId: string; role?: "user" | "assistant" }
  | { type: "TEXT_MESSAGE_CONTENT"; messageId: string; delta: string }
  | { type: "TEXT_MESSAGE_END"; messageId: string }
  | { type: "TOOL_CALL_START"; toolCallId: string; toolCallName: string; parentMessageId: string }
  | { type: "TOOL_CALL_ARGS"; toolCallId: string; delta: string }
  | { type: "TOOL_CALL_END"; toolCallId: string }
  | { type: "TOOL_CALL_RESULT"; messageId: string; toolCallId: string; content: string };

export interface RunInput {
  threadId: string;
  runId: string;
  messages: Message[];
  tools: { name: string; description: string }[];
  context: { description: string; value: string }[];
  forwardedProps: { sayso: { timeZone: string; locale: string; askAgain?: string; speak?: true } };
  resume?: Resume[];
}

/** Makes an id for a thread, run or message. Unlike randomUUID, this works on plain HTTP pages too. */
export function newId(): string {
  const words = crypto.getRandomValues(new Uint32Array(4));
  return Array.from(words, (word) => word.toString(16).padStart(8, "0")).join("");
}
