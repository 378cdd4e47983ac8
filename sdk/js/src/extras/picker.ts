import type { ListedAssistant } from "../client/index.ts";
import { button, h, icon } from "../widget/dom.ts";
import { fill } from "../widget/fill.ts";
import { assistantTitle } from "../widget/thread/people.ts";
import { type ExtrasView, onTeardown } from "./view.ts";

/** Puts the current assistant's name in the header, as a button that lists them all. */
export function addPicker(view: ExtrasView): void {
  const { client, strings, panel, lineup } = view;
  const name = h("bdi");
  const picker = button({ class: "picker", part: "picker" }, name, () =>
    panel.showSheet(strings.assistants, h("ul", { class: "rows" }, ...lineup.assistants.map(renderChoice))),
  );
  picker.append(icon("chevron"));

  function renderChoice(assistant: ListedAssistant): HTMLElement {
    const current = assistant.name === client.state.assistant;
    const title = assistantTitle(assistant.name, view);
    const choice = button(
      { class: "choice", "aria-current": String(current), "aria-disabled": String(!assistant.available) },
      h("span", { class: "initial", "aria-hidden": "true" }, [...title][0]),
      () => {
        if (!assistant.available) return;
        client.setAssistant(assistant.name);
        panel.hideSheet();
      },
    );
    choice.append(
      h(
        "span",
        { class: "lines" },
        h("b", {}, h("bdi", {}, title), " ", h("small", { dir: "ltr" }, `@${assistant.name}`)),
        assistant.description && h("small", { dir: "auto" }, assistant.description),
      ),
      current ? icon("check") : (renderLevelNeeded(assistant, view) ?? ""),
    );
    return h("li", {}, choice);
  }

  function update(): void {
    const { assistant } = client.state;
    const title = assistant ? assistantTitle(assistant, view) : strings.title;
    if (name.textContent === title) return;
    name.textContent = title;
    picker.ariaLabel = `${strings.assistants}: ${title}`;
  }

  update();
  panel.heading.after(picker);
  onTeardown(view, client.on("change", update), () => picker.remove());
}

/** Draws the badge that names the level needed for an assistant that the user may not talk to. */
export function renderLevelNeeded({ available, levelName }: ListedAssistant, { strings }: ExtrasView) {
  return available ? undefined : h("span", { class: "tag" }, fill(strings.needsLevel, { level: levelName }));
}
