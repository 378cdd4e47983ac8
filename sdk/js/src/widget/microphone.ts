import type { Offer, Voice } from "../voice/voice.ts";
import { iconButton } from "./dom.ts";
import type { View } from "./view.ts";

/** The button that turns voice on and off. It shows once the server says that this app can listen. */
export function createMicrophoneButton(view: View) {
  const { client, strings } = view;
  const element = iconButton("microphone", strings.voice, toggle, "icon-button microphone");
  let offer: Offer | undefined;
  let voice: Promise<Voice> | undefined;
  element.hidden = true;
  element.ariaPressed = "false";

  async function toggle(): Promise<void> {
    try {
      voice ??= import("../voice/voice.ts").then(({ createVoice }) => createVoice(view, element));
      if (offer) (await voice).toggle(offer);
    } catch (cause) {
      voice = undefined;
      console.error("Sayso: voice did not load.", cause);
    }
  }

  return {
    element,
    async ask(): Promise<void> {
      // Whatever fails here fails for the thread too, and is reported there.
      offer = await client.voice.connection
        .request("GET", "/voice")
        .then((response) => response.json())
        .catch(() => undefined);
      element.hidden = !offer || offer.listen === "none";
    },
  };
}
