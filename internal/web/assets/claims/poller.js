import { ask, backoff, ignoring, pause } from "../common/api.js";
import { Refusal, isAbort } from "../common/refusal.js";
import { fromApi } from "./claim.js";
import { LayerLoader } from "./layers.js";

const TICK_MS = 100;
/** The feed tells neither of new rules nor of land out of view, so the figures are asked for this often. */
const POLL_MS = 2000;

/**
 * @typedef {object} Listener
 * @property {() => void} changed The land in view or the figures did.
 * @property {(asteroid: Asteroid, signal: AbortSignal) => Promise<void>} refreshed The figures are new. A Refusal counts as a lost link.
 */

/** Keeps up with one asteroid, through lost connections, until it is stopped. */
export class Poller {
  /** @type {Asteroid | undefined} */
  asteroid;
  /** @type {Claim | undefined} */
  last;
  /** @type {Claim | undefined} */
  longest;
  /** By how much the number of claims has been growing, a second. */
  rate = 0;
  /** @type {Refusal | undefined} Why the figures could not be had the last time. */
  #failure;
  #stop = new AbortController();
  #askedAt = -Infinity;
  /** @type {{claims: number, at: number} | undefined} The count that the rate is measured from. */
  #sample;
  #listener;

  /**
   * @param {string} name
   * @param {Listener} listener
   */
  constructor(name, listener) {
    this.name = name;
    this.#listener = listener;
    this.loader = new LayerLoader(() => this.asteroid ?? { name, claim_count: 0, allow_overlaps: false }, (events) => this.#applyEvents(events));
    this.#poll(this.#stop.signal).catch((error) => {
      if (!isAbort(error)) throw error;
    });
  }

  /** @returns {"connecting" | "live" | "reconnecting" | "missing"} */
  get link() {
    if (this.#failure?.code === "unknown_asteroid") return "missing";
    if (this.#failure || this.loader.state === "failing") return "reconnecting";
    return this.loader.state === "following" ? "live" : "connecting";
  }

  /** Has the figures asked for at the next tick. */
  refreshSoon() {
    this.#askedAt = -Infinity;
  }

  stop() {
    this.#stop.abort();
    this.loader.stop();
  }

  /**
   * Keeps last and longest up with the land in view between two polls.
   * @param {ClaimEvent[]} events
   */
  #applyEvents(events) {
    for (const { type, claim } of events) {
      if (type === "staked" && claim.id > (this.last?.id ?? 0)) this.last = fromApi(claim);
      if (type === "released" && [this.last?.id, this.longest?.id].includes(claim.id)) this.refreshSoon();
    }
    this.#listener.changed();
  }

  /** @param {number} claims */
  #measureRate(claims) {
    const at = performance.now();
    const since = this.#sample;
    if (since && at - since.at < POLL_MS / 2) return;
    this.rate = since ? Math.max(0, (1000 * (claims - since.claims)) / (at - since.at)) : 0;
    this.#sample = { claims, at };
  }

  /** @param {AbortSignal} signal */
  async #poll(signal) {
    let failures = 0;
    for (;;) {
      try {
        if (performance.now() - this.#askedAt > POLL_MS) await this.#refresh(signal);
        failures = 0;
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof Refusal)) throw error;
        failures++;
        this.#failure = error;
        this.refreshSoon();
        this.#listener.changed();
      }
      await pause(failures > 0 ? backoff(failures) : TICK_MS, signal);
    }
  }

  /** @param {AbortSignal} signal */
  async #refresh(signal) {
    this.#askedAt = performance.now();
    /** @type {Asteroid} */
    const asteroid = await ask("GET", `asteroids/${this.name}`, { signal });
    this.#measureRate(asteroid.claim_count);
    [this.last, this.longest] = asteroid.claim_count > 0 ? await Promise.all([this.#pick("last", signal), this.#pick("longest", signal)]) : [];
    this.asteroid = asteroid;
    await this.#listener.refreshed(asteroid, signal);
    this.#failure = undefined;
    this.#listener.changed();
  }

  /**
   * @param {"last" | "longest"} which
   * @param {AbortSignal} signal
   */
  async #pick(which, signal) {
    /** @type {ApiClaim | undefined} */
    const claim = await ask("GET", `claims/${which}`, { query: { asteroid: this.name }, signal }).catch(ignoring("not_found"));
    return claim && fromApi(claim);
  }
}
