import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Page } from "playwright-core";

const source = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** The rules that read colours. A dark view has the markup and layout of the light one, so no other rule can differ. */
const colourRules = ["color-contrast", "link-in-text-block"];

/** Runs axe on a page, or on a part of it, and names each broken rule with the element that breaks it. */
export async function violationsIn(
  page: Page,
  { part = "html", coloursOnly = false } = {},
): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(source);
  const options = {
    resultTypes: ["violations"],
    preload: false,
    ...(coloursOnly && { runOnly: colourRules }),
  };
  // Only the names leave the page, since Playwright is slow to copy axe's whole report.
  return page.evaluate(`axe.run(${JSON.stringify(part)}, ${JSON.stringify(options)}).then(({ violations }) =>
    violations.flatMap(({ id, nodes }) => nodes.map((node) => id + " at " + node.target)))`);
}
