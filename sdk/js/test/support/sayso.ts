import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chmod, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import postgres from "postgres";
import { makeDataFolder } from "./data-folder.ts";

const binary = process.env.SAYSO_BIN ?? fileURLToPath(new URL("../../../../bin/sayso", import.meta.url));

export interface Sayso {
  url: string;
  /** Set by `demo` only. */
  shopUrl: string;
  /** The link that `demo` prints to sign in, or that `serve` prints to set up. */
  dashboardUrl: string;
  /** Starts a second `serve` on the same database. */
  addNode(): Promise<Sayso>;
  /** Runs another command on the same data folder, and returns its output. */
  run(...command: string[]): string;
  /** Runs a statement in the server's database, to set up what only the passing of time could otherwise. */
  sql(statement: string): Promise<void>;
  stop(): Promise<void>;
}

/** Starts the real server on a free port, with an embedded Postgres of its own. */
export async function startSayso(command: "demo" | "serve", ...flags: string[]): Promise<Sayso> {
  if (!existsSync(binary)) throw new Error(`Build ${binary} with "make build", or set SAYSO_BIN.`);
  const folder = await mkdtemp(join(tmpdir(), "sayso-"));
  // Under root, Postgres runs as another user, who must be able to pass through.
  await chmod(folder, 0o711);
  // A developer's own model, database and keys stay out of the tests.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(SAYSO_|OPENAI_|DATABASE_URL$)/.test(name)),
  );
  if (!flags.includes("--database-url")) await makeDataFolder(binary, env, join(folder, "data"));
  const args = [command, "--listen", "127.0.0.1:0", "--data-dir", join(folder, "data"), ...flags];
  const child = spawn(binary, args, { env });
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill("SIGINT");
    await exited;
    await rm(folder, { recursive: true, force: true });
  };

  const run = (...other: string[]) =>
    execFileSync(binary, [...other, "--data-dir", join(folder, "data")], { env, stdio: "pipe" })
      .toString()
      .trim();

  const read = async (name: string) => JSON.parse(await readFile(join(folder, "data", name), "utf8"));

  async function sql(statement: string): Promise<void> {
    const { databaseUrl } = await read("server.json");
    // The URL has a socket's folder in its query and no host, which the driver cannot parse.
    const query = new URLSearchParams(databaseUrl.split("?")[1]);
    const path = `${query.get("host")}/.s.PGSQL.${query.get("port")}`;
    const database = postgres({ path, user: "sayso", database: "sayso" });
    await database.unsafe(statement).finally(database.end);
  }

  async function addNode(): Promise<Sayso> {
    const [{ databaseUrl }, { secretKey }] = await Promise.all([read("server.json"), read("keys.json")]);
    return startSayso("serve", ...flags, "--database-url", databaseUrl, "--secret-key", secretKey);
  }

  const sayso = { url: "", shopUrl: "", dashboardUrl: "", addNode, run, sql, stop };
  for await (const line of createInterface({ input: child.stdout })) {
    sayso.url ||= line.match(/^Sayso: +(\S+)/)?.[1] ?? "";
    sayso.shopUrl ||= line.match(/^Shop: +(\S+)/)?.[1] ?? "";
    sayso.dashboardUrl ||= line.match(/^(?:Dashboard|Set up): +(\S+)/)?.[1] ?? "";
    if (sayso.url && (sayso.shopUrl || command === "serve")) return sayso;
  }
  await stop();
  throw new Error(`sayso ${command} ended before it was ready:\n${log}`);
}
