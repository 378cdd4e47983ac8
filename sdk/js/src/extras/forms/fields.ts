import { button, h, humanise, icon, iconButton } from "../../widget/dom.ts";
import type { ExtrasView } from "../view.ts";
import {
  type Control,
  type Field,
  jsonControl,
  labelled,
  menuControl,
  numberControl,
  textControl,
} from "./controls.ts";
import { listJson, objectJson } from "./json.ts";
import { withLimits } from "./problems.ts";
import { isNumeric, resolveSchema, type Schema } from "./schema.ts";

/** A value nested deeper than this is typed as JSON. The limit also stops a recursive schema. */
const maxDepth = 4;
/** Text that may be longer than this gets a box of several lines. */
const lineLength = 200;

/** Where in the arguments a field is. */
interface Place {
  label: string;
  /** The names that lead to it, as the server's refusals give them. Within a list it is unset. */
  path?: string[];
  depth: number;
  required: boolean;
  /** Whether the field and all its ancestors are required. Only then must it be filled in. */
  mustFill: boolean;
}

/** Draws the fields of an action's arguments. */
export function renderArguments(root: Schema, view: ExtrasView): Field {
  const { strings } = view;

  function field(given: Schema | undefined, place: Place): Field {
    const schema = resolveSchema(given, root);
    const label = schema.title ?? place.label;
    const aside = !place.required && strings.optional;
    const container = hasMembers(schema) ? members : schema.type === "array" && list;
    const inner = place.depth < maxDepth && container;
    if (!inner) {
      const control = controlFor(schema, view);
      control.element.required = place.mustFill;
      control.element.name = place.path?.join(".") ?? "";
      return labelled(withLimits(control, schema, label, view), label, schema.description, aside);
    }
    const { element, read } = inner(schema, { ...place, label });
    const about = schema.description && h("small", { dir: "auto" }, schema.description);
    const legend = h("legend", { class: "field-head" }, h("bdi", {}, label), aside && h("small", {}, aside));
    return { element: h("fieldset", {}, legend, about, element), read };
  }

  function members(schema: Schema, { path, depth, mustFill }: Place): Field {
    const fields = Object.entries(schema.properties ?? {}).map(([name, member]) => {
      const required = !!schema.required?.includes(name);
      const place = {
        label: humanise(name),
        path: path?.concat(name),
        depth: depth + 1,
        required,
        mustFill: mustFill && required,
      };
      return [name, field(member, place)] as const;
    });
    return {
      element: h("div", { class: "fields" }, ...fields.map(([, { element }]) => element)),
      read: () =>
        objectJson(fields.map(([name, { read }]) => [name, read()])) ?? (mustFill ? "{}" : undefined),
    };
  }

  function list(schema: Schema, { label, depth, mustFill }: Place): Field {
    const items = new Set<Field>();
    const adder = button({ class: "link", "aria-label": `${strings.add}: ${label}` }, icon("plus"), () =>
      add().querySelector<HTMLElement>("input, select, textarea, button")?.focus(),
    );
    adder.append(strings.add);
    const element = h("div", { class: "fields" }, adder);
    function add(): HTMLElement {
      const item = field(schema.items, { label, depth: depth + 1, required: true, mustFill: false });
      const remover = iconButton("cross", `${strings.delete}: ${label}`, () => {
        items.delete(item);
        row.remove();
        adder.focus();
      });
      const row = h("div", { class: "list-item" }, item.element, remover);
      items.add(item);
      adder.before(row);
      return row;
    }
    if (mustFill) add();
    return {
      element,
      read: () => listJson([...items].map(({ read }) => read())) ?? (mustFill ? "[]" : undefined),
    };
  }

  const top = resolveSchema(root, root);
  const allowsOtherKeys = top.additionalProperties || root.anyOf;
  if (!hasMembers(top) && allowsOtherKeys) return labelled(jsonControl(view), strings.arguments);
  return members(top, { label: "", path: [], depth: 0, required: true, mustFill: true });
}

function hasMembers({ properties = {} }: Schema): boolean {
  return Object.keys(properties).length > 0;
}

/** Builds the control for one value. What has no control of its own is typed as JSON. */
export function controlFor(schema: Schema, view: ExtrasView): Control {
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (choices) return menuControl(choices.map((value) => [value, textOf(value)]));
  if (schema.type === "boolean")
    return menuControl([
      [true, view.strings.yes],
      [false, view.strings.no],
    ]);
  const control = isNumeric(schema)
    ? numberControl(view)
    : schema.type === "string"
      ? textControl(boxFor(schema))
      : jsonControl(view);
  if (schema.default != null) control.element.setAttribute("placeholder", textOf(schema.default));
  return control;
}

function boxFor({ sensitive, format, maxLength = 0 }: Schema): HTMLInputElement | HTMLTextAreaElement {
  if (sensitive) return h("input", { type: "password", autocomplete: "off" });
  return maxLength > lineLength ? h("textarea") : h("input", { type: format === "date" ? "date" : "text" });
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
