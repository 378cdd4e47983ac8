import type { Call } from "../../client/index.ts";
import { button } from "../dom.ts";
import type { View } from "../view.ts";

/** The longest that a timer can wait, in milliseconds. */
const longestTimer = 2 ** 31 - 1;

/**
 * Builds an Undo button that removes itself at its deadline. It returns undefined if the deadline has passed.
 */
export function undoButton(label: string, until: string | undefined, undo: () => void) {
  const left = Date.parse(until ?? "") - Date.now();
  if (!(left > 0)) return undefined;
  const element = button({ class: "secondary small", part: "undo" }, label, undo);
  setTimeout(() => element.remove(), Math.min(left, longestTimer));
  return element;
}

/** Offers to undo a call of the thread, while that can be done. */
export function renderUndo(call: Call | undefined, { client, strings, acted }: View) {
  return (
    call &&
    undoButton(strings.undo, call.undoUntil, () => {
      acted();
      client.undo(call.id);
    })
  );
}
