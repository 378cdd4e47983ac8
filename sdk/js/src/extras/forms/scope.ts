import { h, humanise } from "../../widget/dom.ts";
import type { ExtrasView } from "../view.ts";
import { type Control, type Field, labelled, numberControl, parsedControl, textControl } from "./controls.ts";
import { controlFor } from "./fields.ts";
import { decimalMark, listJson, numberJson, objectJson } from "./json.ts";
import { isNumeric, type Schema } from "./schema.ts";

/** The keywords of a constraint that the form offers, and the strings that name them. */
const rules = {
  const: "ruleOnly",
  enum: "ruleOneOf",
  pattern: "rulePattern",
  maximum: "ruleAtMost",
  minimum: "ruleAtLeast",
} as const;

type Rule = keyof typeof rules;

/**
 * Draws the constraint on one argument of a delegation. Given the value that a card showed, it starts by
 * allowing only that value, or for a number, at most that value.
 */
export function renderConstraint(
  name: string,
  schema: Schema,
  shown: string | undefined,
  view: ExtrasView,
): Field {
  const { strings } = view;
  const label = schema.title ?? humanise(name);
  const options = rulesFor(schema).map((rule) => h("option", { value: rule }, strings[rules[rule]]));
  const menu = h("select", {}, h("option", { value: "" }, strings.ruleAny), ...options);
  const { element } = labelled({ element: menu, read: () => undefined }, label);
  let control: Control | undefined;

  function choose(): void {
    const rule = menu.value as Rule | "";
    control?.element.remove();
    element.querySelector(".problem")?.remove();
    control = rule ? controlOf(rule) : undefined;
    if (!rule || !control) return;
    const box = control.element;
    box.required = true;
    box.ariaLabel = `${label}: ${strings[rules[rule]]}`;
    if (shown !== undefined && rule !== "pattern") {
      const isText = box instanceof HTMLSelectElement && schema.type !== "boolean" && !isNumeric(schema);
      const local =
        isNumeric(schema) && !schema.enum ? shown.replace(".", decimalMark(view.client.locale)) : shown;
      box.value = isText ? JSON.stringify(shown) : local;
    }
    element.append(box);
  }

  function controlOf(rule: Rule): Control {
    if (rule === "const") return controlFor(schema, view);
    if (rule === "pattern")
      return textControl(h("input", { class: "json", placeholder: "^.+@example\\.com$" }));
    if (rule !== "enum") return numberControl(view);
    const box = h("textarea", { dir: "auto", placeholder: strings.oneALine });
    const parse = (line: string) =>
      isNumeric(schema) ? numberJson(line, view.client.locale) : JSON.stringify(line);
    const parseAll = (text: string) => {
      const values = text.split("\n").flatMap((line) => (line.trim() ? [parse(line.trim())] : []));
      return values.includes(undefined) ? undefined : listJson(values);
    };
    return parsedControl(box, parseAll, isNumeric(schema) ? strings.notNumber : strings.oneALine);
  }

  element.classList.add("constraint");
  menu.addEventListener("change", choose);
  if (shown !== undefined) menu.value = schema.type === "number" && !schema.enum ? "maximum" : "const";
  choose();
  return { element, read: () => objectJson([[menu.value, control?.read()]]) };
}

function rulesFor(schema: Schema): Rule[] {
  if (isNumeric(schema)) return ["const", "enum", "maximum", "minimum"];
  // The server applies the constraint to each item of a list.
  const isTextList = schema.type === "array" && schema.items?.type === "string";
  const ofText = schema.type === "string" || isTextList;
  return ofText ? ["const", "enum", "pattern"] : ["const"];
}
