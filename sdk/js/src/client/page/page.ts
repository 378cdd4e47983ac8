import type { Call, CallResult } from "../core/entries.ts";
import { messageOf } from "../core/error.ts";

import type { Command, RunEvent, RunInput } from "../core/wire.ts";

type Handler = (args: never) => unknown;

/** Voice mode, as the client sees it. While a page has one, runs ask the server for speech. */
export interface VoiceListener {
  /**
   * Passes on the events of every run, and plays their speech until the thread is closed. Aborting
   * `connection` ends the stream.
   */
  relay(
    events: AsyncGenerator<RunEvent>,
    connection: AbortController,
    threadClosed: AbortSignal,
  ): AsyncGenerator<RunEvent>;
  /** Stops the speech, which is out of date because the person has typed, tapped or pressed stop. */
  stopSpeaking(): void;
}

/** What the page brings to a run: the client actions that it can run, and its context. */
export class Page {
  /** Set while voice is on. */
  voice: VoiceListener | undefined;
  assistant: string | undefined;
  readonly #handlers = new Map<string, Handler>();
  readonly #contexts = new Map<object, RunInput["context"]>();
  readonly #locale: string | undefined;

  constructor(locale: string | undefined) {
    this.#locale = locale;
  }

  /** The locale that was asked for, or else the page's, or else the browser's. */
  get locale(): string {
    const asked = this.#locale ?? globalThis.document?.documentElement.lang ?? "";
    try {
      return new Intl.Locale(asked.replaceAll("_", "-")).toString();
    } catch {
      return globalThis.navigator?.language ?? "en";
    }
  }

  register(name: string, handler: Handler): () => void {
    this.#handlers.set(name, handler);
    return () => {
      if (this.#handlers.get(name) === handler) this.#handlers.delete(name);
    };
  }

  canRun(name: string): boolean {
    return this.#handlers.has(name);
  }

  setContext(context: Record<string, unknown>): void {
    this.#contexts.set(this, toContextItems(context));
  }

  addContext(context: Record<string, unknown>): () => void {
    const owner = {};
    this.#contexts.set(owner, toContextItems(context));
    return () => void this.#contexts.delete(owner);
  }

  /**
   * Returns the page's part of a run's input. Tools are sent by name only, because the server takes
   * descriptions and schemas from its registry.
   */
  describe(command?: Command, speak?: true): Pick<RunInput, "tools" | "context" | "forwardedProps"> {
    const { locale, assistant } = this;
    return {
      tools: Array.from(this.#handlers.keys(), (name) => ({ name, description: "" })),
      context: [...this.#contexts.values()].flat(),
      forwardedProps: { sayso: { timeZone: deviceTimeZone(), locale, assistant, speak, ...command } },
    };
  }

  /** Runs a client call that the server has allowed. It never rejects. */
  async run(call: Call): Promise<CallResult> {
    try {
      const handler = this.#handlers.get(call.action);
      if (!handler) throw new Error(`This page can no longer run ${call.action}.`);
      const result = await handler(call.arguments as never);
      return { status: "succeeded", result: JSON.parse(JSON.stringify(result ?? null)) };
    } catch (thrown) {
      const message = messageOf(thrown) || `${call.action} failed.`;
      return { status: "failed", error: { code: "client_error", message } };
    }
  }
}

/** Returns the device's time zone, such as "Europe/Berlin". */
export function deviceTimeZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}

function toContextItems(context: Record<string, unknown>): RunInput["context"] {
  return Object.entries(context)
    .filter(([, value]) => value !== undefined)
    .map(([description, value]) => ({
      description,
      value: typeof value === "string" ? value : JSON.stringify(value),
    }));
}
