import { messageOf, SaysoError } from "./error.ts";

/** Gives a user token, freshly signed by the app's backend. */
export type GetToken = () => string | Promise<string>;

export interface Token {
  jwt: string;
  /** Whom the token names. Unverified: it only keeps one user's thread apart from another's. */
  user: string;
  /** In milliseconds since 1970. */
  expiresAt: number;
}

/** A {@link GetToken} for a URL of the app that answers a GET with `{"token": "..."}`. */
export function tokenFromUrl(url: string): GetToken {
  return async () => {
    const response = await fetch(url, { cache: "no-store", headers: { accept: "application/json" } });
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    const body = await response.json().catch(() => undefined);
    if (typeof body?.token !== "string") throw new Error(`${url} must answer {"token": "..."}`);
    return body.token;
  };
}

/** Asks the app for a token and reads whom it names. */
export async function obtainToken(getToken: GetToken): Promise<Token> {
  try {
    const jwt = await getToken();
    return { jwt, ...read(jwt) };
  } catch (cause) {
    throw new SaysoError("token_unavailable", `The app gave no user token: ${messageOf(cause)}.`, cause);
  }
}

function read(jwt: string): Omit<Token, "jwt"> {
  try {
    const [, payload = ""] = jwt.split(".");
    const { org, sub, exp } = JSON.parse(atob(payload.replaceAll("-", "+").replaceAll("_", "/")));
    return { user: JSON.stringify([org ?? "", sub]), expiresAt: exp * 1000 };
  } catch {
    throw new Error("what it gave is not a JWT");
  }
}
