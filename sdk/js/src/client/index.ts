// The headless client. Importing it touches neither the DOM nor the network.
export type { ActionHandler, ActionName, ArgumentsOf, ClientActionName } from "./actions.ts";
export { Client } from "./client.ts";
export type { ClientEvents, ClientOptions, State } from "./contract.ts";
export type { Call, Card, Entry, Feedback, TextEntry, ThreadSummary } from "./entries.ts";
export { CallError, RunError, SaysoError } from "./error.ts";
export type * from "./listings.ts";
export type { Standing } from "./standing.ts";
export { type GetToken, tokenFromUrl } from "./token.ts";
export type { Reach, Speaker } from "./wire.ts";

/**
 * The app's actions, as `{ [name]: { kind: "client" | "backend"; arguments: ... } }`. The file that
 * `sayso types` writes fills this in. While it is empty, any name and any arguments pass.
 */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented.
export interface Actions {}
