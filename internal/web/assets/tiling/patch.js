// Decides what part of a tiling a view needs, and fetches it.
//
// From afar, a board of side 2^k is shown by the tiling of a smaller one, each of whose squares stands for
// a block of the real board. That is the same recursion stopped early, so each L is exactly a set of real tiles.
// Any other board is shown from afar by the server's picture of it, and from very far not at all.

/** @import { Camera } from "../stage/camera.js" */
import { ask, lost, send } from "../common/api.js";
import { area, clip, covers, grow, square } from "../common/rect.js";
import { isRecursive, whole } from "./board.js";

/** A square or block is drawn no smaller than this many pixels, which bounds the tiles in view. */
const MIN_PITCH = 5;
const MIN_BLOCK_PITCH = 12;
/** The longest side of a view that a picture is fetched for. */
const MAX_PICTURE_SIDE = 2048;

/**
 * @typedef {object} Patch
 * @property {Board} board
 * @property {number} block The side, in squares of the board, of what the tiles take for one square.
 * @property {Tile[]} tiles In blocks, and in the order in which they are laid.
 * @property {Rect} [window] In blocks. It is absent where nothing is shown.
 * @property {ImageBitmap} [picture] Of the window, in place of tiles.
 */

/**
 * @param {Board} board
 * @returns {Patch}
 */
export const bare = (board) => ({ board, block: 1, tiles: [] });

/**
 * A small board is fetched whole.
 * @param {Board} board
 */
export const isSmall = (board) => area(whole(board)) <= 256 * 256;

/**
 * The size of block to show at a scale, or undefined if the board has no tiles to show from so far.
 * @param {Board} board
 * @param {number} scale
 */
export function blockFor(board, scale) {
  if (scale >= MIN_PITCH || (isSmall(board) && scale >= 1)) return 1;
  return isRecursive(board) ? Math.min(board.width, 2 ** Math.ceil(Math.log2(MIN_BLOCK_PITCH / scale))) : undefined;
}

/**
 * @param {Point} point
 * @param {number} block
 */
const blockOf = ({ x, y }, block) => ({ x: Math.floor(x / block), y: Math.floor(y / block) });

/**
 * @param {Camera} camera
 * @param {number} block
 * @returns {Rect}
 */
function blocksInView(camera, block) {
  const view = camera.visible();
  const first = blockOf(view, block);
  const last = blockOf({ x: view.x + view.width - 1, y: view.y + view.height - 1 }, block);
  return { ...first, width: last.x - first.x + 1, height: last.y - first.y + 1 };
}

/** @param {Rect} view */
const fitsAPicture = ({ width, height }) => Math.max(width, height) <= MAX_PICTURE_SIDE;

/**
 * The tiles of a patch that cover a square in view.
 * @param {Patch} patch
 * @param {Camera} camera
 */
export function tilesInView({ tiles, block }, camera) {
  const view = blocksInView(camera, block);
  /** @type {(x: number, y: number) => boolean} */
  const seen = (x, y) => covers(view, square({ x, y }));
  return tiles.filter(({ x, y, gap }) =>
    (gap !== "top-left" && seen(x, y)) || (gap !== "top-right" && seen(x + 1, y)) ||
    (gap !== "bottom-left" && seen(x, y + 1)) || (gap !== "bottom-right" && seen(x + 1, y + 1)));
}

/**
 * Whether a patch has all that a view should show.
 * @param {Patch} patch
 * @param {Camera} camera
 */
export function suffices({ board, block, window, picture }, camera) {
  const wanted = blockFor(board, camera.scale);
  if (!wanted && !fitsAPicture(camera.visible())) return !window;
  const rightKind = wanted ? wanted === block && !picture : picture !== undefined;
  return rightKind && window !== undefined && covers(window, blocksInView(camera, block));
}

/**
 * Fetches what is in view and some more around it.
 * @param {Board} board
 * @param {Camera} camera
 * @param {AbortSignal} signal
 * @returns {Promise<Patch>}
 */
export async function fetchPatch(board, camera, signal) {
  const block = blockFor(board, camera.scale);
  if (!block) return fetchPicture(board, camera.visible(), signal);
  const shrunk = { width: board.width / block, height: board.height / block, defect: board.defect && blockOf(board.defect, block) };
  const all = whole(shrunk);
  const window = isSmall(shrunk) ? all : clip(grow(blocksInView(camera, block), 0.2), all);
  /** @type {TilingAnswer} */
  const { tiles } = await ask("POST", "tiling", { body: { ...shrunk, window }, signal });
  return { board, block, window, tiles };
}

/**
 * If the view is too large for a picture, it still asks for one square, so that an impossible board is rejected.
 * @param {Board} board
 * @param {Rect} view
 * @param {AbortSignal} signal
 * @returns {Promise<Patch>}
 */
async function fetchPicture(board, view, signal) {
  if (!fitsAPicture(view)) {
    await ask("POST", "tiling", { body: { ...board, window: square(view) }, signal });
    return bare(board);
  }
  const window = clip(grow(view, 0.2), whole(board));
  const response = await send("POST", "tiling", { query: { format: "png" }, body: { ...board, window }, signal });
  const picture = await response.blob().then(createImageBitmap).catch(lost);
  signal.throwIfAborted();
  return { ...bare(board), window, picture };
}
