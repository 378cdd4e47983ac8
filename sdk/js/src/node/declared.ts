import type { ActionSettings, Declaration } from "./action.ts";
import { CheckFailed } from "./answer.ts";
import { jsonSchemaOf } from "./arguments.ts";
import { levelRule, readLevel } from "./assistant.ts";
import { isStringList, type JsonObject } from "./json.ts";
import type { VerifiedCall } from "./verify.ts";

/** A declaration that has been checked, with the JSON Schema of its parameters. */
export type Declared = Declaration & { jsonSchema: JsonObject };

type Rule = [expected: string, holds: (value: unknown) => boolean];

const ofType = (type: string): Rule => [`a ${type}`, (value) => typeof value === type];
const text = ofType("string");
const flag = ofType("boolean");
const checkedElsewhere: Rule = ["", () => true];

// The handler decides by these settings whether or not they are ever published, and plain JavaScript
// has no compiler to catch a misspelt `permissions`.
const rules: Record<keyof Declaration, Rule> = {
  name: [
    '1 to 128 ASCII letters, digits, "_", "-" and ".", not starting with sayso_',
    (value) => typeof value === "string" && /^(?!sayso_)[\w.-]{1,128}$/.test(value),
  ],
  title: text,
  description: text,
  summary: text,
  confirmLabel: text,
  permissions: ["an array of strings", isStringList],
  risk: ['"low", "medium" or "high"', (value) => ["low", "medium", "high"].includes(value as string)],
  requireConfirmation: flag,
  requireUiConfirmation: flag,
  idempotent: flag,
  locked: flag,
  level: [levelRule, (value) => readLevel(value) !== undefined],
  delegable: flag,
  brief: flag,
  preview: ofType("function"),
  run: ofType("function"),
  kind: checkedElsewhere,
  parameters: checkedElsewhere,
  jsonSchema: checkedElsewhere,
};

/** Checks the declarations, and throws all that is wrong with them. */
export function declare(declarations: readonly Declaration[]): Map<string, Declared> {
  const declared = new Map<string, Declared>();
  const problems: string[] = [];
  for (const action of declarations) {
    const faults = faultsOf(action);
    if (declared.has(action.name)) faults.push("its name is taken: rename one");
    try {
      declared.set(action.name, { ...action, jsonSchema: jsonSchemaOf(action) });
    } catch (error) {
      faults.push((error as Error).message);
    }
    problems.push(...faults.map((fault) => `Sayso: action ${JSON.stringify(action.name)}: ${fault}.`));
  }
  if (problems.length > 0) throw new Error(problems.join("\n"));
  return declared;
}

function faultsOf(action: Declaration): string[] {
  const faults: string[] = [];
  for (const [key, value] of Object.entries({ ...action, name: action.name ?? "" })) {
    if (!Object.hasOwn(rules, key)) {
      faults.push(`${key} is an unknown key: use one of ${Object.keys(rules).join(", ")}`);
      continue;
    }
    const [expected, holds] = rules[key as keyof Declaration];
    // An undefined `permissions` is more likely a broken constant than a wish to open the action.
    const leftOut = value === undefined && key !== "permissions";
    if (!leftOut && !holds(value)) faults.push(`${key} must be ${expected}`);
  }
  if (action.kind === "client" ? action.run || action.preview : action.kind !== "backend" || !action.run) {
    faults.push("use backendAction with a run, or clientAction with neither run nor preview");
  }
  return faults;
}

/** The action as a manifest lists it. */
export function published({ jsonSchema, preview, run: _run, ...settings }: Declared): JsonObject {
  return { ...settings, parameters: jsonSchema, ...(preview && { preview: true }) };
}

/** Decides by this program's declarations, whatever is published or overridden in Sayso. */
export function admit(action: Declared | undefined, { call, previewing }: VerifiedCall) {
  if (!action?.run) throw outOfDate(404, "unknown_action", "The backend has no such action.");
  if (!(action.permissions ?? []).every((permission) => call.user.permissions.includes(permission))) {
    const message = "The user lacks a permission that the backend requires for this action.";
    throw new CheckFailed(403, "missing_permission", message);
  }
  if (previewing) {
    if (!action.preview) throw outOfDate(404, "no_preview", "The backend has no preview for this action.");
    return { action, handler: action.preview };
  }
  // An override may rightly have loosened any action that is not locked.
  const methods = action.locked ? confirmingMethods(action) : undefined;
  if (methods && !methods.includes(call.confirmation.method)) {
    const message = "The action is locked, and the call lacks the confirmation that the backend requires.";
    throw new CheckFailed(403, "confirmation_required", message);
  }
  // A delegated call had no card.
  if (methods && action.preview && !call.preview && call.confirmation.method !== "grant") {
    throw outOfDate(403, "preview_required", "The action is locked, and its card had no preview.");
  }
  return { action, handler: action.run };
}

/** The ways in which an action may be confirmed, or undefined if it runs unasked. */
function confirmingMethods({
  risk = "high",
  requireUiConfirmation,
  requireConfirmation,
  delegable,
}: ActionSettings) {
  if (risk === "high" || requireUiConfirmation) return ["tap"];
  if (delegable) return ["tap", "typed", "spoken", "grant"];
  return requireConfirmation ? ["tap", "typed", "spoken"] : undefined;
}

const outOfDate = (status: number, code: string, message: string) =>
  new CheckFailed(status, code, `${message} Its registry may need publishing again.`);
