import type { ViewOptions } from "./assistant.ts";
import cardCss from "./styles/card.css";
import composerCss from "./styles/composer.css";
import entriesCss from "./styles/entries.css";
import markdownCss from "./styles/markdown.css";
import panelCss from "./styles/panel.css";
import peopleCss from "./styles/people.css";
import themeCss from "./styles/theme.css";

const tag = "sayso-assistant";

/** Puts the widget's element in the page, as soon as the page has a place for it. */
export function createHost({ mode = "launcher", target }: ViewOptions, signal: AbortSignal) {
  if (!["launcher", "panel", "inline"].includes(mode)) {
    throw new TypeError(`Sayso: the mode is "launcher", "panel" or "inline", not "${mode}".`);
  }
  if (!customElements.get(tag)) customElements.define(tag, class extends HTMLElement {});
  const host = document.createElement(tag);
  host.setAttribute("mode", mode);

  // A constructed stylesheet needs nothing from the page's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(themeCss + panelCss + composerCss + entriesCss + markdownCss + cardCss + peopleCss);
  const shadow = host.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [sheet];

  function attach(): void {
    const place = typeof target === "string" ? document.querySelector(target) : target;
    const parent = mode === "inline" ? place : document.body;
    if (parent) parent.append(host);
    else if (document.readyState === "loading")
      document.addEventListener("DOMContentLoaded", attach, { signal });
    else console.error(`Sayso: an inline widget needs a target that is in the page, and "${target}" is not.`);
  }
  attach();
  signal.addEventListener("abort", () => host.remove());
  return { host, shadow };
}
