import type { Card, OfferedAction } from "../../client/index.ts";
import { h, humanise } from "../../widget/dom.ts";
import type { ExtrasView } from "../view.ts";
import { showForm, titleOf } from "./call.ts";
import { type Field, labelled, menuControl, numberControl, parsedControl } from "./controls.ts";
import { objectJson } from "./json.ts";
import { isNumeric, resolveSchema, type Schema } from "./schema.ts";
import { renderConstraint } from "./scope.ts";

/** Shows the form that proposes a delegation. It grants nothing: the server's card comes next. */
export async function showDelegationForm(view: ExtrasView, card?: Card): Promise<void> {
  const { client, strings } = view;
  const actions = (await client.actions())?.filter(({ delegable }) => delegable);
  if (!actions || view.signal.aborted) return;
  if (actions.length === 0) {
    view.panel.showSheet(strings.newDelegation, h("p", { class: "none" }, strings.noDelegable));
    return;
  }

  const menu = h(
    "select",
    {},
    ...actions.map((action) => h("option", { value: action.name }, titleOf(action))),
  );
  const chosen = labelled(parsedControl(menu, JSON.stringify), strings.action);
  const counts = {
    perDay: count(strings.perDay, 1000, "5"),
    days: count(strings.days, 90, "30"),
    limit: count(strings.limit, 100_000, ""),
  };
  const holder = h("div");
  let terms: Terms | undefined;
  function choose(): void {
    const action = actions?.[menu.selectedIndex];
    terms = action && renderTerms(action, card?.action === action.name ? card : undefined, view);
    holder.replaceChildren(terms?.element ?? "");
  }
  menu.selectedIndex = Math.max(
    0,
    actions.findIndex(({ name }) => name === card?.action),
  );
  menu.addEventListener("change", choose);
  choose();

  const limits = h("div", { class: "counts" }, ...Object.values(counts).map(({ element }) => element));
  const element = h("div", { class: "fields" }, chosen.element, holder, limits);
  const read = () =>
    objectJson(
      Object.entries({ action: chosen, ...counts, ...terms?.fields }).map(([name, field]) => [
        name,
        field.read(),
      ]),
    );
  showForm(view, {
    title: strings.newDelegation,
    about: strings.delegationAbout,
    action: "sayso_delegate",
    label: strings.review,
    fields: { element, read },
  });
}

function count(label: string, most: number, value: string): Field {
  const box = h("input", { type: "number", min: "1", max: String(most), value, placeholder: "–" });
  return labelled(
    parsedControl(box, (text) => String(Number(text))),
    label,
  );
}

/** The part of the form that depends on the action. */
interface Terms {
  element: HTMLElement;
  fields: Record<"scope" | "total", Pick<Field, "read">>;
}

function renderTerms(action: OfferedAction, card: Card | undefined, view: ExtrasView): Terms {
  const root: Schema = action.parameters;
  const schemas = Object.entries(root.properties ?? {}).map(
    ([name, schema]) => [name, resolveSchema(schema, root)] as const,
  );
  // Sensitive arguments get no constraint, because the grant would store the secret for as long as it lasts.
  const constraints = schemas
    .filter(([, { sensitive }]) => !sensitive)
    .map(([name, schema]) => {
      const shown = card?.fields.find((field) => field.name === name && !field.preview)?.value;
      return [name, renderConstraint(name, schema, shown, view)] as const;
    });
  const total = renderTotal(
    schemas.filter(([, schema]) => isNumeric(schema)).map(([name]) => name),
    view,
  );
  return {
    element: h("div", { class: "fields" }, ...constraints.map(([, { element }]) => element), total?.element),
    fields: {
      scope: { read: () => objectJson(constraints.map(([name, { read }]) => [name, read()])) },
      total: { read: () => total?.read() },
    },
  };
}

/** Draws the field that limits the sum of one numeric argument over all uses. */
function renderTotal(names: string[], view: ExtrasView): Field | undefined {
  if (names.length === 0) return undefined;
  const { strings } = view;
  const argument = menuControl(names.map((name) => [name, humanise(name)]));
  const max = numberControl(view);
  const { element } = labelled(argument, strings.total, undefined, strings.optional);
  element.classList.add("constraint");
  max.element.required = true;
  max.element.ariaLabel = `${strings.total}: ${strings.ruleAtMost}`;
  max.element.setAttribute("placeholder", strings.ruleAtMost);
  argument.element.addEventListener("change", () =>
    argument.element.value ? element.append(max.element) : max.element.remove(),
  );
  return {
    element,
    read: () =>
      argument.read() &&
      objectJson([
        ["argument", argument.read()],
        ["max", max.read()],
      ]),
  };
}
