import type { View } from "../widget/view.ts";

/** Who hears and speaks for an app. */
export interface Offer {
  listen: "server" | "browser" | "none";
  speak: "server" | "browser" | "none";
  maxSeconds: number;
}

export type Voice = { toggle(offer: Offer): void };

export function createVoice(_view: View, _button: HTMLElement): Voice {
  throw new Error("Voice mode is not built yet.");
}
