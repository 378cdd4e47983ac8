import type { VoiceSupport } from "../voice/support.ts";
import type { Voice } from "../voice/voice.ts";
import { iconButton } from "./dom.ts";
import type { View } from "./view.ts";

/**
 * Builds the button that turns voice on and off. It is hidden until the server says that this app accepts
 * speech.
 */
export function createMicrophoneButton(view: View) {
  const { client, strings } = view;
  const element = iconButton("microphone", strings.voice, toggle, "icon-button microphone");
  let support: VoiceSupport | undefined;
  let voice: Promise<Voice> | undefined;
  element.hidden = true;
  element.ariaPressed = "false";

  async function toggle(): Promise<void> {
    try {
      voice ??= import("../voice/voice.ts").then(({ createVoice }) => createVoice(view, element));
      if (support) (await voice).toggle(support);
    } catch (cause) {
      voice = undefined;
      console.error("Sayso: voice did not load.", cause);
    }
  }

  return {
    element,
    async checkSupport(): Promise<void> {
      // A failure is not reported here, because loading the thread fails the same way and reports it.
      support = await client.voice.connection
        .request("GET", "/voice")
        .then((response) => response.json())
        .catch(() => undefined);
      element.hidden = !support || support.listen === "none";
    },
  };
}
