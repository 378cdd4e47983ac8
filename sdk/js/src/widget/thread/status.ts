import type { Call, Card } from "../../client/index.ts";
import { h, type IconName, icon } from "../dom.ts";
import type { Strings } from "../strings.ts";

type Status = Call["status"] | Card["status"] | "undone";

const icons: Partial<Record<Status, IconName>> = {
  approved: "check",
  running: "spinner",
  succeeded: "check",
  failed: "cross",
  unknown: "warning",
  undone: "undo",
};

/** Draws the status of a call or a card, with text and an icon, so that colour is never the only signal. */
export function renderStatus(status: Status, strings: Strings): HTMLElement {
  return h(
    "span",
    { class: "status", "data-status": status },
    icon(icons[status] ?? "dash"),
    strings[status === "answered" ? "succeeded" : status],
  );
}

/** Says why a call did not succeed. */
export function renderCallError(call: Call | undefined): HTMLElement | undefined {
  return call?.error && h("p", { class: "call-error", dir: "auto" }, call.error.message);
}
