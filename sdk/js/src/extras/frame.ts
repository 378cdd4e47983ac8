import type { Lineup } from "../client/index.ts";
import type { Panel } from "../widget/panel.ts";
import type { View } from "../widget/view.ts";

/** What every part of the extras shares. Its signal also aborts when the user changes. */
export interface Frame extends View {
  lineup: Lineup;
  panel: Panel;
  launcher: HTMLElement;
  /** Whether `/` offers direct calls. */
  slash: boolean;
}

/** Has something undone when the extras go. */
export function untilGone({ signal }: Frame, ...removers: (() => void)[]): void {
  for (const remove of removers) signal.addEventListener("abort", () => remove());
}

/** Leaves any sheet for a thread. */
export function showThread({ client, panel }: Frame, thread: string): void {
  if (thread === client.state.threadId) client.sync();
  else client.openThread(thread);
  panel.hideSheet();
}

/** Words a moment in the person's language: its time, with the date unless that is today. */
export function when({ client }: Frame, moment: string): string {
  const date = new Date(moment);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(client.locale, { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}

/** Words a moment's date alone. */
export function day({ client }: Frame, moment: string): string {
  return new Date(moment).toLocaleDateString(client.locale, { dateStyle: "medium" });
}
