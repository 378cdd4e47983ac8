// axe on every page of the dashboard: light and dark on a desktop, and at phone width.
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.ts";
import { startSayso } from "../support/sayso.ts";
import { faultsOf } from "./faults.ts";
import { tourDemo, tourNewInstall } from "./tour.ts";

let browser: Browser;

beforeAll(async () => {
  browser = await launchBrowser();
});

afterAll(() => browser?.close());

test.for([
  { command: "serve", tour: tourNewInstall },
  { command: "demo", tour: tourDemo },
] as const)("no page of $command has a fault", { timeout: 600_000 }, async ({ command, tour }) => {
  const sayso = await startSayso(command);
  onTestFinished(() => sayso.stop());
  const faults: string[] = [];
  const errors = await tour(browser, sayso, async (name, page) => {
    faults.push(...(await faultsOf(name, page)));
  });
  expect([...faults, ...errors]).toEqual([]);
});

test("a faulty page is noticed", async () => {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.setContent(`<input style="width: 200vw"><p>Hello</p>
    <style>@media (prefers-color-scheme: dark) { p { color: #222; background: #000 } }</style>`);
  expect(await faultsOf("form", page)).toEqual(
    expect.arrayContaining([
      "form, light, 360: label at input",
      "form, light, 360: scrolls sideways",
      "form, dark, 1360: color-contrast at p",
      "form, light, 1360: document-title at html",
    ]),
  );
});
