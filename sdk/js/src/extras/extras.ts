// The part of the widget that only an app with assistants, delegation, routines or memory loads.
import type { Card } from "../client/index.ts";
import { addCommands } from "./commands.ts";
import { showDelegationForm } from "./forms/delegation.ts";
import formsCss from "./forms/forms.css";
import frameCss from "./frame.css";
import { type Frame, untilGone } from "./frame.ts";
import { addInbox } from "./inbox.ts";
import listsCss from "./lists/lists.css";
import { addSettings } from "./lists/settings.ts";
import { addPicker } from "./picker.ts";

/** What the rest of the widget asks of the extras. */
export interface Extras {
  /** Shows the delegation form, filled in from a card's call. */
  delegate(card: Card): void;
}

/** Adds to a panel whatever its app has turned on. */
export function addExtras(frame: Frame): Extras {
  const { assistants, features } = frame.lineup;
  const shadow = frame.host.shadowRoot as ShadowRoot;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(frameCss + listsCss + formsCss);
  shadow.adoptedStyleSheets.push(sheet);
  untilGone(frame, () => {
    shadow.adoptedStyleSheets = shadow.adoptedStyleSheets.filter((other) => other !== sheet);
  });

  if (assistants.length > 1) addPicker(frame);
  if (assistants.length > 1 || frame.slash) addCommands(frame);
  addSettings(frame, features.routines || features.brief ? addInbox(frame) : () => {});
  return { delegate: (card) => showDelegationForm(frame, card) };
}
