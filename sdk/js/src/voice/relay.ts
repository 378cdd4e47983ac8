import type { RunEvent } from "../client/core/wire.ts";

/**
 * Passes a run's events on, and ends them as soon as only speech is left, so that a slow voice holds up no card
 * and no message. `hear` gets every event, including those that follow. `lingers` is called if any are to follow,
 * with a promise that resolves at the last.
 */
export async function* relay(
  events: AsyncGenerator<RunEvent>,
  hear: (event: RunEvent) => void,
  lingers: (ended: Promise<void>) => void,
): AsyncGenerator<RunEvent> {
  let handedOver = false;
  try {
    // A `for await` loop would close the stream on leaving it.
    for (let next = await events.next(); !next.done; next = await events.next()) {
      const event = next.value;
      hear(event);
      if (event.type === "CUSTOM" && event.name === "sayso.ending" && !releasesCall(event.value)) {
        handedOver = true;
        yield event.value;
        return;
      }
      yield event;
    }
  } finally {
    // The run is over, so a stream that breaks now loses only sound.
    if (handedOver) lingers(drain(events, hear).catch(() => {}));
    else await events.return(undefined);
  }
}

/** A client action leads to another run, whose speech must not overtake this one's. */
function releasesCall(last: RunEvent): boolean {
  const outcome = last.type === "RUN_FINISHED" ? last.outcome : undefined;
  return outcome?.type === "success" && !!outcome.pendingToolCallIds?.length;
}

async function drain(events: AsyncGenerator<RunEvent>, hear: (event: RunEvent) => void): Promise<void> {
  for await (const event of events) hear(event);
}
