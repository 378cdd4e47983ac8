import { button, h, icon } from "../../widget/dom.ts";
import type { ExtrasView } from "../view.ts";

type Child = Parameters<typeof h>[2];

/** Where a list's items come from, and how each is drawn. */
export interface Source<Item> {
  /** What an empty list says. */
  none: string;
  /** Loads one page. `items` is undefined if that failed. */
  load(cursor?: string): Promise<{ items: Item[] | undefined; next?: string }>;
  /** Draws an item. Pass a pending change to `after`, which then reloads the list. */
  render(item: Item, after: (change: Promise<unknown>) => void): HTMLElement;
}

/** Draws a list that the server holds, a page at a time. */
export function renderList<Item>({ strings }: ExtrasView, source: Source<Item>): HTMLElement {
  const list = h("ul", { class: "items" });
  const none = h("p", { class: "none", hidden: "" }, source.none);
  const more = button({ class: "link earlier", hidden: "" }, strings.earlier, () => load(items.length + 1));
  const element = h("div", { tabindex: "-1" }, list, none, more);
  let items: Item[] = [];
  let latestRequest = 0;

  /**
   * Reloads pages from the start until there are `wanted` items, because one change can affect many items.
   */
  async function load(wanted: number): Promise<void> {
    const request = ++latestRequest;
    const fresh: Item[] = [];
    let page: Awaited<ReturnType<typeof source.load>> | undefined;
    do {
      page = await source.load(page?.next);
      fresh.push(...(page.items ?? []));
    } while (page.next && fresh.length < wanted);
    if (request !== latestRequest) return;
    more.hidden = !!page.items && !page.next;
    more.textContent = page.items ? strings.earlier : strings.retry;
    if (!page.items) return;
    items = fresh;
    // The pressed button is about to be removed, which would move the focus out of the panel.
    if (element.matches(":focus-within")) element.focus({ preventScroll: true });
    list.replaceChildren(...items.map((item) => source.render(item, after)));
    none.hidden = items.length > 0;
  }

  async function after(change: Promise<unknown>): Promise<void> {
    // A change that fails often does so because the list is out of date.
    await change;
    load(items.length);
  }

  load(0);
  return element;
}

/** Draws an item: its title and what stands beside it, lines of detail, and its buttons. */
export function renderItem(title: string, aside: Child, details: Child[], buttons: Child[]): HTMLElement {
  return h(
    "li",
    {},
    h("div", { class: "item-head" }, h("h3", { dir: "auto" }, title), aside),
    ...details,
    h("div", { class: "item-buttons" }, ...buttons),
  );
}

/** Builds a button whose name also says which item it is for. */
export function itemButton(label: string, title: string, press: () => void, className = "secondary small") {
  // The second click of a double click is ignored, because the next item may have moved under the pointer.
  return button(
    { class: className, "aria-label": `${label}: ${title}` },
    label,
    ({ detail }) => detail > 1 || press(),
  );
}

/** Draws something about an item that the person should not miss. */
export function renderWarning(...words: Child[]): HTMLElement {
  return h("p", { class: "item-warning" }, icon("warning"), h("span", { dir: "auto" }, ...words));
}

/** Joins short facts into one line. */
export function facts(...parts: (string | false | undefined)[]): HTMLElement {
  return h("p", { class: "facts" }, parts.filter(Boolean).join(" · "));
}
