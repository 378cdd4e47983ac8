import type { GetToken } from "../core/contract.ts";
import { messageOf, SaysoError } from "../core/error.ts";
import { inTime } from "./deadline.ts";

/**
 * What a token says about its user's shared threads. It is not verified, so it only decides what is shown.
 */
export interface Identity {
  sub: string;
  sharedThreads: string[];
}

export interface Token extends Identity {
  jwt: string;
  /**
   * A key made of the token's `org` and `sub`. It is not verified, and only keeps one user's local data apart
   * from another's.
   */
  user: string;
  /** In milliseconds since 1970. */
  expiresAt: number;
}

/** A {@link GetToken} for a URL of the app that answers a GET with `{"token": "..."}`. */
export function tokenFromUrl(url: string): GetToken {
  return async () => {
    const headers = { accept: "application/json" };
    const response = await fetch(url, { cache: "no-store", credentials: "include", headers }).catch(() => {});
    if (!response) throw new SaysoError("unreachable", `${url} was not reached${originHint(url)}`);
    if (!response.ok) throw new Error(`${url} answered ${response.status}${originHint(url)}`);
    const body = await response.json().catch(() => undefined);
    if (typeof body?.token !== "string") throw new Error(`${url} must answer {"token": "..."}`);
    return body.token;
  };
}

function originHint(url: string): string {
  const page = globalThis.location;
  if (!page || new URL(url, page.href).origin === page.origin) return "";
  return (
    `. On another origin, it must send Access-Control-Allow-Origin: ${page.origin} and` +
    " Access-Control-Allow-Credentials: true, and its cookie's SameSite must allow this page"
  );
}

/** Asks the app for a token, and reads its claims. */
export async function obtainToken(getToken: GetToken): Promise<Token> {
  try {
    const jwt = await inTime(getToken(), "it");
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
    const identity = { sub: String(sub), sharedThreads: [sharedThreads].flat() };
    return { ...identity, user: JSON.stringify([org ?? "", sub]), expiresAt: exp * 1000 };
  } catch {
    throw new Error("what it gave is not a JWT");
  }
}
