/** Calls back when the page comes into view or back online, until the signal aborts. Outside a page, never. */
export function onWake(wake: () => void, signal: AbortSignal): void {
  if (!globalThis.document) return;
  document.addEventListener("visibilitychange", () => document.hidden || wake(), { signal });
  addEventListener("online", wake, { signal });
}
