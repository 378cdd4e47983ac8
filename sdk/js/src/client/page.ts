import type { Call, CallResult } from "./entries.ts";
import { messageOf } from "./error.ts";
import type { RunInput } from "./wire.ts";

/** Runs a client action. What it returns must be JSON; it, or the message of what it throws, goes to the model. */
export type ActionHandler<Args = Record<string, unknown>> = (args: Args) => unknown;

/** What the page brings to a run: the client actions that it can run, and its context. */
export class Page {
  readonly #handlers = new Map<string, ActionHandler<never>>();
  #context: RunInput["context"] = [];

  register(name: string, handler: ActionHandler<never>): () => void {
    this.#handlers.set(name, handler);
    return () => {
      if (this.#handlers.get(name) === handler) this.#handlers.delete(name);
    };
  }

  setContext(context: Record<string, unknown>): void {
    this.#context = Object.entries(context)
      .filter(([, value]) => value !== undefined)
      .map(([description, value]) => ({
        description,
        value: typeof value === "string" ? value : JSON.stringify(value),
      }));
  }

  /** The page's part of a run's input. Descriptions and schemas are the registry's, so tools carry none. */
  describe(): Pick<RunInput, "tools" | "context" | "forwardedProps"> {
    const { timeZone, locale } = Intl.DateTimeFormat().resolvedOptions();
    return {
      tools: Array.from(this.#handlers.keys(), (name) => ({ name, description: "" })),
      context: this.#context,
      forwardedProps: { sayso: { timeZone, locale } },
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
