import type { Call, CallResult } from "./entries.ts";
import { messageOf } from "./error.ts";
import type { Listener } from "./voice.ts";
import type { Ask, RunInput } from "./wire.ts";

type Handler = (args: never) => unknown;

/** What the page brings to a run: the client actions that it can run, and its context. */
export class Page {
  /** Set while voice is on. */
  listener: Listener | undefined;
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
    this.#contexts.set(this, factsOf(context));
  }

  addContext(context: Record<string, unknown>): () => void {
    const owner = {};
    this.#contexts.set(owner, factsOf(context));
    return () => void this.#contexts.delete(owner);
  }

  /** The page's part of a run's input. Descriptions and schemas are the registry's, so tools carry none. */
  describe(ask?: Ask, speak?: true): Pick<RunInput, "tools" | "context" | "forwardedProps"> {
    const { locale, assistant } = this;
    return {
      tools: Array.from(this.#handlers.keys(), (name) => ({ name, description: "" })),
      context: [...this.#contexts.values()].flat(),
      forwardedProps: { sayso: { timeZone: deviceTimeZone(), locale, assistant, speak, ...ask } },
    };
  }

  /** Runs a call that the server has released. It never rejects. */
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

/** Such as "Europe/Berlin". */
export function deviceTimeZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}

function factsOf(context: Record<string, unknown>): RunInput["context"] {
  return Object.entries(context)
    .filter(([, value]) => value !== undefined)
    .map(([description, value]) => ({
      description,
      value: typeof value === "string" ? value : JSON.stringify(value),
    }));
}
