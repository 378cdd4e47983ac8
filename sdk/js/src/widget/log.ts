import type { Entry, State } from "../client/index.ts";
import { renderCall } from "./call.ts";
import { renderCard } from "./card.ts";
import { h } from "./dom.ts";
import { strings } from "./strings.ts";

interface Row {
  entry: Entry;
  open: boolean;
  element: HTMLElement;
}

/** The list of entries. An update redraws only those that changed. */
export function createLog(answer: (card: string, approved: boolean) => void) {
  const element = h("div", { class: "log", role: "log", "aria-label": strings.thread });
  let rows = new Map<string, Row>();

  function render(entry: Entry, open: boolean): HTMLElement {
    switch (entry.kind) {
      case "text":
        return h("p", { class: `text ${entry.role}`, dir: "auto" }, entry.text);
      case "call":
        return renderCall(entry);
      case "card":
        return renderCard(entry, open ? (approved) => answer(entry.id, approved) : undefined);
    }
  }

  function update({ entries, openCard, busy }: State): void {
    const next = new Map<string, Row>();
    for (const entry of entries) {
      const open = entry.id === openCard;
      const row = rows.get(entry.id);
      const current = row?.entry === entry && row.open === open;
      next.set(entry.id, current ? row : { entry, open, element: render(entry, open) });
    }
    for (const [id, row] of rows) if (next.get(id) !== row) row.element.remove();
    rows = next;

    let cursor = element.firstChild;
    for (const row of rows.values()) {
      if (row.element === cursor) cursor = cursor.nextSibling;
      else element.insertBefore(row.element, cursor);
    }
    element.ariaBusy = String(busy);
    const buttons = rows.get(openCard ?? "")?.element.querySelector("fieldset");
    if (buttons) buttons.disabled = busy;
  }

  return { element, update };
}
