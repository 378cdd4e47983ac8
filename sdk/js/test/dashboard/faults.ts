import { join } from "node:path";
import type { Page } from "playwright-core";
import { violationsIn } from "../support/axe.ts";

const views = [
  { colorScheme: "light", width: 360 },
  { colorScheme: "dark", width: 1360 },
  { colorScheme: "light", width: 1360 },
] as const;

/** Lists what axe finds on a page of the dashboard, in each view, and says if it scrolls sideways. */
export async function faultsOf(name: string, page: Page): Promise<string[]> {
  const faults: string[] = [];
  for (const { colorScheme, width } of views) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 800 });
    const found = await violationsIn(page, { coloursOnly: colorScheme === "dark" });
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
      found.push("scrolls sideways");
    faults.push(...found.map((fault) => `${name}, ${colorScheme}, ${width}: ${fault}`));
    const folder = process.env.SAYSO_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}-${width}.png`) });
  }
  return faults;
}
