import { messageOf, SaysoError } from "./error.ts";

/** Gives a user token, freshly signed by the app's backend. */
export type GetToken = () => string | Promise<string>;

/** What a token says of its user's place in shared threads. Unverified: it only decides what is shown. */
export interface Person {
  sub: string;
  sharedThreads: string[];
}

export interface Token extends Person {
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
    const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    const json = new TextDecoder().decode(Uint8Array.from(binary, (byte) => byte.charCodeAt(0)));
    const { org, sub, exp, sharedThreads = [] } = JSON.parse(json);
    const person = { sub: String(sub), sharedThreads: [sharedThreads].flat() };
    return { ...person, user: JSON.stringify([org ?? "", sub]), expiresAt: exp * 1000 };
  } catch {
    throw new Error("what it gave is not a JWT");
  }
}
