import { createPrivateKey, createPublicKey, createSecretKey, type KeyObject } from "node:crypto";
import type { JsonObject } from "../core/json.ts";

const minSecretBytes = 32;
const supported = "RSA of 2048 bits or more, P-256, P-384, P-521 or Ed25519";
const curves: Record<string, string> = { prime256v1: "ES256", secp384r1: "ES384", secp521r1: "ES512" };

/**
 * A key with the algorithms that it may be used with, so that a token cannot choose another. The most usual
 * algorithm comes first.
 */
export interface Key {
  id?: unknown;
  material: KeyObject;
  algorithms: string[];
}

/** Returns the keys that match a token's key id. A token or a key without an id matches any. */
export const keysWithId = (keys: Key[], id: unknown) => keys.filter((key) => !id || !key.id || key.id === id);

export function secretKeys(secrets: string[] = []): Key[] {
  if (secrets.length === 0 || secrets.some((secret) => Buffer.byteLength(secret ?? "") < minSecretBytes)) {
    throw new Error(
      `Sayso: set SAYSO_TOKEN_SECRET, or tokenSecrets, to the secret of ${minSecretBytes} bytes or more that \`sayso app create\` printed.`,
    );
  }
  return secrets.map((secret) => ({ material: createSecretKey(secret, "utf8"), algorithms: ["HS256"] }));
}

export function publicKeys(pem: string): Key[] {
  if (pem.includes("PRIVATE KEY")) {
    throw new Error("Sayso: publicKey is a private key. Give its public half, from `openssl pkey -pubout`.");
  }
  const blocks = pem.match(/-----BEGIN [^-]+-----[^-]+-----END [^-]+-----/g) ?? [pem];
  return blocks.map((block) => readKey("publicKey", () => createPublicKey(block)));
}

export const privateKey = (pem: string) => readKey("privateKey", () => createPrivateKey(pem));

/**
 * Returns no key for a JWK that cannot verify a token, because real key sets also hold keys for other
 * purposes.
 */
export function jwkKeys(jwk: JsonObject): Key[] {
  const verifies = !Array.isArray(jwk.key_ops) || jwk.key_ops.includes("verify");
  if (jwk.d || (jwk.use ?? "sig") !== "sig" || !verifies) return [];
  try {
    const key = readKey("a JWK", () => createPublicKey({ key: jwk, format: "jwk" }));
    const algorithms = key.algorithms.filter((algorithm) => algorithm === (jwk.alg ?? algorithm));
    return algorithms.length > 0 ? [{ ...key, id: jwk.kid, algorithms }] : [];
  } catch {
    return [];
  }
}

function readKey(setting: string, read: () => KeyObject): Key {
  let material: KeyObject;
  try {
    material = read();
  } catch (cause) {
    throw new Error(`Sayso: ${setting} cannot be read. Give it as PEM, with real line breaks.`, { cause });
  }
  const algorithms = algorithmsFor(material);
  if (algorithms.length === 0) throw new Error(`Sayso: ${setting} is weak or unsupported. Use ${supported}.`);
  return { material, algorithms };
}

function algorithmsFor({ asymmetricKeyType: type, asymmetricKeyDetails: details }: KeyObject): string[] {
  if (type === "rsa" && (details?.modulusLength ?? 0) >= 2048) {
    return ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"];
  }
  const algorithm = type === "ed25519" ? "EdDSA" : curves[details?.namedCurve ?? ""];
  return algorithm ? [algorithm] : [];
}
