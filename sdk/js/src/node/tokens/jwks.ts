import { isObject, readAtMost, readObject } from "../core/json.ts";
import { jwkKeys, type Key, keysWithId } from "./keys.ts";

const freshForMs = 10 * 60_000;
const outageGraceMs = 6 * 3_600_000;
const minFetchIntervalMs = 10_000;
const fetchTimeoutMs = 5_000;
const maxBytes = 1 << 20;

/**
 * Caches a JWKS as Sayso does. jose's own cache drops its keys during an outage, when Sayso would still
 * accept the token and send the call.
 */
export function remoteKeys(url: string): (keyId: unknown) => Promise<Key[]> {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new Error("Sayso: write jwksUrl like https://id.example.com/.well-known/jwks.json.");
  }
  let keys: Key[] = [];
  let fetchedAt = -Infinity;
  let triedAt = -Infinity;
  let failure: unknown;
  let fetching: Promise<void> | undefined;

  async function update() {
    triedAt = Date.now();
    try {
      keys = await fetchKeys(url);
      fetchedAt = Date.now();
      failure = undefined;
    } catch (error) {
      failure = error;
    }
  }

  return async (keyId) => {
    const usableFor = (ms: number) => keysWithId(keys, keyId).length > 0 && Date.now() - fetchedAt < ms;
    if (usableFor(freshForMs)) return keys;
    if (Date.now() - triedAt >= minFetchIntervalMs) fetching = update();
    // While the URL is known to be down, use the cached keys at once instead of waiting for the retry.
    if (!(failure && usableFor(outageGraceMs))) await fetching;
    if (failure && !usableFor(outageGraceMs)) throw new Error("jwksUrl cannot be read.", { cause: failure });
    return keys;
  };
}

async function fetchKeys(url: string): Promise<Key[]> {
  const response = await fetch(url, { redirect: "error", signal: AbortSignal.timeout(fetchTimeoutMs) });
  const body = await readAtMost(response.body, maxBytes);
  const keys = body && readObject(body)?.keys;
  if (response.status !== 200 || !Array.isArray(keys)) {
    throw new Error(`It answered ${response.status}, and not with a key set of at most 1 MiB.`);
  }
  return keys.filter(isObject).flatMap(jwkKeys);
}
