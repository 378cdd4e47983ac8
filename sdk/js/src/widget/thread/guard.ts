import { button } from "../dom.ts";
import type { View } from "../view.ts";

/**
 * How long a button must have been visible before it works, so that a press meant for something else cannot
 * land on it.
 */
const armingDelay = 500;

/** Builds a button that answers a card. */
export function answerButton(
  view: View,
  attributes: Record<string, string>,
  label: string,
  answer: () => void,
) {
  return button(attributes, label, (event) => {
    // Ignore a click made by a script, and the second click of a double click, which may land on the next
    // card.
    if (!event.isTrusted || event.detail > 1) return;
    view.acted();
    answer();
  });
}

/** Disables a button until it has been visible for `armingDelay`, and again whenever it is hidden. */
export function armWhileShown(target: HTMLButtonElement): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const observer = new ResizeObserver(() => {
    clearTimeout(timer);
    if (target.offsetWidth === 0) target.disabled = true;
    else timer = setTimeout(() => target.removeAttribute("disabled"), armingDelay);
  });
  target.disabled = true;
  observer.observe(target);
  return () => {
    clearTimeout(timer);
    observer.disconnect();
  };
}

/**
 * Syncs just after a card's expiry, because only the server closes a card. If the server's clock is behind
 * ours the card stays open, and a tap then gets the true state.
 */
export function syncAtExpiry({ client }: View, expiresAt = ""): () => void {
  const left = Date.parse(expiresAt) - Date.now();
  const timer = left > 0 ? setTimeout(() => client.sync(), left + 1000) : undefined;
  return () => clearTimeout(timer);
}
