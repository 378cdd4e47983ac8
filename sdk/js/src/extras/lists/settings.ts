import { button, h, iconButton } from "../../widget/dom.ts";
import { type Frame, untilGone } from "../frame.ts";
import { renderActivity, renderGrants } from "./grants.ts";
import { renderMemories } from "./memories.ts";
import { renderRoutines } from "./routines.ts";

/** Adds the header's button for what outlasts threads, with a page for each part that the app has. */
export function addSettings(frame: Frame, refreshInbox: () => void): void {
  const { strings, panel, lineup } = frame;
  const { delegation, routines, brief, memory } = lineup.features;
  const hasGrants = delegation || lineup.assistants.length > 0;
  const pages = [
    { has: hasGrants, title: strings.grants, render: renderGrants },
    { has: hasGrants, title: strings.activity, render: renderActivity },
    { has: routines || brief, title: routines ? strings.routines : strings.brief, render: renderRoutines },
    { has: memory, title: strings.memory, render: renderMemories },
  ].filter(({ has }) => has);
  if (pages.length === 0) return;

  function show(): void {
    const content = h("div");
    const links = pages.map(({ title, render }) =>
      button({}, title, ({ currentTarget }) => {
        for (const link of links) link.ariaCurrent = String(link === currentTarget);
        content.replaceChildren(render(frame, refreshInbox));
      }),
    );
    links[0]?.click();
    panel.showSheet(strings.settings, h("div", {}, h("div", { class: "tabs" }, ...links), content));
  }

  const opener = iconButton("sliders", strings.settings, show);
  panel.historyButton.before(opener);
  untilGone(frame, () => opener.remove());
}
