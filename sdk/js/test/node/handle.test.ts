import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { type AnswerStore, backendAction, createApp, MemoryStore, Refusal } from "../../src/node/index.ts";
import { appThat, config, deliver, post } from "./support.ts";

afterEach(() => vi.useRealTimers());

const refuse = () => {
  throw new Refusal("no", "No.");
};

test.for<[string, (app: ReturnType<typeof appThat>) => unknown]>([
  ["throws what is no error", () => Promise.reject("secret")],
  [
    "throws another library's 4xx",
    () => Promise.reject(Object.assign(new Error(), { status: 400, code: "x" })),
  ],
  ["returns what is not JSON", () => 1n],
  ["returns what refuses to be JSON", () => ({ toJSON: refuse })],
  ["fails to mint a token", (app) => app.token({ sub: "" })],
])("a handler that %s may have acted", async ([, run]) => {
  const app = appThat(() => run(app));
  expect(await deliver(app)).toEqual({ status: 500, code: "internal_error" });
});

test("a handler that returns nothing has succeeded", async () => {
  expect(await deliver(appThat(() => {}))).toEqual({ status: 200, result: null });
});

test("what is no call is refused unread", async () => {
  const app = appThat(refuse);
  const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(1 << 20)) });
  expect(await post(app, { method: "GET" })).toMatchObject({ status: 405 });
  expect(await post(app, { body: endless, duplex: "half" } as RequestInit)).toMatchObject({ status: 413 });
});

test("a handler gets its arguments as the schema parses them, and never a rounded number", async () => {
  const parameters = z.union([
    z.object({ ids: z.array(z.number()) }),
    z.object({ page: z.int().default(1) }),
  ]);
  const send = (args: object) =>
    deliver(createApp(config(), [backendAction({ name: "act", parameters, run: (parsed) => parsed })]), {
      arguments: args,
    });
  expect((await send({})).result).toEqual({ page: 1 });
  expect((await send({ ids: [7] })).result).toEqual({ ids: [7] });
  expect((await send({ ids: [2 ** 53] })).code).toBe("invalid_arguments");
  expect((await send({ other: 1 })).code).toBe("invalid_arguments");
});

test("a check that multiplies its work is cut off, and any other gives plain arguments", async () => {
  // This tries each of three members of a union at every level, as Zod 3 does.
  let visits = 0;
  const visit = ({ of }: { of?: object }): unknown => ++visits && of && [visit(of), visit(of), visit(of)];
  const parameters = z.object({ filter: z.any().refine((filter) => visit(filter) !== 0) });
  const run = ({ filter }: { filter: object }) => Object.getOwnPropertyDescriptor(filter, "of");
  const send = (depth: number) => {
    const filter = JSON.parse(`${'{"of":'.repeat(depth)}{}${"}".repeat(depth)}`);
    const app = createApp(config(), [backendAction({ name: "act", parameters, run })]);
    return deliver(app, { arguments: { filter } });
  };
  expect((await send(1)).result).toMatchObject({ value: {}, writable: true, enumerable: true });
  expect((await send(14)).code).toBe("invalid_arguments");
  expect(visits).toBeLessThan(10_000);
});

test("a repeat gets the first answer though the schema would now refuse it", async () => {
  let open = true;
  const run = () => {
    open = false;
    return "closed";
  };
  const parameters = z.object({ orderId: z.string().refine(async () => open) });
  const app = createApp(config(), [backendAction({ name: "act", parameters, run })]);
  await deliver(app);
  expect(await deliver(app)).toEqual({ status: 200, result: "closed" });
});

test("replicas that share a store run concurrent repeats once", async () => {
  const answers = new MemoryStore();
  const claim = vi.spyOn(answers, "claim");
  const run = vi.fn(() => vi.waitUntil(() => claim.mock.calls.length >= 6, 10_000));
  const replicas = [appThat(run, { answers }), appThat(run, { answers })];
  const got = await Promise.all(replicas.flatMap((app) => [deliver(app), deliver(app), deliver(app)]));
  expect(got).toEqual(Array(6).fill({ status: 200, result: true }));
  expect(run).toHaveBeenCalledOnce();
});

test("an id is kept until its call is stale, and no longer", async () => {
  vi.useFakeTimers();
  const answers = new MemoryStore();
  const run = vi.fn();
  const app = appThat(run, { answers });
  const acceptedAt = new Date(Date.now() + 5 * 60_000);
  for (let minute = 0; minute < 20; minute++) {
    await deliver(app, { acceptedAt });
    vi.advanceTimersByTime(60_000);
  }
  expect(run).toHaveBeenCalledOnce();
  expect(await answers.claim("shop/call_1", 1)).toEqual({ claimed: true });
});

test("a failing store never reads as a refusal", async () => {
  vi.useFakeTimers();
  const memory = new MemoryStore();
  const claim = vi
    .fn<AnswerStore["claim"]>((id, keepMs) => memory.claim(id, keepMs))
    .mockImplementationOnce(refuse)
    .mockImplementationOnce(() => new Promise(() => {}));
  const run = vi.fn(() => "done");
  const app = appThat(run, { answers: { claim, save: refuse } });
  // Fake time passes only once the store has been asked, since signatures are checked in real time.
  const send = async () => {
    claim.mockClear();
    const answer = deliver(app);
    await vi.waitUntil(() => claim.mock.calls.length > 0, { timeout: 10_000, interval: 1 });
    await vi.advanceTimersByTimeAsync(30_000);
    return answer;
  };

  expect(await send()).toEqual({ status: 503, code: "store_unavailable" });
  expect(await send()).toEqual({ status: 503, code: "store_unavailable" });
  expect(await send()).toEqual({ status: 200, result: "done" });
  expect(await send()).toEqual({ status: 503, code: "call_in_progress" });
  expect(run).toHaveBeenCalledOnce();
});
