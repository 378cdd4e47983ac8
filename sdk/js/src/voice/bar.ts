import { button, h, icon, iconButton } from "../widget/dom.ts";
import type { View } from "../widget/view.ts";
import { onHold } from "./hold.ts";
import { type Phrase, phrasesOf } from "./strings.ts";
import type { VoiceSupport } from "./support.ts";
import css from "./voice.css";

export type Phase = "starting" | "listening" | "hearing" | "waiting" | "thinking" | "speaking" | "muted";
export type Bar = ReturnType<typeof createBar>;

/** The range of the level meter, in decibels relative to full scale. */
const quietest = -55;
const loudest = -15;

/** The strip above the composer that shows what voice mode is doing. `toggle` is the microphone button. */
export function createBar({ client, host, strings }: View, toggle: HTMLElement, end: () => void) {
  const phrases = phrasesOf(client.locale);
  const meter = h("span", { class: "meter", "aria-hidden": "true" }, h("i"), h("i"), h("i"), h("i"), h("i"));
  // This is not a live region, because the microphone would pick up a screen reader announcing it.
  const state = h("strong", { class: "phase" });
  const caption = h("p", { class: "caption", part: "caption", dir: "auto" });
  const controls = h("div", { class: "controls" });
  const disclosure = h("p", { class: "disclosure" });
  const messageText = h("p", { role: "alert" });
  const message = h("div", { class: "message" }, icon("warning"), messageText);
  const element = h(
    "div",
    { class: "voice", part: "voice", role: "group", "aria-label": strings.voice },
    h("div", { class: "state" }, meter, state, controls),
    ...[caption, disclosure, message],
    iconButton("cross", phrases.end, end, "icon-button leave"),
  );
  let agreed = false;
  let shownLevel = 0;

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  host.shadowRoot?.adoptedStyleSheets.push(sheet);
  element.hidden = true;
  toggle.closest(".composer")?.before(element);

  function write(node: HTMLElement, text: string): void {
    if (node.textContent !== text) node.textContent = text;
  }

  function show(phase: Phase, text = "", level = 0): void {
    if (element.dataset.phase !== phase) element.dataset.phase = phase;
    write(state, phrases[phase]);
    const hasHint = phase === "listening" || phase === "waiting" || phase === "muted";
    write(caption, hasHint ? phrases[`${phase}Hint`] : text);
    const share = Math.min(1, (20 * Math.log10(level) - quietest) / (loudest - quietest));
    shownLevel = Math.max(share, shownLevel * 0.85);
    meter.style.setProperty("--_level", shownLevel.toFixed(2));
  }

  /** Shows a problem, or clears it. */
  function showProblem(phrase: Phrase | undefined): void {
    write(messageText, phrase ? phrases[phrase] : "");
  }

  /** Moves the focus to the microphone button if it is inside an element that is about to be removed. */
  function keepFocus(within: HTMLElement): void {
    if (within.matches(":focus-within")) toggle.focus();
  }

  return {
    show,
    showProblem,
    /** Shows the bar. Where audio would go to the browser's maker, it says so and waits for the person to agree. */
    async open({ listen, speak }: VoiceSupport, signal: AbortSignal): Promise<void> {
      showProblem(undefined);
      const notes = [
        listen === "browser" && phrases.browserHears,
        speak === "browser" && phrases.browserSpeaks,
      ];
      disclosure.textContent = notes.filter(Boolean).join(" ");
      element.hidden = false;
      if (listen === "browser" && !agreed) {
        element.dataset.phase = "asking";
        state.textContent = strings.voice;
        await new Promise((resolve) => {
          signal.addEventListener("abort", resolve);
          const start = button(
            { class: "primary small", "aria-description": disclosure.textContent },
            phrases.start,
            resolve,
          );
          controls.replaceChildren(start);
          start.focus();
        });
        signal.throwIfAborted();
        agreed = true;
      }
      keepFocus(controls);
      controls.replaceChildren();
      show("starting");
    },
    /** Shows the buttons that control an open microphone. */
    control(input: { muted: boolean; pushToTalk: boolean }, interrupt: () => void): void {
      const skip = iconButton("stop", phrases.skip, interrupt, "icon-button skip");
      const hold = h("button", { type: "button", class: "secondary small hold" }, phrases.hold);
      const mute = button({ class: "secondary small", "aria-pressed": "false" }, phrases.mute, () => {
        input.muted = !input.muted;
        mute.ariaPressed = String(input.muted);
      });
      skip.addEventListener("click", () => toggle.focus());
      onHold(hold, (held) => {
        input.pushToTalk = held;
      });
      controls.replaceChildren(hold, mute, skip);
    },
    /** Hides the bar, or leaves in it only the reason why voice is off. */
    close(why?: Phrase): void {
      keepFocus(element);
      controls.replaceChildren();
      disclosure.textContent = caption.textContent = "";
      element.dataset.phase = "off";
      element.hidden = !why;
      showProblem(why);
    },
  };
}
