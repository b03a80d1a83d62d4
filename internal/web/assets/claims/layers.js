// Loads the land in view, as one of two layers: its claims, which their feed keeps current, or the server's map tiles.

/** @import { Query } from "../common/api.js" */
import { Latest, keepRunning, lost, pause } from "../common/api.js";
import { area, clamp, clip, covers, grow, overlaps, square } from "../common/rect.js";
import { Rejection } from "../common/rejection.js";
import { player, send } from "./access.js";
import { WORLD, bbox, fromApi, listClaims } from "./claim.js";

/** The most claims that are drawn one by one. A view with more is drawn from map tiles. */
const CAPACITY = 2000;
const TILE_REFRESH_MS = 2000;

/**
 * Keeps up with the land in view, and no more: by its claims and their feed or, if they are too many, by map tiles.
 * Either way a viewer costs the server a bounded amount, however large the asteroid or the rush.
 */
export class LayerLoader {
  /** @type {ClaimLayer | TileLayer | undefined} It stays on show until that of a new view is ready. */
  layer;
  /** @type {"loading" | "following" | "failing"} */
  state = "loading";
  /** @type {{view: Rect, window: Rect} | undefined} What was last asked for. The window has a margin around the view. */
  #requested;
  #follows = new Latest();
  #asteroid;
  #changed;

  /**
   * @param {() => Asteroid} asteroid Gives its latest figures.
   * @param {() => void} changed
   */
  constructor(asteroid, changed) {
    this.#asteroid = asteroid;
    this.#changed = changed;
  }

  /**
   * @param {Rect} view
   * @param {number} scale Pixels to a square.
   */
  show(view, scale) {
    if (this.#suffices(view)) return;
    const [window, signal] = [clip(grow(view, 0.1), WORLD), this.#follows.next()];
    this.#requested = { view, window };
    // After a lost connection it reloads instead of resuming, which costs the same however much was missed.
    keepRunning(async () => {
      if (expectedClaims(this.#asteroid(), window) <= CAPACITY) await this.#followClaims(window, signal);
      await this.#followTiles(window, scale, signal);
    }, () => this.#report("failing"), signal);
  }

  stop() {
    this.#follows.cancel();
  }

  /** @param {Rect} view */
  #suffices(view) {
    return this.#requested !== undefined && covers(this.#requested.window, view) && area(view) > area(this.#requested.view) / 2;
  }

  /** @param {LayerLoader["state"]} state */
  #report(state) {
    this.state = state;
    this.#changed();
  }

  /**
   * Returns once the window has too many claims.
   * @param {Rect} window
   * @param {AbortSignal} signal
   */
  async #followClaims(window, signal) {
    const filter = { asteroid: this.#asteroid().name, bbox: bbox(window) };
    const { claims, position, cursor } = await listClaims(filter, CAPACITY, signal);
    if (cursor) return;
    const layer = new ClaimLayer(window, claims);
    this.layer = layer;
    this.#changed();
    // The shared feed redacts a player's own claims too, so a player also follows a feed of those.
    const owners = new Set([undefined, player()]);
    const done = new AbortController();
    await Promise.race([...owners].map(async (owner) => {
      for await (const events of follow({ ...filter, owner, after: position }, AbortSignal.any([signal, done.signal]))) {
        layer.apply(events);
        this.#report("following");
        if (layer.claims.size > CAPACITY) return;
      }
    })).finally(() => done.abort());
  }

  /**
   * Returns once the asteroid has lost so many claims that the window's may be few enough.
   * @param {Rect} window
   * @param {number} scale
   * @param {AbortSignal} signal
   */
  async #followTiles(window, scale, signal) {
    let peak = 0;
    do {
      peak = Math.max(peak, this.#asteroid().claim_count);
      this.layer = await fetchTileLayer(this.#asteroid(), window, scale, this.layer instanceof ClaimLayer ? undefined : this.layer, signal);
      this.#report("following");
      await pause(TILE_REFRESH_MS, signal);
    } while (this.#asteroid().claim_count > 0.8 * peak);
  }
}

/**
 * How many claims a window would have if they were spread evenly. It saves listing claims that would not be drawn.
 * @param {Asteroid} asteroid
 * @param {Rect} window
 */
function expectedClaims({ claim_count, extent }, window) {
  return extent && overlaps(window, extent) ? (claim_count * area(clip(window, extent))) / area(extent) : 0;
}

/** Every live claim in a window of an asteroid. */
export class ClaimLayer {
  /**
   * @param {Rect} window
   * @param {Claim[]} claims
   */
  constructor(window, claims) {
    this.window = window;
    /** By id, oldest first. */
    this.claims = new Map(claims.map((claim) => [claim.id, claim]));
  }

  /**
   * An event may come twice, in full and redacted, or be in the list already.
   * @param {ClaimEvent[]} events
   */
  apply(events) {
    for (const { type, claim } of events) {
      if (type === "released") this.claims.delete(claim.id);
      else this.claims.set(claim.id, { owner: this.claims.get(claim.id)?.owner, ...fromApi(claim) });
    }
  }

  /**
   * The claim that is drawn on top at a square.
   * @param {Point} at
   */
  claimAt(at) {
    const spot = square(at);
    return [...this.claims.values()].findLast((claim) => overlaps(claim, spot));
  }
}

/** The server sends a heartbeat every 10 seconds. */
const SILENCE_MS = 25_000;

/**
 * Yields events, as many at a time as have arrived, and throws a Rejection when the connection ends.
 * EventSource would cost a task for each event of a rush, and could not tell a silent connection from a dead one.
 * @param {Query} query
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<ClaimEvent[], never>}
 */
async function* follow(query, signal) {
  const { body } = await send("GET", "claims/events", { query, signal, endless: true });
  if (!body) throw new Rejection({ code: "unreachable" });
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  try {
    for (;;) {
      const watchdog = setTimeout(() => reader.cancel(), SILENCE_MS);
      const { value, done } = await reader.read().catch(lost).finally(() => clearTimeout(watchdog));
      if (done) throw new Rejection({ code: "unreachable" });
      const lines = (unfinished + value).split("\n");
      unfinished = lines.pop() ?? "";
      yield lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice(5))).filter(({ claim }) => claim);
    }
  } finally {
    reader.cancel().catch(() => undefined); // It rejects if the connection has already failed.
  }
}

/** At this zoom a tile's pixel is one square. At zoom 0 one tile covers the square from -2^30 to 2^30. */
const FINEST_ZOOM = 23;
const ORIGIN = -(2 ** 30);

/** @typedef {{land: Rect, image: ImageBitmap, etag: string | null}} MapTile */
/** @typedef {{window: Rect, tiles: Map<string, MapTile>}} TileLayer The tiles over a window, by their paths. */

/**
 * Fetches the tiles of a window that may have claimed land, at a zoom where their pixels are one or two of the screen's.
 * @param {Asteroid} asteroid
 * @param {Rect} window
 * @param {number} scale Pixels to a square.
 * @param {TileLayer | undefined} before Its tiles that have not changed are used again.
 * @param {AbortSignal} signal
 */
async function fetchTileLayer({ name, extent }, window, scale, before, signal) {
  /** @type {Map<string, MapTile>} */
  const tiles = new Map();
  if (!extent || !overlaps(window, extent)) return { window, tiles };

  const zoom = clamp(FINEST_ZOOM + Math.floor(Math.log2(scale)), 0, FINEST_ZOOM);
  const side = 2 ** (31 - zoom);
  const claimed = clip(window, extent);
  const places = indexes(claimed.x, claimed.width, side).flatMap((x) => indexes(claimed.y, claimed.height, side).map((y) => ({ x, y })));
  await Promise.all(places.map(async ({ x, y }) => {
    const path = `asteroids/${name}/map/${zoom}/${x}/${y}.png`;
    const land = { x: ORIGIN + x * side, y: ORIGIN + y * side, width: side, height: side };
    tiles.set(path, await fetchTile(path, land, before?.tiles.get(path), signal));
  }));
  signal.throwIfAborted();
  return { window, tiles };
}

/**
 * The numbers of the tiles that a span of squares lies in.
 * @param {number} start
 * @param {number} length
 * @param {number} side
 */
function indexes(start, length, side) {
  const [first, last] = [start, start + length - 1].map((coordinate) => Math.floor((coordinate - ORIGIN) / side));
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}

/**
 * @param {string} path
 * @param {Rect} land
 * @param {MapTile | undefined} known
 * @param {AbortSignal} signal
 * @returns {Promise<MapTile>}
 */
async function fetchTile(path, land, known, signal) {
  const response = await send("GET", path, { signal });
  const png = await response.blob().catch(lost);
  const etag = response.headers.get("ETag");
  if (etag && etag === known?.etag) return known;
  return { land, etag, image: await createImageBitmap(png).catch(lost) };
}
