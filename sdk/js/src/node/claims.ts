import { CheckFailed } from "./answer.ts";
import { type Level, levelRule, readLevel } from "./assistant.ts";
import { type Config, isAsymmetric } from "./config.ts";
import { isStringList, type JsonObject } from "./json.ts";
import { claimAt, type Layout } from "./layout.ts";

const skewSeconds = 30;
const maxLifetimeSeconds = 25 * 3600;
const maxIdBytes = 255;

/** What a token says of a user. */
export interface UserClaims {
  /** The user's id in the app. */
  sub: string;
  /** The user's organisation. The same `sub` in another `org` is another user. */
  org?: string;
  /** What the assistant calls the user. */
  name?: string;
  /** All that the user may do. */
  permissions?: readonly string[];
  /** JSON: facts for the model that the app vouches for. */
  context?: unknown;
  /** Counts only for an app that declares assistants. */
  level?: Level;
  /** Matched by the app's speakers. */
  roles?: readonly string[];
  /** The threads that the user shares with others of their `org`. */
  sharedThreads?: readonly string[];
  /** When the token stops working. */
  expiresAt?: Date;
}

/** Whoever a verified token names. */
export interface User extends UserClaims {
  permissions: readonly string[];
  level?: number;
  expiresAt: Date;
}

export const badToken = (kind: string, message: string) => new CheckFailed(401, `token_${kind}`, message);

/** Returns the user whom a token's claims name at some moment. */
export function checkClaims(claims: JsonObject | undefined, config: Config, layout: Layout, at: Date): User {
  const { exp, nbf, iss } = claims ?? {};
  if (!claims || typeof exp !== "number" || typeof (nbf ?? 0) !== "number") {
    throw badToken("claims", "The token needs an exp, and that and any nbf must be seconds since 1970.");
  }
  const now = at.getTime() / 1000;
  if (exp + skewSeconds <= now) throw badToken("expired", "The token has expired. Get a new one.");
  if (exp - skewSeconds > now + maxLifetimeSeconds) {
    throw badToken("too_long_lived", "The token's exp is over 25 hours ahead. Write it in seconds.");
  }
  if (Number(nbf ?? 0) - skewSeconds > now) {
    throw badToken("not_yet_valid", "The token's nbf is in the future. Check the clock that signs it.");
  }
  if (config.issuer && iss !== config.issuer) {
    throw badToken("issuer", `The token's iss must be exactly "${config.issuer}". Mind a trailing slash.`);
  }
  const wrongKind = layout.wrongKind?.(claims);
  if (wrongKind) throw badToken("claims", wrongKind);
  checkAudience(claims, config, layout);
  const user = readUser({
    sub: claims.sub,
    org: claimAt(claims, layout.org),
    name: claimAt(claims, layout.name),
    permissions: claimAt(claims, layout.permissions),
    context: claims.context,
  });
  const more = layout.morePermissions?.(claims, config.audience ?? "") ?? [];
  const permissions = [...user.permissions, ...more];
  return { ...user, ...readStanding(claims), permissions, expiresAt: new Date(exp * 1000) };
}

type Standing = Partial<Record<"level" | "roles" | "sharedThreads", unknown>>;

/** Other systems have claims of these names too. One that is not in our form gives nothing. */
function readStanding({ level, roles, sharedThreads }: Standing) {
  const list = (value: unknown) =>
    typeof value === "string" ? [value] : isStringList(value) ? value : undefined;
  return { level: readLevel(level), roles: list(roles), sharedThreads: list(sharedThreads) };
}

/** Returns the claims to mint. Where Sayso would ignore one, it throws. */
export function claimsOf(user: UserClaims) {
  const standing = readStanding(user);
  for (const [claim, value] of Object.entries(standing)) {
    if (value === undefined && user[claim as keyof Standing] != null) {
      throw new Error(
        `The user's ${claim} must be ${claim === "level" ? levelRule : "an array of strings"}.`,
      );
    }
  }
  return { ...readUser(user), ...standing };
}

function checkAudience(claims: JsonObject, config: Config, { audiences }: Layout) {
  const configured = isAsymmetric(config) && config.audience;
  const accepted = [config.audience, !configured && config.app].filter(Boolean);
  const required = configured || config.audienceClaim;
  for (const pointer of audiences) {
    const named = claimAt(claims, pointer);
    if (named == null ? !required : [named].flat().some((one) => accepted.includes(one as string))) return;
  }
  const claim = audiences[0]?.slice(1);
  throw badToken("audience", `The token is not meant for this app. Set its ${claim} to "${accepted[0]}".`);
}

/** Reads the claims that describe the user, in each form that issuers write them. */
function readUser({ sub, org, name, permissions, context }: Partial<Record<keyof UserClaims, unknown>>) {
  const id = readId(sub);
  if (!id) throw badToken("claims", "The token has no sub. Set it to the user's id.");
  if (name != null && typeof name !== "string")
    throw badToken("claims", "The token's name must be a string.");
  const held = typeof permissions === "string" ? (permissions.match(/\S+/g) ?? []) : (permissions ?? []);
  if (!isStringList(held)) {
    throw badToken("claims", "The token's permissions must be an array of strings, or one string.");
  }
  return {
    sub: id,
    org: readId(org),
    name: name?.replace(/\p{Cc}/gu, " "),
    permissions: held,
    context: context ?? undefined,
  };
}

function readId(value: unknown): string | undefined {
  const id = Number.isSafeInteger(value) ? String(value) : (value ?? "");
  if (typeof id !== "string" || Buffer.byteLength(id) > maxIdBytes || /\p{Cc}/u.test(id)) {
    throw badToken(
      "claims",
      `The token's sub and org must each be a whole number below 2^53, or a string of at most ${maxIdBytes} bytes with no control characters.`,
    );
  }
  return id || undefined;
}
