import type { Extras } from "../extras/extras.ts";
import type { Panel } from "./panel.ts";

/**
 * Asks what the app has turned on, once the panel is open, and loads the chunk for that if there is any.
 * An app that had routines or a brief last time is asked at once, since they put a badge on the launcher.
 */
export function offerExtras(panel: Panel, launcher: HTMLElement, commands: boolean | undefined): void {
  const { view } = panel;
  const { client, host, signal } = view;
  let extras: Promise<Extras | undefined> | undefined;
  let user = new AbortController();

  async function load(gone: AbortSignal): Promise<Extras | undefined> {
    const lineup = await client.assistants();
    if (gone.aborted) return undefined;
    if (!lineup) throw new Error("The app's assistants could not be listed.");
    const { assistants, features } = lineup;
    const slash = commands ?? assistants.length > 0;
    view.lineup = lineup;
    client.standing.expectsNews = features.routines || features.brief;
    if (!slash && assistants.length === 0 && !Object.values(features).includes(true)) return undefined;
    panel.redrawLabels();
    const { addExtras } = await import("../extras/extras.ts");
    return gone.aborted ? undefined : addExtras({ ...view, lineup, panel, launcher, slash, signal: gone });
  }

  function ask(): Promise<Extras | undefined> {
    extras ??= load(user.signal).catch(() => {
      // The thread works without them, and its next success tries again.
      const stop = client.on("reply", () => {
        stop();
        extras = undefined;
      });
      return undefined;
    });
    return extras;
  }

  view.delegate = async (card) => (await ask())?.delegate(card);
  const removers = [
    client.on("change", () => client.state.threadId && host.hasAttribute("open") && ask()),
    client.on("reply", () => delete view.lineup?.paused),
    client.on("reset", () => {
      user.abort();
      user = new AbortController();
      extras = view.lineup = undefined;
    }),
    () => user.abort(),
  ];
  for (const remove of removers) signal.addEventListener("abort", remove);
  if (client.standing.expectsNews || (client.state.threadId && host.hasAttribute("open"))) ask();
}
