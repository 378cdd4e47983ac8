import { SaysoError } from "../core/error.ts";
import type { RunEvent } from "../core/wire.ts";

/** The server sends something every 5 seconds, so a stream that is quiet for this long is dead. */
const silenceLimit = 20_000;

/**
 * Yields the events of one run, up to and including the one that ends it. A stream that ends sooner throws a
 * `dropped` error, unless `disconnect` was aborted.
 */
export async function* readEvents(response: Response, disconnect?: AbortSignal): AsyncGenerator<RunEvent> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  const cancel = () => reader?.cancel().catch(() => {});
  if (disconnect?.aborted) cancel();
  disconnect?.addEventListener("abort", cancel);
  let unfinished = "";
  for (;;) {
    const watchdog = setTimeout(cancel, silenceLimit);
    const chunk = await reader?.read().catch(() => undefined);
    clearTimeout(watchdog);
    if (disconnect?.aborted) return;
    if (!chunk || chunk.done) throw new SaysoError("dropped", "The connection broke before the run ended.");
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (!line.startsWith("data:")) continue;
      const event: RunEvent = JSON.parse(line.slice("data:".length));
      yield event;
      if (event.type === "RUN_FINISHED" || event.type === "RUN_ERROR") return;
    }
  }
}
