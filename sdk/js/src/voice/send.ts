import { threadPath } from "../client/connection.ts";
import { readEvents } from "../client/events.ts";
import type { Client, SaysoError } from "../client/index.ts";
import type { Thread } from "../client/thread.ts";
import { type Heard, newId, type RunInput } from "../client/wire.ts";

/** How many runs an utterance stops before it gives up. */
const patience = 2;

/** An utterance, as the server takes it. */
export interface Said {
  /** A recording, or the browser's transcript. */
  speech: Blob | string;
  card: string | undefined;
  playing: string;
}

/** Whether an utterance starts a run. Noise and echo do not. */
export function counts({ heard }: Heard): boolean {
  return heard === "words" || heard === "repeat";
}

/** Stops the reply and its synthesis. An open card stays. */
export async function stopReply(client: Client, thread: Thread): Promise<void> {
  thread.hangUp();
  try {
    await thread.stop(true);
  } finally {
    if (!thread.closed.aborted) await client.sync();
  }
}

/**
 * Sends an utterance beside whatever the client is doing, so that noise disturbs nothing.
 * If it counts, `silence` is called, and its run takes the place of the one that was followed.
 */
export async function send(client: Client, thread: Thread, said: Said, silence: () => void): Promise<Heard> {
  const response = await post(client, thread, said);
  const heard = await peek(response.clone());
  thread.closed.throwIfAborted();
  if (counts(heard)) {
    silence();
    thread.hangUp();
    client.voice.follow(response);
  } else response.body?.cancel().catch(() => {});
  return heard;
}

async function post(client: Client, thread: Thread, { speech, card, playing }: Said): Promise<Response> {
  const { connection, page } = client.voice;
  const query = new URLSearchParams({ messageId: newId(), ...(card && { card }) });
  for (let stopped = 0; ; stopped++) {
    const input: RunInput = {
      threadId: thread.id,
      runId: newId(),
      messages: thread.transcript.stubs,
      ...page.describe(),
    };
    const form = new FormData();
    form.set(typeof speech === "string" ? "transcript" : "audio", speech);
    form.set("input", JSON.stringify(input));
    if (playing) form.set("playing", playing);
    try {
      return await connection.request("POST", `${threadPath(thread.id)}/voice?${query}`, form, thread.closed);
    } catch (thrown) {
      // Only words are refused so. This chunk has its own copy of the error's class, which rules out `hasCode`.
      if ((thrown as SaysoError).code !== "thread_busy" || stopped === patience) throw thrown;
      await stopReply(client, thread);
    }
  }
}

async function peek(response: Response): Promise<Heard> {
  const found = new AbortController();
  try {
    for await (const event of readEvents(response, found.signal)) {
      if (event.type === "CUSTOM" && event.name === "sayso.transcript") return event.value;
    }
    throw new Error("The answer to an utterance had no transcript.");
  } finally {
    found.abort();
  }
}
