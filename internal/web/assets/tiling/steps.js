// The order in which the server lays tiles, and the controls that step through it.

/** @import { Camera } from "../stage/camera.js" */
/** @import { Patch } from "./patch.js" */
import { button, field, write } from "../common/dom.js";
import { clamp, covers } from "../common/rect.js";
import { figure } from "../common/words.js";
import { isRecursive, whole } from "./board.js";
import { isSmall, tilesInView } from "./patch.js";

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
 * The step at which one of a patch's tiles is laid, counted from 1. It is the same in every patch and at every zoom.
 * @param {Tile} tile
 * @param {Patch} patch
 */
function stepOf(tile, { board, block, tiles }) {
  if (isRecursive(board)) return stepOfQuadrant(quadrantAround(tile, block), board.width);
  if (isSmall(board)) return BigInt(tiles.indexOf(tile) + 1);
  // How many tiles lie before this one is not known, so the squares before it, row by row, are counted instead.
  const firstColumn = tile.gap === "top-left" ? tile.x + 1 : tile.x;
  return BigInt(tile.y) * BigInt(board.width) + BigInt(firstColumn) + 1n;
}

/**
 * Each square lays its middle tile, and then all the tiles of its four quarters, in reading order.
 * @param {Rect} quadrant
 * @param {number} side Of the board.
 */
function stepOfQuadrant({ x, y, width }, side) {
  let step = 1n;
  for (let half = side / 2; half >= width; half /= 2) {
    const quartersBefore = 2 * (Math.floor(y / half) % 2) + (Math.floor(x / half) % 2);
    step += 1n + BigInt(quartersBefore) * ((BigInt(half) ** 2n - 1n) / 3n);
  }
  return step;
}

/** The controls that lay the tiles in view one after another. They keep their place when the view changes. */
export class Steps {
  /** @type {Tile[]} Those in view, in the order in which they are laid. */
  tiles = [];
  /** @type {bigint | undefined} Tiles up to this step are laid, in view or not. Without it, all are. */
  reached;
  /** @type {(tile: Tile) => bigint} */
  #stepOf = () => 0n;
  wholeInView = false;
  /** @type {number | undefined} The animation frame that is awaited, while playing. */
  #frame;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    button("tiling-play").onclick = () => (this.#frame === undefined ? this.#play() : this.pause());
    button("tiling-clear").onclick = () => this.#seek(0);
    button("tiling-back").onclick = () => this.#seek(this.laid - 1);
    button("tiling-forward").onclick = () => this.#seek(this.laid + 1);
    field("tiling-step").oninput = () => this.#seek(field("tiling-step").valueAsNumber);
  }

  /** How many of the tiles in view are laid. */
  get laid() {
    let [low, high] = [0, this.tiles.length];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (this.reached === undefined || this.#stepOf(this.tiles[middle]) <= this.reached) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * @param {Patch} patch
   * @param {Camera} camera
   */
  view(patch, camera) {
    this.tiles = tilesInView(patch, camera);
    this.#stepOf = (tile) => stepOf(tile, patch);
    this.wholeInView = covers(camera.visible(), whole(patch.board));
    this.#show();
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
      if (this.laid === this.tiles.length) return this.pause();
      this.#frame = requestAnimationFrame(advance);
    };
    if (this.laid === this.tiles.length) this.#lay(0);
    write("tiling-play", "Pause");
    advance();
  }

  /** @param {number} count */
  #lay(count) {
    const { tiles } = this;
    const laid = clamp(count, 0, tiles.length);
    if (laid === this.laid) return;
    if (laid === tiles.length && this.wholeInView) this.reached = undefined;
    else this.reached = laid === 0 ? this.#stepOf(tiles[0]) - 1n : this.#stepOf(tiles[laid - 1]);
    this.#show();
  }

  #show() {
    const { laid, tiles: { length } } = this;
    Object.assign(field("tiling-step"), { max: length, valueAsNumber: laid });
    button("tiling-play").disabled = length === 0;
    button("tiling-clear").disabled = button("tiling-back").disabled = laid === 0;
    button("tiling-forward").disabled = laid === length;
    write("tiling-laid", `${figure(laid)} of ${figure(length)}`);
    this.#changed();
  }
}
