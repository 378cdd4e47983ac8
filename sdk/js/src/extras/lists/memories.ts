import type { Memory } from "../../client/index.ts";
import { h, icon } from "../../widget/dom.ts";
import { type ExtrasView, formatDate } from "../view.ts";
import { facts, itemButton, renderList } from "./list.ts";

/** Lists what is remembered about the user. */
export function renderMemories(view: ExtrasView): HTMLElement {
  const { client, strings } = view;
  return renderList<Memory>(view, {
    none: strings.noMemories,
    load: async () => ({ items: await client.standing.memories() }),
    render({ id, text, createdAt }, after) {
      const erase = itemButton(
        strings.delete,
        text,
        () => after(client.standing.deleteMemory(id)),
        "icon-button",
      );
      erase.replaceChildren(icon("trash"));
      const words = h(
        "div",
        { class: "lines" },
        h("p", { dir: "auto" }, text),
        facts(formatDate(view, createdAt)),
      );
      return h("li", { class: "memory" }, words, erase);
    },
  });
}
