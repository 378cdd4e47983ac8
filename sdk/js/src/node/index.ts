/// <reference types="node" />
// For an app's backend: declare actions, publish them, mint user tokens, and check every call again.
export {
  type Action,
  type ActionSettings,
  backendAction,
  type Call,
  clientAction,
  type Declaration,
  type Preview,
} from "./action.ts";
export { type Answer, Refusal } from "./answer.ts";
export { type App, createApp } from "./app.ts";
export type { Assistant, Level, Speakers } from "./assistant.ts";
export type { User, UserClaims } from "./claims.ts";
export { type Config, configFromEnv } from "./config.ts";
export { PublishError, type Published } from "./publish.ts";
export type { RoutineUser, TokenRequest } from "./routine.ts";
export { type AnswerStore, MemoryStore } from "./store.ts";
export { type Undo, type Undoable, withUndo } from "./undo.ts";
