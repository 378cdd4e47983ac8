// The widget suite of `make bench`. It prints, as JSON, the main thread's tasks while long replies stream.
import { Client } from "../src/client/index.ts";
import { launchFullBrowser } from "../test/support/browser.ts";
import { startSite } from "../test/support/site.ts";

const [rounds = 1, messages = 500, words = 10_000] = process.argv.slice(2).map(Number);
/** Words in each piece from the model, and the milliseconds between pieces. */
const pace = { words: 10, pause: 10 };

const sentence =
  "The **late orders** are listed with `their ids` and a [link](https://example.com/orders) each. ";
const section = `## Orders\n\n${sentence.repeat(6)}\n\n${`- ${sentence}\n`.repeat(4)}\n| order | total |\n|---|--:|\n${"| A-1042 | $128.50 |\n".repeat(5)}\n\`\`\`js\nconst late = orders.filter(isLate);\n\`\`\`\n\n`;
const replies = { "mixed Markdown": section, "one paragraph": sentence };

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  dur?: number;
  args: { name?: string };
}

/** Repeats some text until it has enough words, not counting Markdown's marks. */
function piecesOf(text: string): string[] {
  const tokens = text.match(/\S+\s*/g) ?? [];
  const pieces = [""];
  for (let at = 0, count = 0; count < words; at++) {
    const token = tokens[at % tokens.length] ?? "";
    pieces[pieces.length - 1] += token;
    if (/\w/.test(token) && ++count % pace.words === 0) pieces.push("");
  }
  return [...pieces, "\n\nThe end."];
}

const site = await startSite(launchFullBrowser);

/** Returns the length of each task in milliseconds, from sending the message to the reply's end. */
async function measure(text: string): Promise<number[]> {
  const app = await site.open({ tag: "", reducedMotion: "no-preference" });
  const client = new Client({ url: site.url, app: "shop", getToken: app.token });
  while (client.state.entries.length < messages) {
    if (!(await client.send(sentence))) throw client.state.error;
  }
  for (const name of ["Open the assistant", "History"]) await app.press(name);
  await app.widget.locator(".thread-link").click();
  await app.settled();
  // The hardest case: every message is drawn, not only the last page.
  while (await app.button("Show earlier").isVisible()) await app.press("Show earlier");
  const drawn = await app.log.locator(".text").count();
  if (drawn < messages) throw new Error(`Only ${drawn} messages were drawn.`);
  await app.widget.locator(".scroller").evaluate((box) => box.scrollTo(0, box.scrollHeight));
  await app.settled();

  site.model.learn(piecesOf(text), pace.pause);
  await site.browser.startTracing(app.page, { categories: ["disabled-by-default-devtools.timeline"] });
  await app.page.evaluate(
    `Sayso.assistant.send("recite").then(() => new Promise((done) => setTimeout(done, 300)))`,
  );
  const events: TraceEvent[] = JSON.parse(String(await site.browser.stopTracing())).traceEvents;
  const reply = await app.lastReply();
  if (
    !reply.trimEnd().endsWith("The end.") ||
    reply.split(/\s+/).length < words * 0.95 ||
    app.errors.length > 0
  ) {
    throw new Error(`The reply was not drawn whole. ${app.errors}`);
  }
  await app.profile.close();

  const main = new Set(
    events.filter(({ args }) => args?.name === "CrRendererMain").map(({ pid, tid }) => `${pid} ${tid}`),
  );
  const tasks = events.filter(({ name, pid, tid }) => name === "RunTask" && main.has(`${pid} ${tid}`));
  if (tasks.length === 0) throw new Error("The trace holds no task of the main thread.");
  return tasks.map(({ dur = 0 }) => dur / 1000);
}

try {
  const results = [];
  for (const [name, text] of Object.entries(replies)) {
    const result = { name, longest: [] as number[], total: [] as number[] };
    for (let round = 0; round < rounds; round++) {
      const tasks = await measure(text);
      result.longest.push(tasks.reduce((a, b) => Math.max(a, b)));
      result.total.push(tasks.reduce((a, b) => a + b));
    }
    results.push(result);
  }
  const wordsPerSecond = (pace.words * 1000) / pace.pause;
  console.log(JSON.stringify({ browser: site.browser.version(), wordsPerSecond, results }));
} finally {
  await site.stop();
}
