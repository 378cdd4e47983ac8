import type { OfferedAction } from "../core/listings.ts";

/**
 * Warns the developer, once for each name, about a handler that matches no published client action. It makes
 * no request until `start` is called.
 */
export class ActionNameCheck {
  readonly #list: () => Promise<OfferedAction[]>;
  readonly #names = new Set<string>();
  #started = false;
  #offered: Promise<OfferedAction[] | undefined> | undefined;

  constructor(list: () => Promise<OfferedAction[]>) {
    this.#list = list;
  }

  add(name: string): void {
    if (this.#names.has(name)) return;
    this.#names.add(name);
    if (this.#started) this.#check(name);
  }

  start(): void {
    if (this.#started) return;
    this.#started = true;
    for (const name of this.#names) this.#check(name);
  }

  async #check(name: string): Promise<void> {
    this.#offered ??= this.#list().catch(() => undefined);
    const names = (await this.#offered)?.filter(({ kind }) => kind === "client").map(({ name }) => name);
    if (!names || names.includes(name)) return;
    const [nearest] = names.sort((a, b) => distance(name, a) - distance(name, b));
    console.warn(
      `Sayso: "${name}" is registered, but is not a published client action that this user may run.` +
        (nearest ? ` The nearest that is: "${nearest}".` : ""),
    );
  }
}

/** Returns the Levenshtein distance between two strings. */
function distance(a: string, b: string): number {
  let row = Array.from(b, (_, j) => j + 1);
  for (const [i, letter] of [...a].entries()) {
    let [diagonal, left] = [i, i + 1];
    row = row.map((above, j) => {
      left = Math.min(above + 1, left + 1, diagonal + Number(letter !== b[j]));
      diagonal = above;
      return left;
    });
  }
  return row.at(-1) ?? a.length;
}
