import type { Declared } from "../actions/declared.ts";
import type { ActionSettings } from "../core/action.ts";
import { CheckFailed } from "../core/answer.ts";
import type { VerifiedCall } from "./verify.ts";

/**
 * Authorises a call and returns its handler. It goes by this program's declarations alone, whatever is
 * published or overridden in Sayso.
 */
export function authorise(action: Declared | undefined, { call, previewing }: VerifiedCall) {
  if (!action?.run) throw outOfDate(404, "unknown_action", "The backend has no such action.");
  if (!(action.permissions ?? []).every((permission) => call.user.permissions.includes(permission))) {
    const message = "The user lacks a permission that the backend requires for this action.";
    throw new CheckFailed(403, "missing_permission", message);
  }
  if (previewing) {
    if (!action.preview) throw outOfDate(404, "no_preview", "The backend has no preview for this action.");
    return { action, handler: action.preview };
  }
  // Only a locked action's confirmation is checked, because an override in the dashboard may loosen any
  // other.
  const methods = action.locked ? confirmingMethods(action) : undefined;
  if (methods && !methods.includes(call.confirmation.method)) {
    const message = "The action is locked, and the call lacks the confirmation that the backend requires.";
    throw new CheckFailed(403, "confirmation_required", message);
  }
  // A call under a delegation has no card, and so no preview.
  if (methods && action.preview && !call.preview && call.confirmation.method !== "grant") {
    throw outOfDate(403, "preview_required", "The action is locked, and its card had no preview.");
  }
  return { action, handler: action.run };
}

/** Returns the ways in which an action may be confirmed, or undefined if it needs no confirmation. */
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
