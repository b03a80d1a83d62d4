/** @import { Rejection } from "../common/rejection.js" */
import { ignoring, keepRunning, pause } from "../common/api.js";
import { ask, checkAccess } from "./access.js";
import { fromApi } from "./claim.js";
import { LayerLoader } from "./layers.js";

const TICK_MS = 100;
/** The feed covers only the land in view, so the asteroid's figures and rules are polled this often. */
const POLL_MS = 2000;

/**
 * @typedef {object} Listener
 * @property {() => void} changed The land in view or the figures did.
 * @property {(asteroid: Asteroid, signal: AbortSignal) => Promise<void>} refreshed The figures are new. A Rejection counts as a lost link.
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
  /** @type {Rejection | undefined} Why the last poll failed. */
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
    this.loader = new LayerLoader(() => this.asteroid ?? { name, claim_count: 0, allow_overlaps: false }, listener.changed);
    const { signal } = this.#stop;
    const tick = async () => {
      if (performance.now() - this.#askedAt > POLL_MS) await this.#refresh(signal);
      await pause(TICK_MS, signal);
    };
    keepRunning(tick, (rejection) => {
      this.#failure = rejection;
      this.refreshSoon();
      listener.changed();
    }, signal);
  }

  /** @returns {"connecting" | "live" | "reconnecting" | "missing" | "forbidden"} */
  get link() {
    if (this.#failure?.code === "unknown_asteroid") return "missing";
    if (this.#failure?.code === "forbidden") return "forbidden";
    if (this.#failure || this.loader.state === "failing") return "reconnecting";
    return this.loader.state === "following" ? "live" : "connecting";
  }

  /** Polls at the next tick. */
  refreshSoon() {
    this.#askedAt = -Infinity;
  }

  stop() {
    this.#stop.abort();
    this.loader.stop();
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
  async #refresh(signal) {
    this.#askedAt = performance.now();
    // After a lost connection, the server may have been restarted with other settings.
    /** @type {[Asteroid, unknown]} */
    const [asteroid] = await Promise.all([ask("GET", `asteroids/${this.name}`, { signal }), this.link === "live" || checkAccess(signal)]);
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
