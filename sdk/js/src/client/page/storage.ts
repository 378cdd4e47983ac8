/** Stores one string for each user across page loads. If the browser blocks storage, nothing is stored. */
export class UserStorage {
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

  /** Removes the values of all users. */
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
