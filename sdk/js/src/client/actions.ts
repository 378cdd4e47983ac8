import type { Actions } from "./index.ts";

type Untyped = [keyof Actions] extends [never] ? true : false;

/** The name of a published action. */
export type ActionName = Untyped extends true ? string : keyof Actions & string;

/** The name of a published action that runs in the page. */
export type ClientActionName = Untyped extends true
  ? string
  : { [Name in keyof Actions]: Actions[Name] extends { kind: "client" } ? Name : never }[keyof Actions];

/** An action's arguments, which the server has checked against its schema. */
export type ArgumentsOf<Name> = Name extends keyof Actions
  ? Actions[Name] extends { arguments: infer Arguments }
    ? Arguments
    : never
  : // biome-ignore lint/suspicious/noExplicitAny: without generated types, a handler declares its own.
    any;

/** Runs a client action. What it returns must be JSON; it, or the message of what it throws, goes to the model. */
export type ActionHandler<Name = string> = (args: ArgumentsOf<Name>) => unknown;
