// The order in which the server lays tiles, and the controls that step through it.

/** @import { Patch } from "./patch.js" */
import { button, field, write } from "../common/dom.js";
import { clamp } from "../common/rect.js";
import { figure } from "../common/words.js";
import { isRecursive } from "./board.js";

/**
 * The square that the recursion was dividing when it laid a tile in its middle.
 * @param {Tile} tile
 * @param {number} block
 * @returns {Rect}
 */
export function quadrantAround({ x, y }, block) {
  let half = 1;
  while ((x + 1) % (2 * half) === 0) half *= 2;
  return { x: (x + 1 - half) * block, y: (y + 1 - half) * block, width: 2 * half * block, height: 2 * half * block };
}

/**
 * A number that is greater for a tile that is laid later.
 * @param {Tile} tile
 * @param {Patch} patch
 */
export function rankOf(tile, { board, block }) {
  if (!isRecursive(board)) {
    const firstColumn = tile.gap === "top-left" ? tile.x + 1 : tile.x;
    return BigInt(tile.y) * BigInt(board.width) + BigInt(firstColumn);
  }
  // Quadrants come in the Z-order of their corners, and of two with one corner the larger comes first.
  const { x, y, width } = quadrantAround(tile, block);
  const corner = 2n * spreadBits(y) + spreadBits(x);
  return corner * BigInt(board.width) + BigInt(board.width - width);
}

/**
 * Puts a zero before each bit of a number.
 * @param {number} n
 */
const spreadBits = (n) => BigInt(`0b${[...n.toString(2)].join("0")}`);

/** The controls that lay the tiles in view one after another. They keep their place when the view changes. */
export class Steps {
  /** @type {Tile[]} */
  tiles = [];
  /** How many of the tiles are laid. */
  laid = 0;
  /** @type {(tile: Tile) => bigint} */
  #rankOf = () => 0n;
  /** @type {bigint | undefined} Tiles up to this rank are laid, in view or not. Without it, all are. */
  #reached;
  /** @type {number | undefined} The animation frame that is awaited, while playing. */
  #frame;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    button("tiling-play").onclick = () => (this.#frame === undefined ? this.#play() : this.pause());
    button("tiling-back").onclick = () => this.#seek(this.laid - 1);
    button("tiling-forward").onclick = () => this.#seek(this.#reached === undefined ? 1 : this.laid + 1);
    field("tiling-step").oninput = () => this.#seek(field("tiling-step").valueAsNumber);
  }

  /**
   * @param {Tile[]} tiles Those in view, in the order in which they are laid.
   * @param {(tile: Tile) => bigint} rankOf
   */
  view(tiles, rankOf) {
    this.tiles = tiles;
    this.#rankOf = rankOf;
    field("tiling-step").max = String(tiles.length);
    for (const id of ["tiling-play", "tiling-back", "tiling-forward"]) button(id).disabled = tiles.length === 0;
    const reached = this.#reached;
    const next = reached === undefined ? -1 : tiles.findIndex((tile) => rankOf(tile) > reached);
    this.#show(next < 0 ? tiles.length : next);
  }

  /** Forgets the place, so that every tile of the next view is laid. */
  reset() {
    this.pause();
    this.#reached = undefined;
  }

  pause() {
    if (this.#frame !== undefined) cancelAnimationFrame(this.#frame);
    this.#frame = undefined;
    write("tiling-play", "Step by step");
  }

  /** @param {number} laid */
  #seek(laid) {
    this.pause();
    this.#lay(laid);
  }

  /** Starts slowly enough to follow the recursion, and speeds up so that any view is done within half a minute. */
  #play() {
    const start = performance.now();
    let played = 0;
    const advance = () => {
      const seconds = (performance.now() - start) / 1000;
      const due = Math.floor(2 * seconds + Math.exp(seconds / 2.5));
      if (due > played) this.#lay(this.laid + due - played);
      played = due;
      if (this.#reached === undefined) return this.pause();
      this.#frame = requestAnimationFrame(advance);
    };
    if (this.laid === this.tiles.length) this.#lay(0);
    write("tiling-play", "Pause");
    advance();
  }

  /** @param {number} count */
  #lay(count) {
    const laid = clamp(count, 0, this.tiles.length);
    if (laid === this.tiles.length) this.#reached = undefined;
    else this.#reached = laid === 0 ? -1n : this.#rankOf(this.tiles[laid - 1]);
    this.#show(laid);
  }

  /** @param {number} laid */
  #show(laid) {
    this.laid = laid;
    field("tiling-step").valueAsNumber = laid;
    write("tiling-laid", `${figure(laid)} of ${figure(this.tiles.length)}`);
    this.#changed();
  }
}
