import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { configFromEnv, createApp } from "@sayso/sdk/node";
import { Hono } from "hono";
import { actions } from "./actions.js";
import { currentAccount, orders } from "./orders.js";

const sayso = createApp(configFromEnv(), actions);
await sayso.publish();

const token = sayso.tokenHandler((request) => {
  const account = currentAccount(request);
  return account && { sub: account.id, permissions: account.permissions };
});

const web = new Hono()
  .post("/sayso/calls", (c) => sayso.handle(c.req.raw))
  .get("/sayso/token", (c) => token(c.req.raw))
  .get("/orders/:id", (c) => c.json(orders.get(c.req.param("id"))))
  .use(serveStatic({ root: "dist" }));

serve({ fetch: web.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT) }, () =>
  console.log("Ready"),
);
