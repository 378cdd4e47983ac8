import { readFileSync } from "node:fs";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Config } from "../../src/node/core/config.ts";
import { tokenMinter, tokenVerifier } from "../../src/node/tokens/tokens.ts";

const issuers: {
  now: number;
  issuer: string;
  claims: object;
  cases: { name: string; config: Partial<Config>; claims: object; user?: object; code?: string }[];
  badConfigs: { config: Partial<Config>; says: string }[];
} = JSON.parse(readFileSync(new URL("../../../issuers.json", import.meta.url), "utf8"));

const { publicKey, privateKey } = await generateKeyPair("RS256");
const base = { app: "shop", signingSecrets: [], jwksUrl: "https://keys.test/jwks", issuer: issuers.issuer };

beforeEach(() => {
  vi.stubGlobal("fetch", async () =>
    Response.json({ keys: [{ ...(await exportJWK(publicKey)), kid: "a" }] }),
  );
});
afterEach(() => vi.unstubAllGlobals());

test.for(issuers.cases)("$name", async ({ config, claims, user, code }) => {
  const token = await new SignJWT({ ...issuers.claims, ...claims })
    .setProtectedHeader({ alg: "RS256", kid: "a" })
    .sign(privateKey);
  const verified = tokenVerifier({ ...base, ...config })(token, new Date(issuers.now * 1000));
  if (code) await expect(verified).rejects.toMatchObject({ code });
  else expect({ ...(await verified), roles: undefined }).toEqual({ ...user, expiresAt: expect.any(Date) });
});

test.for(issuers.badConfigs)("refuses $config", ({ config, says }) => {
  expect(() => tokenVerifier({ ...base, ...config })).toThrow(says);
});

test("mints nothing that its claim paths could not read", () => {
  const config = { app: "shop", signingSecrets: [], tokenSecrets: ["s".repeat(32)] };
  expect(tokenMinter(config)).toBeDefined();
  expect(tokenMinter({ ...config, permissionsClaim: "/roles" })).toBeUndefined();
});
