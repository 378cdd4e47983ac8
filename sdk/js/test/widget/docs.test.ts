// The samples of the widget's pages in docs/.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { siteForTests } from "../support/fixture.ts";

const { site, open } = siteForTests();
const root = join(import.meta.dirname, "../..");
const pages = ["guides/widget", "guides/theming", "reference/javascript"].map((name) =>
  readFileSync(join(root, `../../docs/${name}.md`), "utf8"),
);
const samples = (language: string) =>
  Array.from(
    pages.join("").matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms")),
    ([, code = ""]) => code,
  );

const mistakes = `import type { Assistant } from "@sayso/sdk/widget";
declare const assistant: Assistant;
// @ts-expect-error
assistant.registerAction("refund_order", () => {});
// @ts-expect-error
assistant.registerAction("filter_orders", ({ state }) => state);
// @ts-expect-error
assistant.registerRenderer("refund", () => "");
// @ts-expect-error
assistant.registerRenderer("refund_order", (call) => call.arguments.amount.trim());`;

test.each([
  ["without generated types", samples("tsx?").filter((code) => !code.includes("declare module"))],
  ["with generated types, which catch mistakes", [...samples("tsx?"), mistakes]],
])("the TypeScript compiles %s", (_, sources) => {
  expect(sources.length).toBeGreaterThan(3);
  // Under node_modules, where React is found and nothing is linted.
  const folder = mkdtempSync(join(root, "node_modules/.samples-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = sources.map((code, index) => {
    writeFileSync(join(folder, `${index}.tsx`), code);
    return `${index}.tsx`;
  });
  const paths = { "@sayso/sdk": ["../../src/client/index.ts"], "@sayso/sdk/*": ["../../src/*/index.ts"] };
  const config = {
    extends: "../../tsconfig.json",
    compilerOptions: { jsx: "react-jsx", paths },
    include: [],
    files: [...files, "../../src/widget/css.d.ts"],
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
  const { stdout, status } = spawnSync(join(root, "node_modules/.bin/tsc"), ["-p", folder], {
    encoding: "utf8",
  });
  expect([stdout, status]).toEqual(["", 0]);
});

test("the script tag and the theme work in a page", async () => {
  const body = samples("html").join("").replace("https://sayso.example.com", site.url);
  const app = await open({ tag: null, body, css: samples("css").join("") });
  await app.say("call refund {}");
  const looks = await app.button("Confirm").evaluate((button) => {
    const { backgroundColor, textTransform } = getComputedStyle(button);
    return [backgroundColor, textTransform];
  });
  expect([looks, app.errors]).toEqual([["rgb(127, 214, 180)", "uppercase"], []]);
});
