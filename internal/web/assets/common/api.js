// Talks to the public API. Paths are relative, so the page also works under a proxy's prefix.

import { Rejection, isAbort } from "./rejection.js";

/** The timeout of a request and its response. A frozen server never closes the connection. */
const TIMEOUT_MS = 15_000;

/** How far the server's clock is ahead of ours. */
let skew = 0;

/** The time by the server's clock, which decides when an asteroid opens and when a hold expires. */
export const serverTime = () => Date.now() + skew;

/**
 * @typedef {Record<string, string | number | boolean | undefined>} Query
 *
 * @typedef {object} Options
 * @property {Query} [query]
 * @property {Blob | object} [body] A Blob is sent byte for byte, and anything else as JSON.
 * @property {string} [token]
 * @property {AbortSignal} [signal]
 * @property {boolean} [endless] The response is a stream, so only its beginning is timed.
 */

/**
 * Returns a response that succeeded, or throws a Rejection.
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 */
export async function send(method, path, { query = {}, body, token, signal, endless } = {}) {
  const url = new URL(path, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  const headers = new Headers();
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (body && !(body instanceof Blob)) headers.set("Content-Type", "application/json");

  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const late = new AbortController();
  const giveUp = () => late.abort(new Rejection({ code: "timeout" }));
  timeout.addEventListener("abort", giveUp);
  const response = await fetch(url, {
    method,
    headers,
    body: body instanceof Blob ? body : JSON.stringify(body),
    signal: AbortSignal.any(signal ? [signal, late.signal] : [late.signal]),
    cache: endless ? "no-store" : "no-cache", // A map tile that has not changed is not sent again.
  }).catch(lost);
  noteClock(response);

  if (!response.ok) throw new Rejection(await problemOf(response));
  if (endless) timeout.removeEventListener("abort", giveUp);
  return response;
}

/**
 * Rethrows a network error as a Rejection, unless the page itself aborted the request.
 * @param {unknown} error
 * @returns {never}
 */
export function lost(error) {
  if (isAbort(error) || error instanceof Rejection) throw error;
  throw new Rejection({ code: "unreachable" });
}

/**
 * The header Date has only whole seconds, so a small difference is ignored.
 * @param {Response} response
 */
function noteClock(response) {
  const ahead = Date.parse(response.headers.get("Date") ?? "") + 500 - Date.now();
  skew = Math.abs(ahead) > 2000 ? ahead : 0;
}

/**
 * @param {Response} response
 * @returns {Promise<Problem>}
 */
async function problemOf(response) {
  if (response.headers.get("Content-Type") === "application/problem+json") return readJson(response);
  return { code: response.status === 413 ? "too_large" : "unavailable" }; // A proxy has answered.
}

/** @param {Response} response */
export const readJson = (response) => response.json().catch(lost);

/** @type {<T>(...request: Parameters<typeof send>) => Promise<T>} */
export const ask = (...request) => send(...request).then(readJson);

/**
 * Makes a handler for catch that turns rejections with some codes into undefined.
 * @param {...string} codes
 * @returns {(error: unknown) => undefined}
 */
export const ignoring = (...codes) => (error) => {
  if (error instanceof Rejection && codes.includes(error.code)) return undefined;
  throw error;
};

/**
 * Waits for a time, or throws as fetch does once the signal is aborted.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function pause(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    setTimeout(() => {
      signal.removeEventListener("abort", abort);
      resolve();
    }, milliseconds);
  });
}

/**
 * How long to wait before another try. It is jittered, or every open page would come back at once.
 * @param {number} failures How many tries in a row have failed.
 */
export const backoff = (failures) => Math.min(125 * 2 ** failures, 5000) * (1 + Math.random());

/** Only a connection that lasted this long resets the backoff. A busy server may close the feed at once. */
const STEADY_MS = 5000;

/**
 * Runs a task again and again until the signal is aborted, with a backoff after each failure.
 * @param {() => Promise<void>} task
 * @param {(rejection: Rejection) => void} failed
 * @param {AbortSignal} signal
 */
export async function keepRunning(task, failed, signal) {
  for (let failures = 0; !signal.aborted;) {
    const began = performance.now();
    try {
      await task();
      failures = 0;
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Rejection)) throw error;
      failures = performance.now() - began > STEADY_MS ? 1 : failures + 1;
      failed(error);
      await new Promise((resolve) => setTimeout(resolve, backoff(failures)));
    }
  }
}

/** Lets only the newest of a series of requests finish, so that a slow response cannot overwrite a later one. */
export class Latest {
  #controller = new AbortController();

  /** Aborts the request before, and returns the signal for the next. */
  next() {
    this.cancel();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }

  cancel() {
    this.#controller.abort();
  }
}
