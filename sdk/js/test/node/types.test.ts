// What `sayso types` writes, put through the compiler against the SDK.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { binary, tsc } from "./install.ts";

const hostile = '*/ } } export const escaped: never = 1; /* "`\\\n// @ts-nocheck\u2028';
const actions = [
  {
    name: "orders.filter",
    kind: "client",
    description: hostile,
    parameters: {
      type: "object",
      required: ["status"],
      properties: {
        status: { enum: ["late", "paid"] },
        page: { type: "integer", description: hostile },
        where: { $ref: "#/$defs/condition" },
        loop: { $ref: "#/$defs/loop" },
        [hostile]: { const: hostile },
      },
      $defs: {
        condition: {
          required: ["field"],
          properties: {
            field: { type: "string" },
            or: { type: "array", items: { $ref: "#/$defs/condition" } },
          },
        },
        loop: { anyOf: [{ type: "string" }, { $ref: "#/$defs/loop" }] },
      },
    },
  },
  { name: "__proto__", kind: "client" },
  { name: "refund" },
];

const right = [
  'client.registerAction("orders.filter", ({ status, page = 1 }) => [status satisfies "late" | "paid", page + 1]);',
  'client.registerAction("orders.filter", (args) => args.where?.or?.[0]?.or?.[0]?.field.toUpperCase());',
  `client.registerAction("orders.filter", (args) => args[${JSON.stringify(hostile)}]?.length);`,
  'client.registerAction("__proto__", () => {});',
  'widget.registerRenderer("orders.filter", (call) => new Text(call.arguments.status));',
];
const wrong = [
  'client.registerAction("orders.filtre", () => {});',
  'client.registerAction("refund", () => {});',
  'client.registerAction("orders.filter", (args: { status: number }) => args);',
  'client.registerAction("orders.filter", (args) => args.page + 1);',
  'client.registerAction("orders.filter", (args) => args.where?.or?.[0]?.other);',
  'client.registerAction("__proto__", (args) => args.anything);',
  'widget.registerRenderer("refnud", () => new Text());',
  'widget.registerRenderer("orders.filter", (call) => new Text(call.arguments.state));',
];

test("right handlers compile, and each wrong one is an error", () => {
  const folder = mkdtempSync(join(tmpdir(), "sayso-types-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const sdk = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
  const files = {
    "actions.ts": execFileSync(binary, ["types", "-"], { input: JSON.stringify({ actions }) }),
    "page.ts": [
      ...wrong,
      ...right,
      'declare const client: import("@sayso/sdk").Client;',
      'declare const widget: import("@sayso/sdk/widget").Assistant;',
    ].join("\n"),
    "tsconfig.json": JSON.stringify({
      extends: sdk("tsconfig.json"),
      compilerOptions: {
        paths: {
          "@sayso/sdk": [sdk("src/client/index.ts")],
          "@sayso/sdk/widget": [sdk("src/widget/index.ts")],
        },
      },
      include: [".", sdk("src/widget/css.d.ts")],
    }),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);

  const { stdout } = spawnSync(tsc, ["--pretty", "false"], { cwd: folder, encoding: "utf8" });
  expect(stdout.match(/^\S+\(\d+/gm), stdout).toEqual(wrong.map((_, i) => `page.ts(${i + 1}`));
});
