/** Remembers a user's current thread across page loads. Where storage is blocked, each load starts afresh. */
export class Bookmark {
  readonly #key: string;

  constructor(app: string, user: string) {
    this.#key = `sayso:thread:${app}:${user}`;
  }

  read(): string | undefined {
    return withStorage((storage) => storage.getItem(this.#key)) ?? undefined;
  }

  write(threadId: string): void {
    withStorage((storage) => storage.setItem(this.#key, threadId));
  }

  clear(): void {
    withStorage((storage) => storage.removeItem(this.#key));
  }
}

function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
