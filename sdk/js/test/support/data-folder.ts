// Copying a data folder takes a fraction of the CPU that creating and migrating its database does.
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

const cache = join(import.meta.dirname, "../../node_modules/.cache/sayso-data");

// Node's own copy is slow on the many small files of a database.
const copy = (from: string, to: string) => promisify(execFile)("cp", ["-Rp", from, to]);

/** Makes a data folder as the first start of this build of the server leaves it. */
export async function makeDataFolder(binary: string, env: NodeJS.ProcessEnv, folder: string) {
  const build = String(statSync(binary).mtimeMs);
  const kept = join(cache, build);
  if (existsSync(kept)) return void (await copy(kept, folder));

  const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0", "--data-dir", folder], { env });
  const exited = once(server, "exit");
  server.stderr.resume();
  server.stdout.on("data", (lines) => /^Sayso:/m.test(lines) && server.kill("SIGINT"));
  // The test's own start will fail in the same way, and says why.
  if ((await exited)[0] !== 0) return;

  await mkdir(cache, { recursive: true });
  for (const name of await readdir(cache))
    if (!name.startsWith(build)) await rm(join(cache, name), { recursive: true, force: true });
  const draft = `${kept}-${randomUUID()}`;
  await copy(folder, draft);
  // The rename fails if another worker has been faster.
  await rename(draft, kept).catch(() => rm(draft, { recursive: true }));
}
