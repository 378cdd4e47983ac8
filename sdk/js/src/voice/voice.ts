// Voice mode, which the widget loads at the first press of its microphone button.
import type { View } from "../widget/view.ts";
import { createBar } from "./bar.ts";
import { Conversation } from "./conversation.ts";
import { Echo } from "./echo.ts";
import { SpeechInput } from "./input.ts";
import { openMicrophone, problemOf } from "./microphone.ts";
import { playBrowserVoice, playSound } from "./player.ts";
import { findRecogniser, Recognition } from "./recognition.ts";
import type { Phrase } from "./strings.ts";
import type { VoiceSupport } from "./support.ts";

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

  async function turnOn(support: VoiceSupport): Promise<void> {
    const Recogniser = support.listen === "browser" ? findRecogniser() : undefined;
    if (!isSecureContext) return turnOff("insecure");
    if (support.listen === "browser" && !Recogniser) return turnOff("noRecognition");
    on = new AbortController();
    const { signal } = on;
    button.ariaPressed = "true";
    try {
      await bar.open(support, signal);
      const worklet = client.voice.connection.base.replace(/v1\/apps\/[^/]+$/, "voice-worklet.js");
      const microphone = await openMicrophone(worklet, signal, () => turnOff("missing"));
      const { context } = microphone;
      const recognition =
        Recogniser &&
        new Recognition(new Recogniser(), client.locale, context, () => turnOff("noRecognition"));
      const player =
        support.speak === "browser"
          ? playBrowserVoice(client.locale, () => bar.showProblem("noSound"))
          : playSound(context);
      const echo = new Echo(context);
      const input = new SpeechInput(microphone, echo, support.maxSeconds, recognition);
      const conversation = new Conversation({ view, bar, input, echo, player });
      client.voice.page.voice = conversation;
      microphone.onFrame((frame) => conversation.tick(frame));
      bar.control(input, () => conversation.interrupt());
      signal.addEventListener("abort", () => {
        client.voice.page.voice = undefined;
        recognition?.enable(false);
        conversation.stopSpeaking();
      });
    } catch (thrown) {
      if (signal.aborted) return;
      const problem = problemOf(thrown);
      if (!problem) console.error("Sayso: voice did not start.", thrown);
      turnOff(problem ?? "broken");
    }
  }

  const closing = new MutationObserver(() => host.hasAttribute("open") || turnOff());
  closing.observe(host, { attributeFilter: ["open"] });
  for (const cleanUp of [client.on("reset", () => turnOff()), () => closing.disconnect(), () => turnOff()]) {
    view.signal.addEventListener("abort", cleanUp);
  }

  return {
    toggle(support: VoiceSupport): void {
      // The widget may have gone while this chunk was loading.
      if (on || view.signal.aborted || !host.hasAttribute("open")) turnOff();
      else turnOn(support);
    },
  };
}
