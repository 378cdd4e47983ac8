import type { Card } from "../../client/index.ts";
import { h, icon } from "../dom.ts";
import { fill } from "../fill.ts";
import type { Row, View } from "../view.ts";
import { answerButton, syncAtExpiry } from "./guard.ts";
import { mayAnswer, nameOf, otherSpeaker, renderAnswerer } from "./people.ts";
import { renderHidden } from "./status.ts";

/**
 * Draws a question. The model wrote its text, so it is styled like a reply and never like a confirmation
 * card.
 */
export function renderQuestion(card: Card, open: boolean, view: View): Row {
  const { client, strings } = view;
  const other = otherSpeaker(card.speaker, view);
  const element = h(
    "div",
    { class: "question", part: "question", role: "group", "aria-label": card.title },
    renderHidden(card.hidden, strings) ?? h("p", { dir: "auto" }, card.summary),
  );
  if (card.hidden) return { element };
  if (!open) {
    const answer = card.choice ? [icon("check"), h("bdi", {}, card.choice)] : [strings.unanswered];
    element.append(h("p", { class: "chosen" }, ...answer), renderAnswerer(card, view) ?? "");
    return { element };
  }
  const choices = (card.choices ?? []).map((choice) => {
    const option = answerButton(view, { part: "choice", dir: "auto" }, choice, () =>
      client.choose(card.id, choice),
    );
    option.disabled = !mayAnswer(card, view);
    return option;
  });
  element.append(h("fieldset", { role: "none" }, ...choices));
  if (other) element.append(h("p", { class: "chosen" }, fill(strings.waitsFor, { name: nameOf(other) })));
  return { element, remove: syncAtExpiry(view, card.expiresAt) };
}
