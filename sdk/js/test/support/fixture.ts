import { build } from "esbuild";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { cssAsText } from "../../scripts/esbuild.js";
import { type PageOptions, type Site, startSite } from "./site.ts";

/** Gives the tests of a file one site, and a way to open pages that close with their test. */
export function siteForTests() {
  const site = {} as Site;
  beforeAll(async () => void Object.assign(site, await startSite()));
  afterAll(() => site.stop?.());
  async function open(options?: PageOptions) {
    const page = await site.open(options);
    onTestFinished(() => page.profile.close());
    return page;
  }
  return { site, open };
}

/** Bundles a page's script as an app would, with the package's entries taken from their source. */
export async function bundle(contents: string): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents, loader: "tsx", resolveDir: import.meta.dirname },
    alias: {
      "@sayso/sdk/widget": "./src/widget/index.ts",
      "@sayso/sdk/react": "./src/react/index.ts",
      "@sayso/sdk": "./src/client/index.ts",
    },
    bundle: true,
    write: false,
    format: "esm",
    jsx: "automatic",
    plugins: [cssAsText],
  });
  return outputFiles[0]?.text ?? "";
}
