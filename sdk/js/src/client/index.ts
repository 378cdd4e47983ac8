// The headless client. Importing it touches neither the DOM nor the network.
export type { ActionHandler, ActionName, ArgumentsOf, ClientActionName } from "./actions.ts";
export { Client, type ClientEvents, type ClientOptions, type State } from "./client.ts";
export type { Call, Card, Entry, TextEntry } from "./entries.ts";
export { SaysoError } from "./error.ts";
export { type GetToken, tokenFromUrl } from "./token.ts";

/**
 * The app's actions, as `{ [name]: { kind: "client" | "backend"; arguments: ... } }`. The file that
 * `sayso types` writes fills this in. While it is empty, any name and any arguments pass.
 */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented.
export interface Actions {}
