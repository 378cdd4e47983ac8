import { createPublicKey } from "node:crypto";
import { compactVerify, SignJWT } from "jose";
import { type Config, isAsymmetric } from "../core/config.ts";
import { readObject } from "../core/json.ts";
import type { User, UserClaims } from "../core/user.ts";
import { badToken, checkClaims, claimsOf } from "./claims.ts";
import { remoteKeys } from "./jwks.ts";
import { type Key, keysWithId, privateKey, publicKeys, secretKeys } from "./keys.ts";
import { isMapped, type Layout, layoutOf } from "./layout.ts";

const maxTokenBytes = 32 << 10;
const defaultLifetimeMs = 15 * 60_000;

/** Returns a function that verifies a token as of a given time, and returns its user. */
export function tokenVerifier(config: Config): (token: string, at: Date) => Promise<User> {
  const layout = layoutOf(config);
  const findKeys = keySource(config, layout);
  return async (token, at) => {
    const { alg, kid } = readHeader(token);
    const keys = keysWithId(await findKeys(kid), kid);
    if (keys.length === 0) throw badToken("unknown_key", "The token's kid is not in the app's JWKS.");
    const fitting = keys.filter((key) => key.algorithms.includes(alg as string));
    if (fitting.length === 0) {
      throw badToken(
        "algorithm",
        `The token's alg does not fit the app's key. Use ${keys[0]?.algorithms[0]}.`,
      );
    }
    for (const { material, algorithms } of fitting) {
      const verified = await compactVerify(token, material, { algorithms }).catch(() => undefined);
      if (verified) return checkClaims(readObject(verified.payload), config, layout, at);
    }
    throw badToken("signature", "The token's signature does not match. Sign it with this app's key.");
  };
}

function keySource(config: Config, layout: Layout): (keyId: unknown) => Key[] | Promise<Key[]> {
  if (config.publicKey && config.jwksUrl) throw new Error("Sayso: keep one of publicKey and jwksUrl.");
  const lacksAudience = !config.audience && !layout.audienceOptional;
  const isIncomplete = !config.issuer || lacksAudience;
  if (isAsymmetric(config) && isIncomplete) {
    throw new Error(
      `Sayso: an asymmetric key needs issuer and audience: the iss and ${layout.audiences[0]?.slice(1)} of your tokens.`,
    );
  }
  if (config.jwksUrl) return remoteKeys(config.jwksUrl);
  const keys = config.publicKey ? publicKeys(config.publicKey) : secretKeys(config.tokenSecrets);
  return () => keys;
}

/** The header only selects among the app's keys: jwk, jku, x5c and x5u are never read. */
function readHeader(token: string) {
  if (!token) throw badToken("missing", "There is no user token.");
  checkSize(token);
  const [encoded = "", ...rest] = token.split(".");
  const header = readObject(Buffer.from(encoded, "base64url"));
  if (rest.length !== 2 || !header || "crit" in header) {
    throw badToken("malformed", "The token is not a signed JWT, or its header has crit.");
  }
  return header;
}

function checkSize(token: string) {
  if (token.length > maxTokenBytes) {
    throw badToken("too_large", "The token is over 32 KiB. Shorten its context or permissions.");
  }
}

/** Returns a function that mints tokens, or undefined when the app only verifies them. */
export function tokenMinter(config: Config): ((user: UserClaims) => Promise<string>) | undefined {
  const key = mintingKey(config);
  if (!key) return undefined;
  return async (user) => {
    try {
      const token = await new SignJWT({ ...claimsOf(user), iss: config.issuer || undefined })
        .setProtectedHeader({ alg: key.algorithms[0] as string })
        .setAudience(config.audience || config.app)
        .setIssuedAt()
        .setExpirationTime(user.expiresAt ?? new Date(Date.now() + defaultLifetimeMs))
        .sign(key.material);
      checkSize(token);
      return token;
    } catch (cause) {
      // The error is wrapped so that it cannot be mistaken for a Refusal, because a handler may mint a token
      // after it has acted.
      throw new Error(`Sayso: no token was minted. ${(cause as Error).message}`, { cause });
    }
  };
}

function mintingKey(config: Config): Key | undefined {
  if (isMapped(config)) return undefined;
  if (!config.privateKey) return isAsymmetric(config) ? undefined : secretKeys(config.tokenSecrets)[0];
  const key = privateKey(config.privateKey);
  const publicHalf = createPublicKey(key.material);
  if (
    !config.publicKey ||
    !publicKeys(config.publicKey).some(({ material }) => material.equals(publicHalf))
  ) {
    throw new Error("Sayso: publicKey must hold the public half of privateKey, from `openssl pkey -pubout`.");
  }
  return key;
}
