"use client";

// The React binding. It renders on a server, where it does nothing.
export { Assistant, type AssistantProps } from "./assistant.ts";
export { useAction, usePageContext, useSaysoEvent, useSaysoState } from "./hooks.ts";
export { SaysoProvider, type SaysoProviderProps, useSayso } from "./provider.ts";
