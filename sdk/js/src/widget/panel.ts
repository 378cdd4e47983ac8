import type { Client } from "../client/index.ts";
import { createComposer } from "./composer.ts";
import { button, h, icon, iconButton } from "./dom.ts";
import { createLog } from "./log.ts";
import { explain, strings } from "./strings.ts";

/** How near the end, in pixels, the person must be for new entries to keep the thread scrolled there. */
const followDistance = 48;

/** The conversation's window. It shows the client's state, at most once a frame. */
export function createPanel(client: Client, close: () => void) {
  let following = true;
  let drawPending = false;

  const log = createLog((card, approved) => {
    client.answer(card, approved);
    following = true;
    // The pressed button is about to go, and focus would fall out of the panel with it.
    scroller.focus();
  });
  const composer = createComposer(
    (text) => {
      following = true;
      return client.send(text);
    },
    () => client.stop(),
  );
  const notice = h("p", { class: "notice", dir: "auto" });
  const suggestions = h("div", { class: "suggestions" });
  const welcome = h("div", { class: "welcome" }, h("h3", {}, strings.greeting), h("p", {}, strings.promise));
  const working = h(
    "div",
    { class: "working", role: "img", "aria-label": strings.working },
    h("i"),
    h("i"),
    h("i"),
  );
  const scroller = h("div", { class: "scroller", tabindex: "0" }, welcome, log.element, working);
  const errorText = h("span", { role: "alert" });
  const refresh = button({ class: "link" }, strings.refresh, () => client.sync());
  const errorBar = h("div", { class: "error" }, icon("warning"), errorText, refresh);
  const header = h(
    "header",
    {},
    h("span", { class: "mark" }, icon("chat")),
    h("h2", {}, strings.title),
    iconButton("plus", strings.newThread, () => {
      client.newThread();
      composer.focus();
    }),
    iconButton("cross", strings.close, close),
  );
  const element = h(
    "section",
    { class: "panel", "aria-label": strings.title },
    header,
    notice,
    scroller,
    errorBar,
    suggestions,
    composer.element,
  );

  function draw(): void {
    drawPending = false;
    const { state } = client;
    const last = state.entries.at(-1);
    const empty = !last && !state.busy;
    following ||= scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < followDistance;
    log.update(state);
    composer.update(state);
    element.classList.toggle("empty", empty);
    welcome.hidden = !empty;
    suggestions.hidden = state.openCard !== undefined;
    suggestions.inert = state.busy;
    working.hidden = !state.busy || (last?.kind === "text" && last.role === "assistant");
    errorBar.hidden = !state.error;
    errorText.textContent = state.error ? explain(state.error) : "";
    if (following) scroller.scrollTop = scroller.scrollHeight;
    following = false;
  }

  function redraw(): void {
    if (!drawPending) requestAnimationFrame(draw);
    drawPending = true;
  }

  element.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing) close();
    // Outside the shadow root a key seems aimed at no text box, and would set off the page's shortcuts.
    event.stopPropagation();
  });
  client.on("change", redraw);
  draw();

  return {
    element,
    focus: composer.focus,
    /** Scrolls to the newest entry. */
    reveal(): void {
      following = true;
      redraw();
    },
    setNotice(text: string): void {
      notice.textContent = text;
    },
    setSuggestions(prompts: readonly string[]): void {
      suggestions.replaceChildren(...prompts.map((text) => button({}, text, () => composer.submit(text))));
    },
  };
}
