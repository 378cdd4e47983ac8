// The package as a customer gets it: the tarball, in a Vite and React project with a Node backend.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Browser } from "playwright-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { binary, freePort, type Install, startInstall, tsc } from "../node/install.ts";
import { launchBrowser } from "../support/browser.ts";
import { startProgram } from "../support/program.ts";
import { languages, quickStart, tryIt } from "../support/quick-start.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

let install: Install;
let browser: Browser;
let project: string;
let origin: string;
// npm passes its own settings down, and they would point the inner npm at the checkout.
let env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_.*prefix$/i.test(name)));

async function run(command: string, args: string[], cwd = project) {
  const { stdout } = await promisify(execFile)(command, args, { cwd, env }).catch((error) => {
    throw new Error(error.message + error.stdout);
  });
  return stdout;
}

beforeAll(async () => {
  install = await startInstall();
  return install.stop;
});

beforeAll(async () => {
  browser = await launchBrowser();
  return () => browser.close();
});

beforeAll(async () => {
  project = await mkdtemp(join(tmpdir(), "sayso-pack-"));
  return () => rm(project, { recursive: true });
});

beforeAll(async () => {
  await cp(here("app"), project, { recursive: true });
  const packed = await run("npm", ["pack", "--silent", "--pack-destination", project], here("../.."));
  const tarball = `./${packed.trim().split("\n").at(-1)}`;
  await run("npm", ["install", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", tarball]);

  const port = await freePort();
  origin = `http://127.0.0.1:${port}`;
  const keys = await install.createApp("orders", `${origin}/sayso/calls`, origin);
  env = { ...env, ...keys, PORT: String(port), VITE_SAYSO_URL: keys.SAYSO_URL };
  await run(join(project, "node_modules/.bin/vite"), ["build"]);

  const backend = spawn("node", ["server.js"], { cwd: project, env, stdio: ["ignore", "pipe", "inherit"] });
  await Promise.race([once(backend.stdout, "data"), once(backend, "exit")]);
  expect(backend.exitCode).toBeNull();
  return () => void backend.kill();
});

test("the project compiles against the types of what it published", async () => {
  await writeFile(join(project, "src/actions.ts"), await run(binary, ["types", "--app", "orders"]));
  expect(await run(tsc, ["-p", "jsconfig.json"])).toBe("");
});

test("the manual shows this project's backend", async () => {
  const manual = await readFile(here("../../../../docs/guides/node.md"), "utf8");
  for (const file of ["actions.js", "server.js"])
    expect(manual).toContain(await readFile(here(`app/${file}`), "utf8"));
});

test("a refund is previewed, waits for its tap, and is refused if the order has changed", async () => {
  const left = async () => (await (await fetch(`${origin}/orders/A-17`)).json()).left;
  const heard = () => install.model.requests.at(-1)?.messages.at(-1)?.content;
  async function openTab() {
    const page = await browser.newPage();
    await page.goto(origin);
    const composer = page.getByRole("textbox", { name: "Message" });
    const confirm = page.getByRole("button", { name: "Confirm refund" });
    const say = async (words: string) => {
      await composer.fill(words);
      await composer.press("Enter");
    };
    const refund = (cents: number) => say(`call refund_order {"orderId":"A-17","cents":${cents}}`);
    return { page, confirm, say, refund };
  }

  const first = await openTab();
  await first.say('call show_order {"orderId":"A-17"}');
  await first.page.getByRole("heading", { name: "Order A-17" }).waitFor();
  await first.page.getByText("Finished.").first().waitFor();

  await first.refund(99999);
  await expect.poll(heard).toContain("not left to refund");
  await first.page.getByText("Finished.").nth(1).waitFor();
  expect(await first.confirm.count()).toBe(0);

  const second = await openTab();
  await Promise.all([first.refund(4210), second.refund(100)]);
  await first.page.getByText("Refund $42.10 to Visa 4242").first().waitFor();
  await second.confirm.waitFor();
  expect(await left()).toBe(12850);

  await first.confirm.click();
  await expect.poll(heard).toContain("8640");
  await second.confirm.click();
  await expect.poll(heard).toContain("order_changed");
  expect(await left()).toBe(8640);
  expect(JSON.stringify(install.model.requests)).not.toContain("leftBefore");
});

// These programs use packages that are already installed: the project's, or the checkout's. `make test-dist` also
// types the page's commands, which install them.
test.for(languages)("the quick start's program in %s deletes a contact after a tap", async (language) => {
  const [id, port] = [`crm-${language.toLowerCase()}`, await freePort()];
  const site = `http://127.0.0.1:${port}`;
  const keys = await install.createApp(id, `${site}/sayso/calls`, site);
  const { file, source } = quickStart({ sayso: new URL(keys.SAYSO_URL).port, app: port }).program(language);
  await writeFile(join(project, file), source.replace('data-app="crm"', `data-app="${id}"`));

  const starters = { Go: ["go", "run"], Node: ["node"], Python: [here("../../../python/.venv/bin/python")] };
  const [command = "", ...args] = starters[language];
  const app = startProgram(command, [...args, join(project, file)], {
    cwd: here("../../../.."),
    // When `go run` is stopped it leaves its work folder behind.
    env: { ...env, ...keys, GOTMPDIR: project, PYTHONPATH: here("../../../python/src") },
  });
  onTestFinished(app.stop);
  await tryIt(await browser.newPage(), site, app);
});
