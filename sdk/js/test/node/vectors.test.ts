import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { backendAction, type Call, clientAction, createApp, Refusal } from "../../src/node/index.ts";
import { config, parameters, post, vectors } from "./support.ts";

beforeEach(() => {
  vi.setSystemTime(vectors.now);
  vi.stubGlobal("fetch", async () => Response.json(vectors.jwks));
});
afterEach(() => vi.useRealTimers().unstubAllGlobals());

function failFor(orderId: string) {
  if (orderId === "shipped") throw new Refusal("shipped", "It has shipped.");
  if (orderId === "broken") throw new Error("broken");
}

test.for(vectors.cases)("$name", async ({ keys, requests, runs }) => {
  const run = vi.fn(({ orderId }: { orderId: string }, { user, preview }: Call) => {
    failFor(orderId);
    return [user.sub, orderId, preview?.data].filter(Boolean).join(" ");
  });
  const app = createApp(config(vectors.keys[keys]), [
    backendAction({ name: "refund_order", permissions: ["orders.read", "orders.refund"], parameters, run }),
    backendAction({ name: "delete_order", locked: true, parameters, run }),
    backendAction({
      name: "hold_order",
      risk: "low",
      requireConfirmation: true,
      locked: true,
      parameters,
      run,
    }),
    clientAction({ name: "show_order", parameters }),
    backendAction({
      name: "quote_order",
      permissions: ["orders.read"],
      locked: true,
      parameters,
      preview({ orderId }) {
        failFor(orderId);
        return { summary: `Quote ${orderId}`, data: 42 };
      },
      run,
    }),
  ]);
  for (const { headers, body, ...want } of requests) expect(await post(app, { headers, body })).toEqual(want);
  expect(run).toHaveBeenCalledTimes(runs);
});
