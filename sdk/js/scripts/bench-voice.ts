// The browser's half of the voice suite of `make bench`. It prints its readings, in milliseconds, as JSON.
import { recordings } from "../test/voice/recordings.ts";
import { startVoiceSite } from "../test/voice/site.ts";

const rounds = Number(process.argv[2] ?? 1);
const site = await startVoiceSite();
try {
  const app = await site.open();
  const changes = () => app.page.evaluate<{ sounding: boolean; at: number }[]>("room.changes.splice(0)");
  const toSound: number[] = [];
  const toSilence: number[] = [];
  site.model.learn(["Here is the whole story."]);
  site.provider.long = "story";
  await app.start();
  for (let round = 0; round < rounds; round++) {
    await changes();
    const { ended } = await app.speak("story");
    await app.phase("speaking");
    await app.page.waitForTimeout(1000);
    const [first] = await changes();

    const { began } = await app.speak("objection");
    // The last change, since speech has silences of its own.
    const last = (await changes()).at(-1);
    await app.quiet();
    if (!first?.sounding || !last || last.sounding || last.at < began)
      throw new Error("The assistant did not speak, or was not silenced.");
    if ((await app.lastReply()) !== `You said: ${recordings.objection.text}`)
      throw new Error("The interruption was not answered.");
    toSound.push(first.at - ended);
    toSilence.push(last.at - began);
  }
  console.log(JSON.stringify({ browser: site.browser.version(), toSound, toSilence }));
} finally {
  await site.stop();
}
