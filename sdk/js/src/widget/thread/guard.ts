import { button } from "../dom.ts";
import type { View } from "../view.ts";

/** How long a button must have been on show before it works, so that a press meant for something else misses it. */
const armingDelay = 500;

/** Builds a button that answers a card. */
export function answerButton(
  view: View,
  attributes: Record<string, string>,
  label: string,
  answer: () => void,
) {
  return button(attributes, label, (event) => {
    // A script's click is no tap. Nor is the second half of a double click, which may land on the next card.
    if (!event.isTrusted || event.detail > 1) return;
    view.acted();
    answer();
  });
}

/** Disables a button until it has been on show for a while, and again whenever it is hidden. */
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

/** Syncs once a card is overdue. Only the server closes it: if its clock is behind ours, a tap finds out. */
export function syncAtExpiry({ client }: View, expiresAt = ""): () => void {
  const left = Date.parse(expiresAt) - Date.now();
  const timer = left > 0 ? setTimeout(() => client.sync(), left + 1000) : undefined;
  return () => clearTimeout(timer);
}
