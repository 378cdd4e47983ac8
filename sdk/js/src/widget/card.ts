import type { Card } from "../client/index.ts";
import { renderCallError, renderStatus } from "./call.ts";
import { button, h, icon } from "./dom.ts";
import { strings } from "./strings.ts";

/** Draws a card: with buttons if `answer` is given, otherwise as a record. */
export function renderCard(card: Card, answer?: (approved: boolean) => void): HTMLElement {
  const fields = card.fields.flatMap(({ name, value }) => [
    h("dt", {}, name),
    h("dd", {}, h("bdi", {}, value)),
  ]);
  return h(
    "div",
    { class: answer ? "card open" : "card", role: "group", "aria-label": card.title },
    h(
      "div",
      { class: "card-head" },
      h("h3", { dir: "auto" }, card.title),
      h("span", { class: "risk", "data-risk": card.risk }, strings.risk[card.risk]),
    ),
    card.summary && card.summary !== card.title && h("p", { class: "summary", dir: "auto" }, card.summary),
    fields.length > 0 && h("dl", {}, ...fields),
    card.warning && h("p", { class: "warning" }, icon("warning"), card.warning),
    answer ? renderButtons(card, answer) : renderRecord(card),
  );
}

function renderButtons(card: Card, answer: (approved: boolean) => void): HTMLElement {
  const tap = (approved: boolean) => (event: MouseEvent) => {
    // A script's click is no tap. Nor is the second half of a double click, which may land on the next card.
    if (event.isTrusted && event.detail < 2) answer(approved);
  };
  const expiry = card.expiresAt && new Date(card.expiresAt).toLocaleTimeString([], { timeStyle: "short" });
  return h(
    "div",
    {},
    h(
      "fieldset",
      { class: "buttons", role: "none" },
      button({ class: "secondary" }, strings.decline, tap(false)),
      button({ class: "primary" }, strings.confirm, tap(true)),
    ),
    h("p", { class: "hint" }, strings.needs[card.needs], expiry && ` ${strings.expires(expiry)}`),
  );
}

function renderRecord({ status, outcome }: Card): HTMLElement {
  return h("div", { class: "record" }, renderStatus(outcome?.status ?? status), renderCallError(outcome));
}
