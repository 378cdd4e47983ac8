// The headless client against a scripted fetch.
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Client, type GetToken, tokenFromUrl } from "../src/client/index.ts";
import { mintToken } from "./support/mocks.ts";
import { call, card, finished, problem, refund, result, scriptServer, text } from "./support/script.ts";

const tokenOf = (sub: string, claims = {}) => mintToken("secret", { sub, ...claims });
const newClient = (getToken: GetToken = () => tokenOf("ada")) =>
  new Client({ url: "http://sayso.test/", app: "shop", getToken });
const words = (client: Client) => client.state.entries.map((entry) => entry.kind === "text" && entry.text);

beforeEach(() => {
  const stored = new Map<string, string>();
  vi.stubGlobal("localStorage", {
    getItem: (key: string) => stored.get(key) ?? null,
    setItem: (key: string, value: string) => stored.set(key, value),
    removeItem: (key: string) => stored.delete(key),
  });
});

afterEach(() => {
  vi.unstubAllGlobals();
});

describe("messages", () => {
  test("a reply is joined from its deltas, and old messages go back as stubs", async () => {
    const requests = scriptServer([...text("m1", "こんに", "ちは 👋"), finished()], [finished()]);
    const client = newClient();
    client.setContext({ page: "orders", filter: { late: true }, unset: undefined });
    await client.send("Hello");
    await client.send("Again");

    expect(words(client)).toEqual(["Hello", "こんにちは 👋", "Again"]);
    expect(requests[1]?.url).toBe("http://sayso.test/v1/apps/shop/agent");
    expect(requests[1]?.messages).toEqual([
      { id: requests[0]?.messages[0]?.id, role: "user" },
      { id: "m1", role: "assistant" },
      { id: expect.any(String), role: "user", content: "Again" },
    ]);
    expect(requests[1]?.context).toEqual([
      { description: "page", value: "orders" },
      { description: "filter", value: '{"late":true}' },
    ]);
  });

  test("a long thread sends only its latest stubs", async () => {
    const messages = Array.from({ length: 1000 }, (_, i) => ({
      id: `m${i}`,
      role: "assistant" as const,
      content: "Hi",
    }));
    const requests = scriptServer([{ type: "MESSAGES_SNAPSHOT", messages }, finished()], [finished()]);
    const client = newClient();
    await client.send("Hello");
    await client.send("Again");
    const sent = requests[1]?.messages.map(({ id }) => id) ?? [];
    expect([sent[0], sent.at(-2), sent.length]).toEqual(["m601", "m999", 400]);
  });

  test("a stream that just ends is a drop, which a sync mends without doubling text", async () => {
    const requests = scriptServer(text("m1", "Hal"), [
      { type: "MESSAGES_SNAPSHOT", messages: [{ id: "u1", role: "user", content: "Hello" }] },
      ...text("m1", "Half and half"),
      finished(),
    ]);
    const client = newClient();
    await client.send("Hello");
    expect(requests[1]?.messages).toEqual([]);
    expect(words(client)).toEqual(["Hello", "Half and half"]);
    expect(client.state.error).toBeUndefined();
  });

  test("a thread is remembered for its user alone, until a new one is started", async () => {
    const requests = scriptServer([finished()], [finished()]);
    await newClient().send("Hello");
    await newClient(() => tokenOf("bob")).sync();
    await newClient(() => tokenOf("ada", { org: "other" })).sync();
    const reloaded = newClient();
    await reloaded.sync();
    await reloaded.newThread();
    await newClient().sync();
    expect(requests.map((request) => request.threadId)).toEqual(Array(2).fill(requests[0]?.threadId));
  });

  test("it works where storage is blocked", async () => {
    vi.stubGlobal("localStorage", undefined);
    scriptServer([finished()]);
    expect(await newClient().send("Hello")).toBe(true);
  });
});

describe("cards", () => {
  test("a double tap is sent once, and the card records its call", async () => {
    const approval = [result("card_1", "approved"), ...call("call_1", "refund_order", { amount: 20 })];
    const requests = scriptServer(card(), [...approval, result("call_1", "succeeded"), finished()]);
    const client = newClient();
    const onCall = vi.fn();
    client.on("call", onCall);
    await client.send("Refund");
    await Promise.all([client.answer("card_1", true), client.answer("card_1", true)]);

    expect(requests.map((request) => request.resume)).toEqual([
      undefined,
      [{ interruptId: "card_1", status: "resolved", payload: { approved: true } }],
    ]);
    expect(client.state.openCard).toBeUndefined();
    expect(client.state.entries).toMatchObject([
      {},
      { status: "approved", outcome: { status: "succeeded" } },
    ]);
    expect(onCall.mock.calls).toMatchObject([[{ action: "refund_order", arguments: { amount: 20 } }]]);
  });

  test("words name only a card that was open when they were sent", async () => {
    const requests = scriptServer(card(), card(), card());
    const client = newClient();
    await Promise.all([client.send("Refund"), client.send("yes")]);
    await client.send("yes");
    expect(requests[1]?.resume).toBeUndefined();
    expect(requests[2]?.resume).toEqual([{ interruptId: "card_1", status: "cancelled" }]);
  });

  test("the interrupt says what a card needs now", async () => {
    scriptServer(card({ ...refund, needs: "confirm" }));
    const client = newClient();
    await client.send("Refund");
    expect(client.state.entries[1]).toMatchObject({ needs: "confirm", status: "waiting" });
  });

  test("a tap that does not arrive leaves the card open", async () => {
    scriptServer(card());
    const client = newClient();
    await client.send("Refund");
    await client.answer("card_1", true);
    expect(client.state).toMatchObject({ openCard: "card_1", busy: false, error: { code: "unreachable" } });
  });

  test("stop syncs when no stream would bring the news", async () => {
    const requests = scriptServer(card(), new Response(null, { status: 204 }), [
      result("card_1", "withdrawn"),
      finished(),
    ]);
    const client = newClient();
    await client.send("Refund");
    await client.stop();
    expect(requests[1]?.url).toContain(`/threads/${requests[0]?.threadId}/stop`);
    expect(client.state.entries[1]).toMatchObject({ status: "withdrawn" });
  });
});

describe("client actions", () => {
  const proposal = call("c1", "filter", { status: "late" });
  const release = finished({ type: "success", pendingToolCallIds: ["c1"] });

  test.each([
    ["a result", () => ({ count: 4 }), { content: '{"count":4}' }, "succeeded"],
    ["no result", () => {}, { content: "null" }, "succeeded"],
    ["a throw", () => Promise.reject(new Error("No table.")), { error: "No table." }, "failed"],
    ["a result that is not JSON", () => 1n, { error: expect.stringContaining("BigInt") }, "failed"],
  ])("%s goes back as a tool message", async (_, handler, message, status) => {
    const requests = scriptServer([...proposal, release], [finished()]);
    const client = newClient();
    client.registerAction("filter", handler);
    await client.send("Late orders");
    expect(requests[0]?.tools).toMatchObject([{ name: "filter" }]);
    expect(requests[1]?.messages.at(-1)).toMatchObject({ role: "tool", toolCallId: "c1", ...message });
    expect(client.state.entries[1]).toMatchObject({ status });
  });

  test.each([
    ["a plain finish", finished()],
    ["a stop", finished({ type: "cancelled" })],
    ["an error", { type: "RUN_ERROR", message: "Oh." } as const],
  ])("%s releases nothing", async (_, end) => {
    scriptServer([...proposal, end]);
    const client = newClient();
    const handler = vi.fn();
    client.registerAction("filter", handler);
    await client.send("Late orders");
    expect(handler).not.toHaveBeenCalled();
  });

  test("a removed action is no longer announced", async () => {
    const requests = scriptServer([finished()]);
    const client = newClient();
    client.registerAction("filter", () => {})();
    await client.send("Late orders");
    expect(requests[0]?.tools).toEqual([]);
  });
});

describe("recovery", () => {
  test("words that meet a busy thread wait for its run, and go once", async () => {
    const requests = scriptServer(
      problem(409, "thread_busy"),
      [...text("m1", "Other tab"), finished()],
      [finished()],
    );
    const client = newClient();
    const queued: string[] = [];
    client.on("reply", () => queued.push(...client.state.queued.map((entry) => entry.text)));
    expect(await client.send("Hello")).toBe(true);
    expect(queued).toEqual(["Hello"]);
    expect(requests[1]?.messages).toEqual([]);
    expect(requests[2]?.messages.at(-1)).toEqual(requests[0]?.messages[0]);
    expect(words(client)).toEqual(["Other tab", "Hello"]);
    expect(client.state).toMatchObject({ queued: [], error: undefined });
  });

  test("words that may have arrived keep their id when they are sent again", async () => {
    const requests = scriptServer(new Response("", { status: 504 }), [finished()], [finished()]);
    const client = newClient();
    for (let sent = 0; sent < 3; sent++) await client.send("Hello");
    const [first, second, third] = requests.map((request) => request.messages.at(-1)?.id);
    expect(second).toBe(first);
    expect(third).not.toBe(first);
  });

  test("a token that is about to expire is replaced before it is used", async () => {
    const requests = scriptServer([finished()], [finished()]);
    const tokens = [tokenOf("ada", { exp: Date.now() / 1000 + 10 }), tokenOf("ada")];
    let asked = 0;
    const client = newClient(() => tokens[asked++] ?? "");
    await client.send("Hello");
    await client.send("Again");
    expect(requests.map((request) => request.authorization)).toEqual(Array(2).fill(`Bearer ${tokens[1]}`));
  });

  test("a retry never answers a card", async () => {
    const requests = scriptServer(card(), card(), card());
    const client = newClient();
    await client.send("Refund");
    await client.send("yes");
    await client.retry();
    expect(requests[2]?.messages).toEqual([]);
    expect(requests[2]?.resume).toBeUndefined();
  });

  test("a reply that grows is a change of that entry alone", async () => {
    scriptServer([...text("m1", "a", "b"), finished()]);
    const client = newClient();
    const grown: string[] = [];
    client.on("change", (entry) => entry && grown.push(entry.text));
    await client.send("Hello");
    expect(grown).toEqual(["a", "ab"]);
  });

  test("history that arrives with the first answer is no news", async () => {
    const old = { id: "m0", role: "assistant", content: "Old" } as const;
    scriptServer([{ type: "MESSAGES_SNAPSHOT", messages: [old] }, ...text("m1", "New"), finished()]);
    const client = newClient();
    const onReply = vi.fn();
    client.on("reply", onReply);
    await client.send("Hello");
    expect(onReply.mock.calls).toMatchObject([[{ text: "New" }]]);
  });

  test("a reset drops words that had yet to go", async () => {
    const requests = scriptServer([finished()]);
    const client = newClient();
    const sending = client.send("Hello");
    client.reset();
    expect(await sending).toBe(false);
    expect(requests).toEqual([]);
  });
});

describe("errors", () => {
  test("a 401 is tried once more with a fresh token", async () => {
    const requests = scriptServer(problem(401, "token_expired"), [finished()]);
    let jti = 0;
    expect(await newClient(() => tokenOf("ada", { jti: jti++ })).send("Hello")).toBe(true);
    expect(requests[1]?.authorization).not.toBe(requests[0]?.authorization);
    expect(requests[1]?.messages).toEqual(requests[0]?.messages);
  });

  test("nothing is sent, or kept, once the fresh token names another user", async () => {
    const requests = scriptServer(card(), problem(401, "token_expired"));
    const users = ["ada", "bob"];
    const client = newClient(() => tokenOf(users.shift() ?? ""));
    await client.send("Refund");
    await client.answer("card_1", true);
    expect(requests).toHaveLength(2);
    expect(client.state).toMatchObject({ entries: [], busy: false, error: { code: "user_changed" } });
  });

  test.each([
    ["token_invalid", [problem(401, "token_invalid"), problem(401, "token_invalid")]],
    ["app_paused", [problem(503, "app_paused")]],
    ["unreachable", [new Response("Bad gateway", { status: 502 })]],
  ])("%s is reported, and the message is taken back", async (code, answers) => {
    scriptServer(...answers);
    const client = newClient();
    expect(await client.send("Hello")).toBe(false);
    expect(client.state).toMatchObject({ entries: [], busy: false, error: { code } });
  });

  test.each([
    [new Response(null, { status: 403 }), "/token answered 403"],
    [new Response("<html>Sign in</html>"), 'must answer {"token"'],
    [Response.json({ token: "opaque" }), "not a JWT"],
  ])("a faulty token URL is named (%#)", async (answer, cause) => {
    scriptServer(answer);
    const client = newClient(tokenFromUrl("/token"));
    await client.send("Hello");
    expect(client.state.error).toMatchObject({
      code: "token_unavailable",
      message: expect.stringContaining(cause),
    });
  });
});
