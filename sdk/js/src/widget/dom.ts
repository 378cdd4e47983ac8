type Child = Node | string | false | undefined;

/** Builds an element. Strings become text nodes: nothing in the widget is ever parsed as HTML. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** Builds a button that submits no form. */
export function button(
  attributes: Record<string, string>,
  content: Child,
  onClick: (event: MouseEvent) => void,
): HTMLButtonElement {
  const element = h("button", { type: "button", ...attributes }, content);
  element.addEventListener("click", onClick);
  return element;
}

/** Builds a button that shows only an icon. */
export function iconButton(name: IconName, label: string, onClick: () => void, className = "icon-button") {
  return button({ class: className, "aria-label": label, title: label }, icon(name), onClick);
}

const paths = {
  chat: "M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4zM8.5 10.5l2.5 2.5 4.5-5",
  check: "M5 12.5l4.5 4.5L19 7",
  cross: "M6 6l12 12M18 6L6 18",
  dash: "M6 12h12",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5M6 11l6-6 6 6",
  spinner: "M12 4a8 8 0 1 1-8 8",
  stop: "M8 8h8v8H8z",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.01",
};

export type IconName = keyof typeof paths;

/** Builds a decorative line icon. */
export function icon(name: IconName): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", paths[name]);
  return svg;
}
