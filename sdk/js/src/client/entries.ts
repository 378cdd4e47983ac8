import type { CardText } from "./wire.ts";

/** One thing to show in a thread. Entries are immutable: one that changed is a new object. */
export type Entry = TextEntry | Call | Card;

/** Words from the person or the assistant. */
export interface TextEntry {
  kind: "text";
  id: string;
  role: "user" | "assistant";
  text: string;
}

/** How a call ended. `unknown` means that it may have happened. */
export interface CallResult {
  status: "succeeded" | "failed" | "unknown";
  result?: unknown;
  error?: { code: string; message: string };
}

/** One use of an action. */
export interface Call extends Omit<CallResult, "status"> {
  kind: "call";
  id: string;
  action: string;
  arguments: Record<string, unknown>;
  status: "running" | CallResult["status"];
}

/** A call that waits, or once waited, for the person. */
export interface Card extends CardText {
  kind: "card";
  id: string;
  status: "waiting" | "approved" | "declined" | "withdrawn" | "expired" | "stale" | "denied";
  expiresAt?: string;
  /** The call that an approval let run. It has no entry of its own. */
  outcome?: Call;
}
