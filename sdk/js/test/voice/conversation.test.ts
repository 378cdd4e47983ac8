// Conversations in Chromium, with recorded speech as its microphone.
import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { launchBrowser } from "../support/browser.ts";
import { inspect } from "../support/inspect.ts";
import { voiceSiteForTests } from "./fixture.ts";
import { recordings } from "./recordings.ts";

// No test here is about asking for the microphone, so the faster browser grants it unasked.
const { site, open, delivered } = voiceSiteForTests((...flags) =>
  launchBrowser("--use-fake-ui-for-media-stream", ...flags),
);

async function talk(...options: Parameters<typeof open>) {
  const app = await open(...options);
  await app.start();
  return app;
}

test("a search, through Chromium's own capture device and under a strict policy", async () => {
  const app = await open({ script: "room.realDevice = true", permissions: ["microphone"] });
  await app.button("Voice").click();
  await expect.poll(() => site.provider.spoken).toEqual(["Finished."]);
  await app.quiet();
  expect([site.provider.heard, delivered(), app.errors]).toEqual([
    ["search"],
    [expect.stringMatching(/^look_up/)],
    [],
  ]);
  expect(await app.userTexts()).toEqual([recordings.search.text]);
  expect(await app.page.evaluate("room.changes.some((change) => change.sounding)")).toBe(true);
  expect(await app.page.evaluate("room.tracks[0].getSettings().echoCancellation")).toBe(true);
});

test("a medium action is confirmed aloud, and a cough over its card costs nothing", async () => {
  const app = await talk();
  await app.ask("expedite");
  const before = [await app.log.innerText(), site.model.requests.length, site.provider.spoken.length];
  await app.ask("cough");
  expect([await app.log.innerText(), site.model.requests.length, site.provider.spoken.length]).toEqual(
    before,
  );
  expect([site.provider.heard, await app.openCard.count()]).toEqual([["expedite", "cough"], 1]);
  await app.ask("yes");
  expect([delivered(), app.errors]).toEqual([["expedite spoken"], []]);
});

test("a refund is refused aloud, stays on screen, and is then tapped", async () => {
  const app = await talk();
  await app.ask("refund");
  site.provider.clear();
  await app.ask("yes");
  expect(site.provider.spoken.join(" ")).toMatch(/button/);
  expect([delivered(), await app.openCard.isVisible()]).toEqual([[], true]);
  await app.press("Confirm");
  await app.quiet();
  expect([delivered(), site.provider.spoken.at(-1)]).toEqual([["refund tap"], "Finished."]);
});

test.each(["wait", "objection"] as const)(
  "an interruption stops a reply that is being written: %s",
  async (words) => {
    const app = await talk();
    site.provider.long = "First";
    await app.composer.fill("hold");
    await app.composer.press("Enter");
    await app.phase("speaking");
    expect(await app.bar.locator(".caption").innerText()).toBe("First half,");
    await app.ask(words);
    site.model.release();
    await app.reload();
    expect(await app.userTexts()).toEqual(["hold", recordings[words].text]);
    expect(await app.log.innerText()).not.toContain("second half");
    expect(site.provider.spoken.join(" ")).toBe(`First half, You said: ${recordings[words].text}`);
  },
);

test("a cough holds the reply, which then goes on to its end", async () => {
  const app = await talk();
  site.provider.long = "First";
  await app.composer.fill("hold");
  await app.composer.press("Enter");
  await app.phase("speaking");
  await Promise.all([app.phase("hearing"), app.speak("cough")]);
  await app.phase("speaking");
  site.model.release();
  await app.settled();
  expect([site.provider.heard, await app.lastReply()]).toEqual([["cough"], "First half, second half."]);
  await app.button("Stop speaking").click();
  await app.quiet();
  expect(await app.page.evaluate("room.sounding")).toBe(false);
});

test("a yes over the card's reading silences it and keeps the card, and the next yes counts", async () => {
  const app = await talk();
  site.provider.long = "Expedite";
  await app.speak("expedite");
  await app.bar.getByText("Expedite").waitFor();
  // An utterance includes the 0.3 s before its onset, and it is tied to a card only if all of it came later.
  await app.page.evaluate("room.wait(0.6)");
  await app.ask("yes");
  expect([delivered(), await app.openCard.count(), await app.page.evaluate("room.sounding")]).toEqual([
    [],
    1,
    false,
  ]);
  expect(await app.alert.innerText()).toContain("say it again");
  await app.ask("yes");
  expect([delivered(), await app.alert.count()]).toEqual([["expedite spoken"], 0]);
});

test("a yes that began before the card does not answer it", async () => {
  const app = await talk();
  await app.button("Hold to talk").focus();
  await app.page.keyboard.down("Space");
  await app.speak("yes");
  await app.page.evaluate(`Sayso.assistant.send('${recordings.expedite.text}')`);
  await app.openCard.waitFor();
  await app.page.keyboard.up("Space");
  await app.quiet();
  expect([site.provider.heard, delivered()]).toEqual([["yes"], []]);
  expect(await app.openCard.isVisible()).toBe(true);
  expect(app.requests.filter((url) => url.includes("/voice?"))).toEqual([
    expect.not.stringContaining("card="),
  ]);
});

test.each([
  ["starts no turn", "Hello", "Hello"],
  ["answers no card", recordings.expedite.text, "Expedite"],
])("its own voice, heard back, %s", async (_, typed, long) => {
  const app = await talk({ script: "room.echo = 0.5" });
  site.provider.long = long;
  await app.composer.fill(typed);
  await app.composer.press("Enter");
  await app.phase("hearing");
  // Once it knows how loud its echo is, it talks on.
  await app.page.waitForFunction(() => {
    const bar = document.querySelector("sayso-assistant")?.shadowRoot?.querySelector<HTMLElement>(".voice");
    const page = globalThis as { since?: number };
    if (bar?.dataset.phase !== "speaking") page.since = performance.now();
    return performance.now() - (page.since ?? performance.now()) > 2000;
  });
  await app.button("Stop speaking").click();
  await app.quiet();
  expect([await app.userTexts(), delivered(), site.model.requests.length]).toEqual([[typed], [], 1]);
  expect(await app.openCard.count()).toBe(long === "Expedite" ? 1 : 0);
});

test("typing, speech and client actions share a thread, which speaks only while voice is on", async () => {
  const app = await talk({
    script: `Sayso.assistant.registerAction("filter_orders", () => (window.runs = (window.runs ?? 0) + 1))`,
  });
  await app.say("Hello");
  await app.quiet();
  await app.ask("filter");
  await app.press("Voice");
  await app.say("Bye");
  expect(site.provider.spoken.join(" ")).toBe("You said: Hello Finished.");
  expect(await app.page.evaluate("runs")).toBe(1);
  await app.reload();
  expect(await app.userTexts()).toEqual(["Hello", recordings.filter.text, "Bye"]);
});

test("muted, it hears only while the button is held", async () => {
  const app = await talk();
  await app.press("Mute");
  await app.phase("muted");
  expect(await app.page.evaluate("room.tracks[0].enabled")).toBe(false);
  await app.ask("refund");
  await app.button("Hold to talk").hover();
  await app.page.mouse.down();
  await app.phase("hearing");
  await app.speak("search");
  await app.page.mouse.up();
  await app.quiet();
  expect([site.provider.heard, await app.userTexts()]).toEqual([["search"], [recordings.search.text]]);
});

test("when a provider fails, it says so and goes on", async () => {
  const app = await talk();
  site.provider.broken = "transcriptions";
  await app.ask("wait");
  expect(await app.alert.innerText()).toContain("could not be transcribed");
  site.provider.broken = "speech";
  await app.ask("wait");
  expect(await app.alert.innerText()).toContain("could not be read aloud");
  expect(await app.lastReply()).toBe("You said: Hang on.");
});

test("while speech hangs, a card can be answered and a message sent", async () => {
  const app = await talk();
  site.provider.hangs = true;
  await app.speak("refund");
  // Each step times out sooner than the server gives up on the provider.
  await app.press("Confirm");
  await app.say("Hello");
  expect([delivered(), await app.lastReply(), app.errors]).toEqual([["refund tap"], "You said: Hello", []]);
});

describe("in an app with assistants", () => {
  beforeAll(() =>
    site.admin("PUT", "/shop/registry", {
      assistants: [{ name: "helper", level: "member" }],
      actions: [],
    }),
  );

  test("speech waits for a colleague's turn, even an owner's speech", async () => {
    const thread = randomUUID();
    const member = (sub: string, level: string) => ({
      tag: `data-open data-thread="${thread}"`,
      claims: { sub, level, org: "acme", sharedThreads: [thread] },
    });
    const [colleague, owner] = await Promise.all([
      open(member("max", "member")),
      talk(member("olga", "owner")),
    ]);
    await colleague.composer.fill("hold");
    await colleague.composer.press("Enter");
    await colleague.log.getByText("First half").waitFor();
    await owner.speak("wait");
    await owner.phase("waiting");
    await inspect(owner.page, "voice-waiting");
    site.model.release();
    for (const { log } of [colleague, owner]) {
      const replies = () => log.locator(".text.assistant").allInnerTexts();
      await expect.poll(replies).toEqual(["First half, second half.", "You said: Hang on."]);
    }
    expect(await owner.userTexts()).toEqual(["hold", "Hang on."]);
  });

  test("a question is spoken with its choices", async () => {
    const app = await talk({ claims: { level: "member" } });
    await app.say('call sayso_ask_user {"question":"How should it go?","choices":["By air","By sea"]}');
    await expect
      .poll(() => site.provider.spoken)
      .toEqual(["How should it go?", "The choices are: By air; By sea."]);
  });
});
