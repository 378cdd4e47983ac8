import type { Card } from "../../client/index.ts";
import { button, h, icon } from "../dom.ts";
import { fill, type Strings } from "../strings.ts";
import type { Row, View } from "../view.ts";
import { renderByApp } from "./call.ts";
import { renderResult } from "./result.ts";
import { renderCallError, renderStatus } from "./status.ts";

/** How long the button must have been on show before it works, so that a press meant for something else misses it. */
const armingDelay = 500;

/** Draws the card that waits for the person. */
export function renderOpenCard(card: Card, { client, strings, acted }: View): Row {
  const tap = (approved: boolean) => (event: MouseEvent) => {
    // A script's click is no tap. Nor is the second half of a double click, which may land on the next card.
    if (!event.isTrusted || event.detail > 1) return;
    acted();
    client.answer(card.id, approved);
  };
  const decline = button({ class: "secondary", part: "decline" }, strings.decline, tap(false));
  const confirm = button(
    { class: "primary", part: "confirm" },
    card.confirmLabel || strings.confirm,
    tap(true),
  );
  const disarm = armWhileShown(confirm);

  const expiresAt = card.expiresAt ? new Date(card.expiresAt) : undefined;
  const time = expiresAt?.toLocaleTimeString(client.locale, { timeStyle: "short" });
  // Only the server closes a card. If its clock is behind ours, the tap or the next sync finds out.
  const left = expiresAt ? expiresAt.getTime() - Date.now() : 0;
  const expiry = left > 0 ? setTimeout(() => client.sync(), left + 1000) : undefined;

  const element = h(
    "div",
    { class: "card open", part: "card", role: "group", "aria-label": card.title, "data-risk": card.risk },
    h(
      "div",
      { class: "card-head" },
      icon("shield"),
      h("h3", {}, h("bdi", {}, card.title)),
      card.queue && h("span", { class: "queue" }, fill(strings.queue, card.queue)),
      h("span", { class: "risk" }, strings[card.risk]),
    ),
    renderSummary(card),
    ...renderFields(card),
    card.warning && h("p", { class: "warning" }, icon("warning"), h("bdi", {}, card.warning)),
    h("fieldset", { class: "buttons", role: "none" }, decline, confirm),
    h("p", { class: "hint" }, needs(card, strings), time && ` ${fill(strings.expires, { time })}`),
  );
  return {
    element,
    remove() {
      disarm();
      clearTimeout(expiry);
    },
  };
}

/** Draws any other card, as a record of what came of it. */
export function renderRecord(card: Card, view: View): Row {
  const { client, strings } = view;
  const own = renderByApp(card.outcome, view);
  const askAgain = () => {
    view.acted();
    client.askAgain(card.id);
  };
  const details = h(
    "details",
    {},
    h(
      "summary",
      {},
      h("span", { class: "summary" }, h("bdi", {}, card.summary || card.title)),
      renderStatus(card.outcome?.status ?? card.status, strings),
      icon("chevron"),
    ),
    ...renderFields(card),
    !own && renderResult(card.outcome?.result, strings),
  );
  const element = h(
    "div",
    { class: "card record", part: "record", role: "group", "aria-label": card.title },
    details,
    renderCallError(card.outcome),
    own?.element,
    card.repeatable && button({ class: "secondary small" }, strings.askAgain, askAgain),
  );
  return { element, remove: own?.remove };
}

/** A card as a screen reader should hear it. */
export function describeCard(card: Card, strings: Strings): string {
  const parts = [
    strings.cardWaits,
    card.queue && fill(strings.queue, card.queue),
    card.summary || card.title,
    strings[card.risk],
    ...card.fields.map(({ name, value }) => `${name}: ${value}`),
    card.warning,
    needs(card, strings),
  ];
  return parts.flatMap((part) => (part ? part.replace(/[^.。]$/, "$&.") : [])).join(" ");
}

function needs(card: Card, strings: Strings): string {
  return card.needs === "tap" ? strings.needsTap : strings.needsConfirm;
}

function renderSummary({ summary, title }: Card): HTMLElement | undefined {
  return summary && summary !== title ? h("p", { class: "summary", dir: "auto" }, summary) : undefined;
}

/** The preview is kept apart from the arguments, so that no argument can pass for the backend's word. */
function renderFields({ fields }: Card): (HTMLElement | false)[] {
  return [true, false].map((ofPreview) => {
    const lines = fields
      .filter(({ preview = false }) => preview === ofPreview)
      .map(({ name, value }) =>
        h("div", {}, h("dt", {}, h("bdi", {}, name)), h("dd", {}, h("bdi", {}, value))),
      );
    return lines.length > 0 && h("dl", { class: ofPreview ? "preview" : "arguments" }, ...lines);
  });
}

/** Disables a button until it has been on show for a while, and again whenever it is hidden. */
function armWhileShown(target: HTMLButtonElement): () => void {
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
