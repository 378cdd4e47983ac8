// Builds bundle/widget.js. The same sources and lock file always give the same bytes.
import { readFile } from "node:fs/promises";
import { build, transform } from "esbuild";

const target = ["chrome123", "firefox120", "safari17.5"];

/** Imports a stylesheet as minified text, for a constructed stylesheet. */
const cssAsText = {
  name: "css-as-text",
  setup(plugin) {
    plugin.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path, "utf8"), { loader: "css", minify: true, target });
      return { contents: code.trim(), loader: "text" };
    });
  },
};

await build({
  entryPoints: ["src/widget/script.ts"],
  outfile: "bundle/widget.js",
  bundle: true,
  minify: true,
  format: "iife",
  target,
  plugins: [cssAsText],
  logLevel: "info",
});
