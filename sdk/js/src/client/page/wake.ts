/**
 * Calls `wake` whenever the page becomes visible or goes back online, until the signal aborts. Outside a
 * browser it does nothing.
 */
export function onWake(wake: () => void, signal: AbortSignal): void {
  if (!globalThis.document) return;
  document.addEventListener("visibilitychange", () => document.hidden || wake(), { signal });
  addEventListener("online", wake, { signal });
}

/** Like {@link onWake}, and also when the person comes over from another window that is visible beside it. */
export function onReturn(returned: () => void, signal: AbortSignal): void {
  onWake(returned, signal);
  if (globalThis.document) addEventListener("focus", returned, { signal });
}
