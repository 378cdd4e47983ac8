import type { State } from "../client/index.ts";
import { h, iconButton, isEnter } from "./dom.ts";
import { createMicrophoneButton } from "./microphone.ts";
import type { View } from "./view.ts";

/** Where the person types. Words that the server did not take come back into the box. */
export function createComposer(view: View, sending: () => void) {
  const { client, strings } = view;
  const microphone = createMicrophoneButton(view);
  const input = h("textarea", {
    rows: "1",
    dir: "auto",
    enterkeyhint: "send",
    "aria-label": strings.message,
    placeholder: strings.placeholder,
  });
  const stop = () => {
    input.focus();
    client.stop();
  };
  const sendButton = iconButton("send", strings.send, () => submit(input.value), "round primary");
  const stopButton = iconButton("stop", strings.stop, stop, "round secondary");
  const element = h(
    "div",
    { class: "composer", part: "composer" },
    input,
    microphone.element,
    stopButton,
    sendButton,
  );
  let returned: string | undefined;
  let clearings = 0;

  function set(text: string): void {
    input.value = text;
    edited();
  }

  function edited(): void {
    client.saveDraft(input.value);
    update(client.state);
  }

  async function submit(text: string): Promise<void> {
    if (text.trim() === "") return;
    if (text === input.value) set("");
    // On a phone, focus would raise the keyboard over the answer.
    if (matchMedia("(hover: hover)").matches) input.focus();
    sending();
    returned = undefined;
    const before = clearings;
    if ((await client.send(text)) || before !== clearings) return;
    returned = text;
    set(input.value ? `${text}\n${input.value}` : text);
  }

  function update({ busy }: State): void {
    sendButton.hidden = busy && input.value === "";
    stopButton.hidden = !busy;
  }

  input.addEventListener("input", edited);
  input.addEventListener("keydown", (event) => {
    if (!isEnter(event)) return;
    event.preventDefault();
    submit(input.value);
  });

  return {
    element,
    submit,
    update,
    offerVoice: microphone.ask,
    focus: () => input.focus(),
    /** Sends the words that came back, if they are still in the box. Otherwise the client knows what to try. */
    retry: () => (input.value === returned ? submit(returned) : client.retry()),
    async restoreDraft(): Promise<void> {
      const before = clearings;
      const draft = await client.draft();
      if (before === clearings) set(input.value || draft);
    },
    clear(): void {
      clearings++;
      input.value = "";
    },
  };
}
