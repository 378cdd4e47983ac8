import { SaysoError } from "../core/error.ts";

/** How long, in milliseconds, the server or the app may take to begin an answer. */
export const answerLimit = 15_000;

/** The error of a request that was given up. The server may have acted on it all the same. */
export function timedOut(what = "Sayso"): SaysoError {
  return new SaysoError("timed_out", `${what} did not answer in time`);
}

/** Waits for work that cannot be aborted, and rejects if it takes longer than `answerLimit`. */
export function inTime<Result>(work: Result | Promise<Result>, what?: string): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(timedOut(what)), answerLimit);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
