import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { type Recording, readWav, recognise, record, recordings, writeWav } from "./recordings.ts";

const brief = writeWav(record("so", 300));
const lengthy = writeWav(
  record("The orders of this week are on their way and all but a few will arrive in good time ".repeat(6)),
);

/**
 * A speech provider that tells the recordings apart by their audio, and takes any other sound for a yes, as the
 * worst transcriber would. It says a part in a moment, or for half a minute if it contains `long`.
 */
export async function startProvider() {
  const state = {
    heard: [] as (Recording | undefined)[],
    spoken: [] as string[],
    long: undefined as string | undefined,
    broken: undefined as "transcriptions" | "speech" | undefined,
    /** Whether requests for speech get no answer. */
    hangs: false,
  };
  const server = createServer(async (request, response) => {
    const body = new Response(Uint8Array.from(await buffer(request)), {
      headers: { "content-type": request.headers["content-type"] ?? "" },
    });
    if (state.broken && request.url?.endsWith(state.broken)) return void response.writeHead(400).end();
    if (request.url?.endsWith("/speech")) {
      const { input } = await body.json();
      state.spoken.push(input);
      if (state.hangs) return;
      return void response.end(state.long && input.includes(state.long) ? lengthy : brief);
    }
    const file = (await body.formData()).get("file") as Blob;
    const name = recognise(readWav(new Uint8Array(await file.arrayBuffer())));
    state.heard.push(name);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ text: recordings[name ?? "yes"].text }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const speechUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return Object.assign(state, {
    /** An app's settings for it. */
    settings: { speechUrl, speechApi: "speech", speechModel: "mock", transcribeModel: "mock" },
    clear: () =>
      void Object.assign(state, { heard: [], spoken: [], long: undefined, broken: undefined, hangs: false }),
    stop() {
      server.close();
      server.closeAllConnections();
    },
  });
}
