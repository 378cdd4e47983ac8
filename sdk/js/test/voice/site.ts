import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchFullBrowser } from "../support/browser.ts";
import { type PageOptions, startSite } from "../support/site.ts";
import { startProvider } from "./provider.ts";
import { type Recording, rate, recordings, writeWav } from "./recordings.ts";

const room = readFileSync(join(import.meta.dirname, "room.js"), "utf8");

/** Starts a site whose app has a speech provider. Chromium's own capture device says the search, once. */
export async function startVoiceSite(launch = launchFullBrowser) {
  const folder = mkdtempSync(join(tmpdir(), "sayso-voice-"));
  const file = join(folder, "search.wav");
  const padded = new Int16Array(rate * 8);
  padded.set(recordings.search.samples, rate * 3);
  writeFileSync(file, writeWav(padded));
  const provider = await startProvider();
  const site = await startSite(() =>
    launch("--use-fake-device-for-media-stream", `--use-file-for-fake-audio-capture=${file}%noloop`),
  );
  const configure = (settings: object) => site.admin("PATCH", "/shop", settings);
  await configure(provider.settings);

  async function open({ script = "", ...options }: PageOptions = {}) {
    const app = await site.open({ ...options, script: room + script });
    const bar = app.widget.locator(".voice");
    const phase = (name: string) => app.widget.locator(`.voice[data-phase="${name}"]`).waitFor();
    /** Resolves when the recording has been played. */
    function speak(name: Recording) {
      const audio = Buffer.from(recordings[name].samples.buffer).toString("base64");
      return app.page.evaluate<{ began: number; ended: number }>(`room.say("${audio}", ${rate})`);
    }
    /** Waits until the assistant has ended, and the room has been quiet for a while. */
    async function quiet() {
      await app.page.evaluate(`new Promise((resolve) => {
        const bar = Sayso.assistant.shadowRoot.querySelector(".voice");
        let since = performance.now();
        const timer = setInterval(() => {
          if (!["listening", "muted"].includes(bar.dataset.phase)) since = performance.now();
          if (performance.now() - since > 800) resolve(clearInterval(timer));
        }, 10);
      })`);
    }
    return {
      ...app,
      bar,
      phase,
      speak,
      quiet,
      alert: bar.getByRole("alert"),
      openCard: app.widget.locator(".card.open"),
      userTexts: () => app.log.locator(".text.user").allInnerTexts(),
      tracks: () => app.page.evaluate<string[]>("room.tracks.map((track) => track.readyState)"),
      async start() {
        await app.widget.locator(".microphone").click();
        await phase("listening");
        await quiet();
      },
      /** Says something, and hears the answer out. */
      async ask(name: Recording) {
        await speak(name);
        await quiet();
      },
    };
  }

  async function stop() {
    await site.stop();
    provider.stop();
    rmSync(folder, { recursive: true });
  }

  return { ...site, provider, configure, open, stop };
}

export type VoiceSite = Awaited<ReturnType<typeof startVoiceSite>>;
