/** Every failure that the client reports. `code` is stable; `message` names the cause and the fix. */
export class SaysoError extends Error {
  override readonly name = "SaysoError";
  /** The server's problem code, or `token_unavailable`, `user_changed`, `unreachable` or `dropped`. */
  readonly code: string;

  constructor(code: string, message: string, cause?: unknown) {
    super(message, { cause });
    this.code = code;
  }
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
