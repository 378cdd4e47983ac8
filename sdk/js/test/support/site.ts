import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { BrowserContextOptions } from "playwright-core";
import { createReporter } from "../../src/node/index.ts";
import { launchBrowser, widgetIn } from "./browser.ts";
import { mintToken, startBackend, startModel } from "./mocks.ts";
import { type Sayso, startSayso } from "./sayso.ts";

const adminKey = "an-admin-key-that-is-only-for-tests";
const parameters = { type: "object", additionalProperties: true };
const actions = [
  { name: "look_up", risk: "low", parameters },
  { name: "expedite", title: "Expedite an order", risk: "medium", requireConfirmation: true, parameters },
  { name: "refund", title: "Refund an order", risk: "high", parameters },
  {
    name: "credit",
    title: "Give credit",
    risk: "medium",
    parameters: {
      type: "object",
      required: ["amount"],
      properties: {
        amount: { type: "number", minimum: 0.01 },
        code: { type: "string", pattern: "^[A-Z]+$" },
      },
    },
  },
  { name: "filter_orders", risk: "low", kind: "client", parameters },
  { name: "clear_cart", risk: "high", kind: "client", parameters },
];

export interface PageOptions extends BrowserContextOptions {
  /** Attributes of the script tag, besides the app and the token's URL. With null there is no tag. */
  tag?: string | null;
  lang?: string;
  body?: string;
  css?: string;
  /** A module that runs after the widget's script. */
  script?: string;
  /** The claims of the user's token. Without a `sub`, the user is a new one. */
  claims?: object;
  /** Whether the page talks to a second node. */
  secondNode?: boolean;
  /** More headers for the page itself. */
  headers?: Record<string, string>;
}

/** Starts Sayso with a mock model and backend, a site whose pages embed the widget, and a browser. */
export async function startSite(launch = launchBrowser) {
  const [model, backend, browser] = await Promise.all([startModel(), startBackend(), launch()]);
  const sayso = await startSayso(
    "serve",
    ...["--model", "mock", "--model-url", `${model.url}/v1`, "--allow-private", "127.0.0.0/8"],
    ...["--admin-key", adminKey, "--turns-per-minute", "0"],
  );
  // As strict as a policy gets: nothing inline, and no string may become markup.
  let second: Sayso | undefined;
  const policy = (nodes = `${sayso.url} ${second?.url ?? ""}`) =>
    `default-src 'none'; script-src 'self' ${nodes}; connect-src 'self' ${nodes}; style-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'`;
  const files = new Map<string, () => string>();
  const pageHeaders = new Map<string, PageOptions["headers"]>();
  const types: Record<string, string> = { html: "text/html", css: "text/css", js: "text/javascript" };
  const server = createServer((request, response) => {
    const url = new URL(request.url ?? "", "http://site").pathname;
    const type = types[url.split(".").at(-1) ?? ""] ?? "application/json";
    response.writeHead(200, {
      "content-type": `${type}; charset=utf-8`,
      "content-security-policy": policy(),
      ...pageHeaders.get(url),
    });
    response.end((files.get(url) ?? files.get(`${url};${request.headers.cookie}`))?.());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function admin(method: string, path: string, body?: object) {
    const headers = { authorization: `Bearer ${adminKey}`, "content-type": "application/json" };
    const response = await fetch(`${sayso.url}/v1/apps${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.status === 204 ? undefined : response.json();
  }
  const { tokenSecret, signingSecret } = await admin("POST", "", {
    id: "shop",
    backendUrl: backend.url,
    origins: [origin],
  });
  await admin("PUT", "/shop/registry", { actions });

  /** Opens a page in a new browser profile, for a user of its own. */
  async function open({
    tag = "data-open",
    lang = "en",
    body = "",
    css = "",
    script = "",
    claims,
    secondNode,
    headers,
    ...context
  }: PageOptions = {}) {
    if (secondNode) second ??= await sayso.addNode();
    const node = (secondNode && second) || sayso;
    const user = { sub: randomUUID(), ...claims };
    const path = `/${randomUUID()}`;
    const token = () => mintToken(tokenSecret, user);
    const widget = `<script defer src="${node.url}/widget.js" ${tag} data-app="shop" data-token-url="/sayso/token"></script>`;
    pageHeaders.set(`${path}.html`, headers);
    files.set(`${path}.css`, () => css);
    files.set(`${path}.js`, () => script);
    files.set(
      `${path}.html`,
      () => `<!doctype html><html lang="${lang}"><title>Shop</title>
        <meta name="viewport" content="width=device-width, initial-scale=1"><link rel="stylesheet" href="${path}.css">
        ${tag === null ? "" : widget}<script type="module" src="${path}.js"></script>
        <body class="dark"><main><h1>Shop</h1>${body}</main></body></html>`,
    );
    const profile = await browser.newContext({ reducedMotion: "reduce", ...context });
    profile.setDefaultTimeout(15_000);
    // The site knows its user by a cookie. Intercepting the request instead would slow every other one.
    files.set(`/sayso/token;user=${path}`, () => JSON.stringify({ token: token() }));
    await profile.addCookies([{ name: "user", value: path, domain: "127.0.0.1", path: "/sayso/token" }]);
    const page = await profile.newPage();
    // Violations of the content security policy arrive here too.
    const errors: string[] = [];
    const requests: string[] = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(`${origin}${path}.html`);
    const view = widgetIn(page);
    if (tag?.includes("data-open")) await view.settled();
    return { ...view, profile, user, token, errors, requests };
  }

  async function stop(): Promise<void> {
    await browser.close();
    for (const mock of [model, backend]) mock.stop();
    server.close();
    await second?.stop();
    await sayso.stop();
  }

  /** Reports on a pending call, as the app's backend would. */
  const reporter = (call: string) =>
    createReporter({ url: sayso.url, app: "shop", signingSecrets: [signingSecret] }, call);

  return { url: sayso.url, reporter, origin, browser, model, backend, admin, sql: sayso.sql, open, stop };
}

export type Site = Awaited<ReturnType<typeof startSite>>;
