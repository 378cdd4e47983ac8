import type { State } from "../client/index.ts";
import { h, iconButton } from "./dom.ts";
import { strings } from "./strings.ts";

/** Safari ends a composition before the keydown of the Enter that ended it, and marks that key so. */
const compositionKeyCode = 229;

/** Where the person types. Words that the server did not take come back into the box. */
export function createComposer(send: (text: string) => Promise<boolean>, stop: () => void) {
  const input = h("textarea", {
    rows: "1",
    dir: "auto",
    "aria-label": strings.message,
    placeholder: strings.placeholder,
  });
  const sendButton = iconButton("send", strings.send, () => submit(input.value), "round primary");
  const stopButton = iconButton("stop", strings.stop, stop, "round secondary");
  const element = h("div", { class: "composer" }, input, sendButton, stopButton);

  async function submit(text: string): Promise<void> {
    if (text.trim() === "") return;
    if (text === input.value) input.value = "";
    input.focus();
    if (!(await send(text))) input.value = input.value ? `${text}\n${input.value}` : text;
  }

  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    if (event.isComposing || event.keyCode === compositionKeyCode) return;
    event.preventDefault();
    submit(input.value);
  });

  function update({ busy }: State): void {
    sendButton.hidden = busy;
    stopButton.hidden = !busy;
  }

  return { element, submit, update, focus: () => input.focus() };
}
