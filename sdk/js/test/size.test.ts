import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";

test("widget.js is at most 30 kB gzipped", async () => {
  const script = await readFile(new URL("../bundle/widget.js", import.meta.url));
  expect(gzipSync(script, { level: 9 }).length).toBeLessThanOrEqual(30_000);
});
