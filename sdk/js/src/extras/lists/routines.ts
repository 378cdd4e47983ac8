import type { Routine } from "../../client/index.ts";
import { h, humanise } from "../../widget/dom.ts";
import { type ExtrasView, formatDate, formatTime, showThread } from "../view.ts";
import { itemButton, renderItem, renderList, renderWarning } from "./list.ts";

/** Lists the user's routines, under the switch of their daily brief. `changed` is told of each change. */
export function renderRoutines(view: ExtrasView, changed: () => void): HTMLElement {
  const { client, strings, lineup } = view;
  const line = (name: string, value: string | undefined) =>
    value && h("div", {}, h("dt", {}, name), h("dd", {}, value));

  function render(routine: Routine, after: (change: Promise<unknown>) => void): HTMLElement {
    const { id, instruction, paused, upcoming, lastRun } = routine;
    const thread = lastRun?.thread;
    const details = h(
      "dl",
      {},
      line(strings.nextRun, upcoming.map((time) => formatTime(view, time)).join(" · ")),
      line(strings.lastRun, lastRun && formatTime(view, lastRun.due)),
      line(strings.mayUse, routine.actions.map(humanise).join(", ")),
      line(strings.ends, formatDate(view, routine.expiresAt)),
    );
    const pause = () => after(client.standing.pauseRoutine(id, !paused));
    const erase = () => after(client.standing.deleteRoutine(id).finally(changed));
    return renderItem(
      instruction,
      paused && h("span", { class: "tag" }, strings.paused),
      [details, lastRun?.reason && renderWarning(lastRun.reason)],
      [
        itemButton(paused ? strings.resume : strings.pause, instruction, pause),
        itemButton(strings.delete, instruction, erase, "secondary small danger"),
        thread && itemButton(strings.openLastRun, instruction, () => showThread(view, thread), "link"),
      ],
    );
  }

  const load = async () => ({ items: await client.standing.routines() });
  return h(
    "div",
    {},
    lineup.features.brief && renderBriefSwitch(view, changed),
    lineup.features.routines && renderList(view, { none: strings.noRoutines, load, render }),
  );
}

function renderBriefSwitch({ client, strings }: ExtrasView, changed: () => void): HTMLElement {
  const toggle = h("input", { type: "checkbox", role: "switch", disabled: "" });
  client.standing.inbox().then((inbox) => {
    toggle.checked = !!inbox?.brief.enabled;
    toggle.disabled = false;
  });
  toggle.addEventListener("change", async () => {
    const enabled = toggle.checked;
    if (await client.standing.setBrief(enabled)) changed();
    else toggle.checked = !enabled;
  });
  const words = h("span", { class: "lines" }, h("b", {}, strings.brief), h("small", {}, strings.briefAbout));
  return h("label", { class: "switch" }, words, toggle);
}
