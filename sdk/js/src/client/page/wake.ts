/**
 * Calls `wake` whenever the page becomes visible or goes back online, until the signal aborts. Outside a
 * browser it does nothing.
 */
export function onWake(wake: () => void, signal: AbortSignal): void {
  if (!globalThis.document) return;
  document.addEventListener("visibilitychange", () => document.hidden || wake(), { signal });
  addEventListener("online", wake, { signal });
}
