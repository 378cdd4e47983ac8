// The headless client. Importing it touches neither the DOM nor the network.
export { Client, type ClientEvents, type ClientOptions, type State } from "./client.ts";
export type { Call, Card, Entry, TextEntry } from "./entries.ts";
export { SaysoError } from "./error.ts";
export type { ActionHandler } from "./page.ts";
export { type GetToken, tokenFromUrl } from "./token.ts";
