import { newId, type RunInput, type Transcription } from "../client/core/wire.ts";
import { threadPath } from "../client/http/connection.ts";
import { readEvents } from "../client/http/events.ts";
import type { Client, SaysoError } from "../client/index.ts";
import type { Thread } from "../client/thread/thread.ts";

/** How many times an utterance stops a run that holds the thread before it gives up. */
const maxBusyRetries = 2;

/** An utterance in the form that the server accepts. */
export interface SpokenInput {
  /** A recording, or the browser's transcript. */
  speech: Blob | string;
  card: string | undefined;
  playing: string;
}

/** Whether an utterance starts a run. Noise and echo do not. */
export function startsRun({ heard }: Transcription): boolean {
  return heard === "words" || heard === "repeat";
}

/** Stops the reply and its synthesis. An open card stays. */
export async function stopReply(client: Client, thread: Thread): Promise<void> {
  thread.disconnect();
  try {
    await thread.stop(true);
  } finally {
    if (!thread.closed.aborted) await client.sync();
  }
}

/**
 * Sends an utterance outside the client's queue, so that noise disturbs nothing. If it starts a run,
 * `silence` is called, and the client follows that run instead of the current one.
 */
export async function send(
  client: Client,
  thread: Thread,
  spoken: SpokenInput,
  silence: () => void,
): Promise<Transcription> {
  const response = await post(client, thread, spoken);
  const heard = await readTranscription(response.clone());
  thread.closed.throwIfAborted();
  if (startsRun(heard)) {
    silence();
    thread.disconnect();
    client.voice.follow(response);
  } else response.body?.cancel().catch(() => {});
  return heard;
}

async function post(
  client: Client,
  thread: Thread,
  { speech, card, playing }: SpokenInput,
): Promise<Response> {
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
      // Only real speech gets `thread_busy`, so the run in the way is stopped. `hasCode` cannot be used,
      // because this chunk has its own copy of the error class.
      if ((thrown as SaysoError).code !== "thread_busy" || stopped === maxBusyRetries) throw thrown;
      await stopReply(client, thread);
    }
  }
}

async function readTranscription(response: Response): Promise<Transcription> {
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
