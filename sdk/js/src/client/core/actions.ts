/**
 * The app's actions, as `{ [name]: { kind: "client" | "backend"; arguments: ... } }`. The file that
 * `sayso types` writes fills this in. While it is empty, any name and any arguments are accepted.
 */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented.
export interface Actions {}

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

/**
 * Runs a client action. Its return value, which must be JSON, goes to the model. If it throws, the error's
 * message goes instead.
 */
export type ActionHandler<Name = string> = (args: ArgumentsOf<Name>) => unknown;
