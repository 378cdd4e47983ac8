// Builds bundle/: widget.js, and a chunk for each import() in it.
// The same sources and lock file always give the same bytes.
import { readdir, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { build } from "esbuild";
import { cssAsText, target } from "./esbuild.js";

const common = { bundle: true, minify: true, write: false, outdir: "bundle", target };
const files = new Map();

/**
 * A classic script cannot share modules with what it imports, so each chunk is built whole.
 * It gets the widget's state as arguments, never through a module's variables.
 */
const chunks = {
  name: "chunks",
  setup(plugin) {
    plugin.onResolve({ filter: /^\./ }, async ({ kind, path, resolveDir }) => {
      if (kind !== "dynamic-import") return undefined;
      const { outputFiles } = await build({
        ...common,
        entryPoints: [`${resolveDir}/${path}`],
        entryNames: "widget-[name]-[hash]",
        format: "esm",
        charset: "utf8",
        plugins: [cssAsText],
      });
      const name = basename(outputFiles[0].path);
      files.set(name, outputFiles[0].text);
      return { path: `chunk:${name}`, external: true };
    });
  },
};

const { outputFiles } = await build({
  ...common,
  entryPoints: ["src/widget/script.ts"],
  format: "iife",
  plugins: [cssAsText, chunks],
});
// In a script from another origin, import() has no base URL, so the script's own is spelt out.
// Chromium remembers that an import failed, so the next try gets another fragment.
const loader =
  "((base,retry='')=>name=>import(new URL(name+retry,base)).catch(error=>{retry+='#';throw error}))";
const script = outputFiles[0].text.replace(/import\("chunk:([^"]+)"\)/g, 'saysoImport("$1")');
files.set("widget.js", `(saysoImport=>{${script}})(${loader}(document.currentScript?.src));\n`);

// The npm package loads this from the server too, so its name is fixed.
const worklet = await build({ ...common, entryPoints: ["src/voice/worklet.ts"], format: "esm" });
files.set("voice-worklet.js", worklet.outputFiles[0].text);

for (const [name, text] of files) await writeFile(`bundle/${name}`, text);
for (const name of await readdir("bundle")) {
  if (name.endsWith(".js") && !files.has(name)) await rm(`bundle/${name}`);
}
