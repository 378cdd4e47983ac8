// Voice mode, which the widget loads at the first press of its microphone button.
import type { View } from "../widget/view.ts";
import { createBar } from "./bar.ts";
import { Conversation } from "./conversation.ts";
import { Ears } from "./ears.ts";
import { Echo } from "./echo.ts";
import { openMicrophone, troubleOf } from "./microphone.ts";
import { playBrowserVoice, playSound } from "./player.ts";
import { findRecogniser, Recognition } from "./recognition.ts";
import type { Phrase } from "./strings.ts";

/** Who hears and speaks for an app. */
export interface Offer {
  listen: "server" | "browser" | "none";
  speak: "server" | "browser" | "none";
  maxSeconds: number;
}

export type Voice = ReturnType<typeof createVoice>;

/** Adds voice mode to a widget. The microphone is open only while `button` is pressed in. */
export function createVoice(view: View, button: HTMLElement) {
  const { client, host } = view;
  const bar = createBar(view, button, () => turnOff());
  let on: AbortController | undefined;

  function turnOff(why?: Phrase): void {
    on?.abort();
    on = undefined;
    button.ariaPressed = "false";
    bar.close(why);
  }

  async function turnOn(offer: Offer): Promise<void> {
    const Recogniser = offer.listen === "browser" ? findRecogniser() : undefined;
    if (!isSecureContext) return turnOff("insecure");
    if (offer.listen === "browser" && !Recogniser) return turnOff("noRecognition");
    on = new AbortController();
    const { signal } = on;
    button.ariaPressed = "true";
    try {
      await bar.open(offer, signal);
      const worklet = client.voice.connection.base.replace(/v1\/apps\/[^/]+$/, "voice-worklet.js");
      const microphone = await openMicrophone(worklet, signal, () => turnOff("missing"));
      const { context } = microphone;
      const recognition =
        Recogniser &&
        new Recognition(new Recogniser(), client.locale, context, () => turnOff("noRecognition"));
      const player =
        offer.speak === "browser"
          ? playBrowserVoice(client.locale, () => bar.tell("noSound"))
          : playSound(context);
      const echo = new Echo(context);
      const ears = new Ears(microphone, echo, offer.maxSeconds, recognition);
      const conversation = new Conversation({ view, bar, ears, echo, player });
      client.voice.page.listener = conversation;
      microphone.onFrame((frame) => conversation.tick(frame));
      bar.control(ears, () => conversation.interrupt());
      signal.addEventListener("abort", () => {
        client.voice.page.listener = undefined;
        recognition?.enable(false);
        conversation.hush();
      });
    } catch (thrown) {
      if (signal.aborted) return;
      const trouble = troubleOf(thrown);
      if (!trouble) console.error("Sayso: voice did not start.", thrown);
      turnOff(trouble ?? "broken");
    }
  }

  const closing = new MutationObserver(() => host.hasAttribute("open") || turnOff());
  closing.observe(host, { attributeFilter: ["open"] });
  for (const cleanUp of [client.on("reset", () => turnOff()), () => closing.disconnect(), () => turnOff()]) {
    view.signal.addEventListener("abort", cleanUp);
  }

  return {
    toggle(offer: Offer): void {
      // The widget may have gone while this chunk was loading.
      if (on || view.signal.aborted || !host.hasAttribute("open")) turnOff();
      else turnOn(offer);
    },
  };
}
