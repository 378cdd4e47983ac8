/** One string for each user of an app, kept across page loads. Where storage is blocked, nothing is kept. */
export class Stored {
  readonly #area: "localStorage" | "sessionStorage";
  readonly #key: string;

  constructor(area: "localStorage" | "sessionStorage", key: string) {
    this.#area = area;
    this.#key = key;
  }

  read(user: string): string | undefined {
    return this.#all()[user];
  }

  write(user: string, value: string | undefined): void {
    const all = { ...this.#all(), [user]: value || undefined };
    this.#use((storage) => storage.setItem(this.#key, JSON.stringify(all)));
  }

  /** Forgets every user's. */
  clear(): void {
    this.#use((storage) => storage.removeItem(this.#key));
  }

  #all(): Record<string, string> {
    return this.#use((storage) => JSON.parse(storage.getItem(this.#key) ?? "{}")) ?? {};
  }

  #use<Result>(use: (storage: Storage) => Result): Result | undefined {
    try {
      return use(globalThis[this.#area]);
    } catch {
      return undefined;
    }
  }
}
