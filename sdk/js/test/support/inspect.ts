import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import { violationsIn } from "./axe.ts";

const desktop = { width: 1280, height: 800 };
const phone = { width: 360, height: 800 };
const looks = [
  ["dark", "desktop", desktop],
  ["dark", "phone", phone],
  ["light", "phone", phone],
  ["light", "desktop", desktop],
] as const;

/**
 * Checks a view with axe, and that nothing in it is wider than its panel: light and dark, at the size of a
 * desktop and of a phone. If SAYSO_SCREENSHOTS names a folder, it saves a picture of each there.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  for (const [colorScheme, device, viewport] of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    const found = await violationsIn(page, { part: "sayso-assistant", coloursOnly: colorScheme === "dark" });
    expect(found, `${name}, ${colorScheme}, ${device}`).toEqual([]);
    const boxes = page.locator(".header, .scroller, .sheet");
    expect(await boxes.evaluateAll((all) => all.some((box) => box.scrollWidth > box.clientWidth))).toBe(
      false,
    );
    const folder = process.env.SAYSO_SCREENSHOTS;
    const clip = { ...phone, x: Math.max(0, viewport.width - 430), y: 0, width: 430 };
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}-${device}.png`), clip });
  }
}
