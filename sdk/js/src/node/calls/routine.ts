import { CheckFailed } from "../core/answer.ts";
import type { RoutineUser, TokenRequest } from "../core/user.ts";

/**
 * Looks up a routine's user. The answer is never cached, so that each run gets the user's current
 * permissions.
 */
export async function userOfRoutine(find: RoutineUser | undefined, request: TokenRequest) {
  if (!find) {
    const message = "The backend gives no tokens for routines. Its registry may need publishing again.";
    throw new CheckFailed(404, "no_routines", message);
  }
  const user = await find({ ...request });
  if (!user) throw new CheckFailed(403, "user_gone", "The user has left, or may not have routines.");
  if (String(user.sub) !== request.sub || String(user.org ?? "") !== (request.org ?? "")) {
    throw new Error("routineUser returned another sub or org than it was asked for.");
  }
  return user;
}
