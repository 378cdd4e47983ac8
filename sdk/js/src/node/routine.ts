import { CheckFailed } from "./answer.ts";
import type { UserClaims } from "./claims.ts";

/** Sayso asking for a fresh token of the user whose routine is due. */
export interface TokenRequest {
  sub: string;
  org?: string;
  /** The routine's id. */
  routine: string;
}

/** Finds a user as they are now, or nobody if they have left or may not have routines. */
export type RoutineUser = (
  request: TokenRequest,
) => UserClaims | null | undefined | Promise<UserClaims | null | undefined>;

/** Looks the user up anew each time, so its answer is never stored. */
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
