// A gridstake client that stakes with idempotent retries, and follows the feed without losing an event.
// It needs only fetch, so Node 20 will do. Import it, or run it to stake a plot and watch the feed:
//
//   node examples/client.mjs
//
// GRIDSTAKE_URL is the server, and GRIDSTAKE_TOKEN a token if it needs one.

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Rectangle
 * @typedef {{plot: Rectangle, asteroid?: string, owner?: string, ref?: string, max_shift?: number}} Stake
 * @typedef {{id: number, asteroid: string, plot: {x: number, y: number}[], owner?: string, ref?: string}} Claim
 * @typedef {{type: string, position: number, checksum: string, claim?: Claim}} FeedEvent
 * @typedef {{status: number, code: string, detail: string, conflict?: Claim}} Problem
 */

const maxAttempts = 8;
/** A feed has a heartbeat every 10 seconds, so a connection that is silent for this long is dead. */
const timeoutMs = 30_000;

/** The server's final answer, such as plot_taken or diverged. A retry would get the same. */
export class Rejection extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(`${problem.code}: ${problem.detail}`);
    this.problem = problem;
  }
}

/** An overload or an outage, of the server or of a proxy before it. */
class Unavailable extends Error {
  /** @param {Response} response */
  constructor(response) {
    super(`the server answered ${response.status}`);
    this.retryAfterMs = 1000 * Number(response.headers.get("Retry-After"));
  }
}

export class Client {
  /**
   * @param {string} url
   * @param {() => string | undefined | Promise<string>} [token] is called for each request, so it can renew the token
   */
  constructor(url, token = () => undefined) {
    this.url = new URL(url).href.replace(/\/$/, "");
    this.token = token;
  }

  /**
   * Stakes a plot. Every attempt has the same Idempotency-Key, so a lost response cannot cause a second claim.
   * If this fails after a lost response, the claim may exist. A stake with a ref can be retried at any later time.
   * @param {Stake} stake
   * @returns {Promise<Claim>}
   */
  async stake(stake) {
    if (!stake.owner && !(await this.token())) throw new TypeError("an idempotent stake needs an owner or a token");
    const headers = {"Content-Type": "application/json", "Idempotency-Key": crypto.randomUUID()};
    const body = JSON.stringify(stake);
    for (let attempt = 1; ; attempt++) {
      try {
        const signal = AbortSignal.timeout(timeoutMs);
        return await (await this.#send("/claims", {method: "POST", headers, body, signal})).json();
      } catch (error) {
        if (error instanceof Rejection || attempt === maxAttempts) throw error;
        await backOff(attempt, error);
      }
    }
  }

  /**
   * Yields a ready event, and then each event once and in order. It reconnects until the caller leaves the loop.
   * After a restore from a backup it throws the Rejection diverged: read the claims again, and follow from there.
   * @param {Record<string, string>} [query] filters, and after and checksum to start in the past
   * @returns {AsyncGenerator<FeedEvent>}
   */
  async *follow(query = {}) {
    const path = `/claims/events?${new URLSearchParams(query)}`;
    let lastId = "";
    for (let attempt = 1; ; attempt++) {
      const connection = new AbortController();
      let failure;
      try {
        const headers = new Headers(lastId ? {"Last-Event-ID": lastId} : {});
        const opening = this.#send(path, {headers, signal: connection.signal});
        for await (const {id, event, data} of messages(await withTimeout(opening, connection), connection)) {
          const isResumption = event === "ready" && lastId !== "";
          lastId = id ?? lastId; // A heartbeat has an id and no data.
          attempt = 1;
          if (data && !isResumption) yield JSON.parse(data);
        }
      } catch (error) {
        if (error instanceof Rejection) throw error;
        failure = error;
      } finally {
        connection.abort();
      }
      await backOff(attempt, failure);
    }
  }

  /**
   * @param {string} path
   * @param {RequestInit} request
   */
  async #send(path, request) {
    const headers = new Headers(request.headers);
    const token = await this.token();
    if (token) headers.set("Authorization", `Bearer ${token}`);
    const response = await fetch(this.url + path, {...request, headers});
    if (response.ok) return response;
    const {status} = response;
    const text = await response.text();
    if ([408, 429, 502, 503, 504].includes(status)) throw new Unavailable(response);
    const isProblem = response.headers.get("Content-Type")?.startsWith("application/problem+json");
    throw new Rejection(isProblem ? JSON.parse(text) : {status, code: `http_${status}`, detail: text});
  }
}

/**
 * Yields the fields of each whole Server-Sent Event, as gridstake writes them: one line for each field.
 * @param {Response} response
 * @param {AbortController} connection
 * @returns {AsyncGenerator<Record<string, string | undefined>>}
 */
async function* messages(response, connection) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let partial = ""; ; ) {
    const {done, value} = await withTimeout(reader.read(), connection);
    if (done) return;
    const blocks = (partial + value).split("\n\n");
    partial = blocks.pop() ?? "";
    for (const block of blocks) {
      yield Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s, 2)));
    }
  }
}

/**
 * Closes a connection if one step on it takes too long.
 * @template T
 * @param {Promise<T>} step
 * @param {AbortController} connection
 */
function withTimeout(step, connection) {
  const timer = setTimeout(() => connection.abort(), timeoutMs);
  return step.finally(() => clearTimeout(timer));
}

/**
 * Waits for as long as the server asked, or else backs off exponentially, with jitter.
 * @param {number} attempt
 * @param {unknown} error
 */
function backOff(attempt, error) {
  const asked = error instanceof Unavailable && error.retryAfterMs;
  const ms = asked || Math.min(100 * 2 ** attempt, 10_000) * (0.5 + Math.random());
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** @param {Record<string, string | undefined>} environment */
async function demonstrate({GRIDSTAKE_URL = "http://127.0.0.1:8080", GRIDSTAKE_TOKEN}) {
  const client = new Client(GRIDSTAKE_URL, () => GRIDSTAKE_TOKEN);
  const owner = GRIDSTAKE_TOKEN ? undefined : "ada";
  const claim = await client.stake({owner, plot: {x: 0, y: 0, width: 5, height: 5}, max_shift: 100});
  console.log(`Got claim ${claim.id}. Following the feed until Ctrl-C.`);
  for await (const event of client.follow({after: String(claim.id - 1)})) console.log(JSON.stringify(event));
}

const isMain = import.meta.filename && import.meta.filename === process.argv[1];
if (isMain) await demonstrate(process.env);
