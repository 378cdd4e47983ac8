// What the relays share: the app's manifest as tools, and a port on loopback.
import { createServer } from "node:http";
import { z } from "zod";

const manifest = JSON.parse(process.env.BENCH_MANIFEST);

export const { instructions } = manifest;

/** Each peer's docs declare tools with Zod, once, at start. */
export const tools = manifest.actions.map(({ name, description, parameters }) => ({
  name,
  description,
  parameters: z.object(
    Object.fromEntries(
      Object.entries(parameters.properties).map(([key, { type, description }]) => [
        key,
        z[type]().describe(description),
      ]),
    ),
  ),
  execute: async ({ id }) => ({ receipt: `receipt-${id}` }),
}));

export function listen(handler) {
  const server = createServer({ keepAliveTimeout: 0 }, handler);
  // Node's default backlog would drop some of a thousand connections that come at once.
  server.listen(0, "127.0.0.1", 4096, () => console.log(`Relay: http://127.0.0.1:${server.address().port}`));
}
