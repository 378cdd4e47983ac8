// axe on every page of the dashboard: light and dark on a desktop, and at phone width.
import axe from "axe-core";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.ts";
import { startSayso } from "../support/sayso.ts";
import { tourDemo, tourNewInstall } from "./tour.ts";

let browser: Browser;

beforeAll(async () => {
  browser = await launchBrowser();
});

afterAll(() => browser?.close());

const views = [
  { colorScheme: "light", width: 360 },
  { colorScheme: "dark", width: 1360 },
  { colorScheme: "light", width: 1360 },
] as const;

async function faultsOf(page: Page): Promise<string[]> {
  const { violations } = await page.evaluate<axe.AxeResults>(`axe.run({ resultTypes: ["violations"] })`);
  const faults = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}`));
  const sideways = await page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
  return sideways ? [...faults, "scrolls sideways"] : faults;
}

test.for([
  { command: "serve", tour: tourNewInstall },
  { command: "demo", tour: tourDemo },
] as const)("no page of $command has a fault", { timeout: 600_000 }, async ({ command, tour }) => {
  const sayso = await startSayso(command);
  onTestFinished(() => sayso.stop());
  const faults: string[] = [];
  const errors = await tour(browser, sayso, async (name, page) => {
    await page.evaluate(axe.source);
    for (const { colorScheme, width } of views) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      await page.setViewportSize({ width, height: 800 });
      faults.push(...(await faultsOf(page)).map((fault) => `${name}, ${colorScheme}, ${width}: ${fault}`));
    }
  });
  expect([...faults, ...errors]).toEqual([]);
});

test("a faulty page is noticed", async () => {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.setContent(`<input style="width: 200vw">`);
  await page.evaluate(axe.source);
  expect(await faultsOf(page)).toEqual(expect.arrayContaining(["label at input", "scrolls sideways"]));
});
