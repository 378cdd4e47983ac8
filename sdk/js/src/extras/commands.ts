import type { OfferedAction } from "../client/index.ts";
import { h, iconButton, isEnter } from "../widget/dom.ts";
import { assistantTitle } from "../widget/thread/people.ts";
import { showCallForm, titleOf } from "./forms/call.ts";
import { renderLevelNeeded } from "./picker.ts";
import { type ExtrasView, onTeardown } from "./view.ts";

/** How many options show at once. Typing narrows the rest down. */
const maxOptions = 50;

interface Option {
  name: string;
  title: string;
  description?: string;
  badge?: HTMLElement;
  /** It is unset for an assistant that the user may not talk to. */
  pick?(): void;
}

/** Gives the composer its menu: `@` lists the assistants, and `/` the actions that the user can call. */
export function addCommands(view: ExtrasView): void {
  const { client, strings, panel, lineup, signal } = view;
  const composer = panel.element.querySelector(".composer") as HTMLElement;
  const input = composer.querySelector("textarea") as HTMLTextAreaElement;
  const menu = h("div", { class: "menu", id: "menu", role: "listbox", tabindex: "-1", hidden: "" });
  const slash = iconButton("slash", strings.runAction, () => type("/"), "icon-button slash");
  /**
   * The actions are fetched each time the menu opens, because permissions and the page's own actions can
   * change.
   */
  let actions: Promise<OfferedAction[] | undefined> | undefined;
  let options: Option[] = [];
  let active = 0;

  function type(text: string): void {
    input.value = text;
    input.focus();
    input.dispatchEvent(new Event("input"));
  }

  async function optionsFor(trigger: string | undefined): Promise<Option[]> {
    if (trigger === "@" && lineup.assistants.length > 1) {
      return lineup.assistants.map((assistant) => ({
        ...assistant,
        title: assistantTitle(assistant.name, view),
        badge: renderLevelNeeded(assistant, view),
        pick: assistant.available ? () => type(`@${assistant.name} `) : undefined,
      }));
    }
    actions = trigger === "/" && view.slashCommands ? (actions ?? client.actions()) : undefined;
    return ((await actions) ?? []).map((action) => ({
      ...action,
      title: titleOf(action),
      badge: action.risk === "high" ? h("span", { class: "tag" }, strings.high) : undefined,
      pick() {
        type("");
        showCallForm(view, action);
      },
    }));
  }

  async function update(): Promise<void> {
    const text = input.value;
    const all = await optionsFor(/^(\/.*|@\S*)$/.test(text) ? text[0] : undefined);
    if (text !== input.value) return;
    const query = text.slice(1).trim().toLowerCase();
    menu.ariaLabel = text[0] === "@" ? strings.assistants : strings.runAction;
    show(all.filter(({ name, title }) => `${name} ${title}`.toLowerCase().includes(query)));
  }

  function show(matches: Option[]): void {
    options = matches.slice(0, maxOptions);
    menu.replaceChildren(...options.map(renderOption));
    menu.hidden = options.length === 0;
    activate(0);
  }

  function renderOption({ title, description, badge, pick }: Option, index: number): HTMLElement {
    const element = h(
      "div",
      { class: "choice", id: `option-${index}`, role: "option", "aria-disabled": String(!pick) },
      h(
        "span",
        { class: "lines" },
        h("b", { dir: "auto" }, title),
        description && h("small", { dir: "auto" }, description),
      ),
      badge,
    );
    element.addEventListener("click", () => pick?.());
    return element;
  }

  function activate(index: number): void {
    active = index;
    for (const [place, option] of [...menu.children].entries()) option.ariaSelected = String(place === index);
    menu.children[index]?.scrollIntoView({ block: "nearest" });
    if (menu.hidden) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `option-${index}`);
  }

  function press(event: KeyboardEvent): void {
    if (menu.hidden || event.target !== input || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
    if (step !== undefined) activate((active + step) % options.length);
    else if (event.key === "Escape") show([]);
    else if (isEnter(event)) options[active]?.pick?.();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  input.setAttribute("aria-controls", menu.id);
  input.ariaAutoComplete = "list";
  input.addEventListener("input", update, { signal });
  input.addEventListener("blur", () => show([]), { signal });
  composer.addEventListener("keydown", press, { capture: true, signal });
  // Keep the focus in the text box, because losing it would close the menu before the click lands.
  menu.addEventListener("mousedown", (event) => event.preventDefault());
  composer.append(menu);
  if (view.slashCommands) input.after(slash);
  onTeardown(view, () => {
    for (const name of ["aria-controls", "aria-autocomplete", "aria-activedescendant"])
      input.removeAttribute(name);
    menu.remove();
    slash.remove();
  });
  if (input.matches(":focus")) update();
}
