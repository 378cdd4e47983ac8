/** Every failure that the client reports. `code` is stable; `message` names the cause and the fix. */
export class SaysoError extends Error {
  override readonly name = "SaysoError";
  /** The server's problem code, or `token_unavailable`, `user_changed`, `unreachable`, `timed_out` or `dropped`. */
  readonly code: string;

  constructor(code: string, message: string, cause?: unknown) {
    super(message, { cause });
    this.code = code;
  }
}

/** A run that began and then failed. Its message is for the person, in their language. */
export class RunError extends SaysoError {}

/**
 * A direct call or an undo that was refused or failed. Its message is for the person, and a retry will not
 * help.
 */
export class CallError extends SaysoError {}

/** Whether what was thrown is a {@link SaysoError} with one of these codes. */
export function hasCode(thrown: unknown, ...codes: string[]): boolean {
  return thrown instanceof SaysoError && codes.includes(thrown.code);
}

/** Whether a request failed on its way there or back, so that the server may have acted on it. */
export function isConnectionError(thrown: unknown): boolean {
  return hasCode(thrown, "unreachable", "timed_out", "dropped");
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
