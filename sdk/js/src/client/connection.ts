import { SaysoError } from "./error.ts";
import { type GetToken, obtainToken, type Token } from "./token.ts";

/** Requests to one app's routes, as the signed-in user. The token is held in memory only. */
export class Connection {
  readonly base: string;
  readonly #getToken: GetToken;
  #token: Token | undefined;

  constructor(url: string, app: string, getToken: GetToken) {
    this.base = `${url.replace(/\/$/, "")}/v1/apps/${encodeURIComponent(app)}`;
    this.#getToken = getToken;
  }

  /** Whom the current token names. */
  async user(): Promise<string> {
    return (await this.#currentToken()).user;
  }

  /** Posts to a route. A 401 is tried once more with a fresh token; any refusal throws. */
  async post(path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
    const token = await this.#currentToken();
    let response = await this.#fetch(path, token, body, signal);
    if (response.status === 401) {
      this.#token = await obtainToken(this.#getToken);
      if (this.#token.user !== token.user) {
        throw new SaysoError("user_changed", "Another user has signed in, so nothing was sent.");
      }
      response = await this.#fetch(path, this.#token, body, signal);
    }
    if (!response.ok) throw await refusal(response);
    return response;
  }

  async #currentToken(): Promise<Token> {
    this.#token ??= await obtainToken(this.#getToken);
    return this.#token;
  }

  async #fetch(path: string, token: Token, body: unknown, signal?: AbortSignal): Promise<Response> {
    try {
      return await fetch(this.base + path, {
        method: "POST",
        headers: { authorization: `Bearer ${token.jwt}`, "content-type": "application/json" },
        body: JSON.stringify(body),
        signal,
      });
    } catch (cause) {
      // A browser does not say whether the network, CORS or the page's policy is at fault.
      const checks = "Sayso is up, that the app lists this page's origin, and that connect-src allows it";
      throw new SaysoError("unreachable", `Could not reach ${this.base}. Check that ${checks}.`, cause);
    }
  }
}

async function refusal(response: Response): Promise<SaysoError> {
  // A proxy in between may answer with something other than a problem.
  const problem = await response.json().catch(() => undefined);
  return new SaysoError(
    problem?.code ?? "unreachable",
    problem?.detail ?? `${response.url} answered ${response.status}.`,
  );
}
