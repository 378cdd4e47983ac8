// Opening and releasing the microphone, the browser's own speech, and what axe makes of it all.

import { describe, expect, onTestFinished, test } from "vitest";
import { violationsIn } from "../support/axe.ts";
import { voiceSiteForTests } from "./fixture.ts";
import { recordings } from "./recordings.ts";

const { site, open, delivered } = voiceSiteForTests();

test.each([
  ["the button", `Sayso.assistant.shadowRoot.querySelector(".microphone").click()`],
  ["close", "Sayso.assistant.close()"],
  ["reset", "Sayso.assistant.reset()"],
  ["destroy", "Sayso.assistant.destroy()"],
])("%s releases the microphone, and silences the assistant", async (_, code) => {
  const app = await open({ script: "room.realDevice = true", permissions: ["microphone"] });
  site.provider.long = "Hello";
  await app.press("Voice");
  await app.press("Mute");
  await app.say("Hello");
  await expect.poll(() => app.page.evaluate("room.sounding")).toBe(true);
  expect(await app.tracks()).toEqual(["live"]);
  await app.page.evaluate(code);
  await expect.poll(app.tracks).toEqual(["ended"]);
  await expect.poll(() => app.page.evaluate("room.sounding")).toBe(false);
  expect([await app.bar.isVisible(), app.errors]).toEqual([false, []]);
});

test("a microphone that is granted after the widget closed is released at once", async () => {
  const app = await open({
    script: `const ask = navigator.mediaDevices.getUserMedia;
      navigator.mediaDevices.getUserMedia = (what) => new Promise((grant) => { window.grant = () => grant(ask(what)) });`,
  });
  await app.press("Voice");
  await app.phase("starting");
  await app.press("Close the assistant");
  await app.page.evaluate("grant()");
  await expect.poll(app.tracks).toEqual(["ended"]);
});

const refuse = (name: string) =>
  `navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", "${name}"))`;

test.each([
  ["denied", "room.realDevice = true", "en", /blocked\. Allow it/],
  ["missing", refuse("NotFoundError"), "en", /Connect one/],
  ["missing, in German", refuse("NotFoundError"), "de", /Kein Mikrofon/],
  ["in use", refuse("NotReadableError"), "en", /Close other apps/],
  [
    "on an insecure page",
    `Object.defineProperty(window, "isSecureContext", { value: false })`,
    "en",
    /https/,
  ],
])("a microphone that is %s gets a helpful message", async (_, script, lang, message) => {
  const app = await open({ script, lang, permissions: [] });
  const button = app.widget.locator(".microphone");
  await button.click();
  expect(await app.alert.innerText()).toMatch(message);
  expect([await button.getAttribute("aria-pressed"), app.errors]).toEqual(["false", []]);
});

test.each(["light", "dark"] as const)("axe finds nothing: %s", async (colorScheme) => {
  const app = await open({ colorScheme, css: "body { background: white; color: black }" });
  const check = async () => expect(await violationsIn(app.page)).toEqual([]);
  await app.start();
  await check();
  site.provider.long = "Refund";
  await app.say(recordings.refund.text);
  await app.phase("speaking");
  await check();
  await app.press("Stop speaking");
  await app.press("Mute");
  await check();
  await app.page.evaluate(`room.tracks[0].dispatchEvent(new Event("ended"))`);
  await app.alert.waitFor();
  await check();
});

describe("with no provider", () => {
  // Headless Chromium has no recogniser and no voices, so these stand in for them.
  const browserSpeech = `window.read = [];
    speechSynthesis.speak = (utterance) => { read.push(utterance.text); setTimeout(() => utterance.dispatchEvent(new Event("end")), 100) };
    window.SpeechRecognition = class {
      start() { window.recogniser = this }
      stop() { window.recogniser = undefined; setTimeout(() => this.onend()) }
      abort() { this.stop() }
      hear(transcript) { this.onresult({ resultIndex: 0, results: [[{ transcript }]] }) }
    };`;

  async function configure(browserSpeech: boolean) {
    await site.configure({
      speechUrl: "",
      speechApi: "",
      speechModel: "",
      transcribeModel: "",
      browserSpeech,
    });
    onTestFinished(() => site.configure({ ...site.provider.settings, browserSpeech: false }));
  }

  test("there is no microphone", async () => {
    await configure(false);
    const app = await open({ script: browserSpeech });
    await app.say("Hello");
    expect(app.requests).toContain(`${site.url}/v1/apps/shop/voice`);
    expect([
      await app.button("Voice").count(),
      app.requests.filter((url) => /widget-(?!replies-)/.test(url)),
    ]).toEqual([0, []]);
  });

  test("an app may choose the browser's speech, which says where audio goes before it starts", async () => {
    await configure(true);
    const app = await open({ script: browserSpeech });
    await app.press("Voice");
    await app.bar.getByText("may send the audio to its maker").waitFor();
    expect([await app.tracks(), await app.page.evaluate("window.recogniser")]).toEqual([[], undefined]);
    await app.press("Start");
    await app.quiet();
    for (const name of ["expedite", "yes"] as const) {
      const { text } = recordings[name];
      const said = app.ask("objection");
      await app.phase("hearing");
      await app.page.evaluate(`recogniser.hear(${JSON.stringify(text)})`);
      await app.bar.getByText(text).waitFor();
      await said;
    }
    expect([delivered(), await app.page.evaluate("read.at(-1)")]).toEqual([["expedite spoken"], "Finished."]);
    await app.press("Mute");
    await expect.poll(() => app.page.evaluate("!!window.recogniser")).toBe(false);
  });

  test("where there is a provider, the browser's speech is left alone", async () => {
    const app = await open({ script: browserSpeech });
    await app.start();
    await app.ask("wait");
    expect(await app.page.evaluate("[read, !!window.recogniser]")).toEqual([[], false]);
    expect([await app.lastReply(), await app.bar.innerText()]).toEqual([
      "You said: Hang on.",
      expect.not.stringContaining("maker"),
    ]);
  });
});
