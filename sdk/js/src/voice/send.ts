import { newId, type RunInput, type Transcription } from "../client/core/wire.ts";
import { threadPath } from "../client/http/connection.ts";
import { readEvents } from "../client/http/events.ts";
import type { Client, SaysoError } from "../client/index.ts";
import type { Thread } from "../client/thread/thread.ts";

/** How many runs an utterance stops or waits for before it gives up. A typed message waits for as many. */
const maxBusyRetries = 5;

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

/** What sending an utterance needs of the conversation. */
export interface TurnTaking {
  /** Resolves once the run that holds the thread has ended. */
  makeWay(): Promise<void>;
  silence(): void;
}

/**
 * Sends an utterance outside the client's queue, so that noise disturbs nothing. If it starts a run, the
 * assistant is silenced, and the client follows that run instead of the current one.
 */
export async function send(
  client: Client,
  thread: Thread,
  spoken: SpokenInput,
  { makeWay, silence }: TurnTaking,
): Promise<Transcription> {
  const response = await post(client, thread, spoken, makeWay);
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
  makeWay: () => Promise<void>,
): Promise<Response> {
  const { connection, page } = client.voice;
  const query = new URLSearchParams({ messageId: newId(), ...(card && { card }) });
  for (let retries = 0; ; retries++) {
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
      // Only real speech gets `thread_busy`, so noise never stops a run. `hasCode` cannot be used,
      // because this chunk has its own copy of the error class.
      if ((thrown as SaysoError).code !== "thread_busy" || retries === maxBusyRetries) throw thrown;
      await makeWay();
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
