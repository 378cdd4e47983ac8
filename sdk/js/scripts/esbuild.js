// What the script's build and the package's have in common.
import { readFile } from "node:fs/promises";
import { transform } from "esbuild";

export const target = ["chrome123", "firefox128", "safari17.5"];

/** Imports a stylesheet as minified text, for a constructed stylesheet. */
export const cssAsText = {
  name: "css-as-text",
  setup(plugin) {
    plugin.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path, "utf8"), { loader: "css", minify: true, target });
      return { contents: code.trim(), loader: "text" };
    });
  },
};
