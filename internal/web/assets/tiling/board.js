// A board to tile, as the form has it, and as the address does: 16x16/5,3?step=30&view=0,0,8,8.

import { field } from "../common/dom.js";
import { readNumber, readOptional } from "../common/numbers.js";
import { clip, covers, square } from "../common/rect.js";
import { invalid } from "../common/rejection.js";
import { extent, place } from "../common/words.js";

const MAX_SIDE = 2 ** 52;
const [widthField, heightField, xField, yField] = ["width", "height", "x", "y"].map((name) => field(`tiling-${name}`));

/**
 * Whether the server tiles a board by divide and conquer.
 * @param {Board} board
 */
export const isRecursive = ({ width, height, defect }) =>
  defect !== undefined && width === height && width === 2 ** Math.round(Math.log2(width));

/**
 * @param {Board} board
 * @returns {Rect}
 */
export const whole = ({ width, height }) => ({ x: 0, y: 0, width, height });

/** @param {Board} board */
export const titleOf = (board) => (board.defect ? `${extent(board)} less ${place(board.defect)}` : extent(board));

/**
 * @typedef {object} Place What an address names.
 * @property {Board} board
 * @property {bigint} [step] Without it, every tile is laid.
 * @property {Rect} [view]
 */

/** @param {Place} place */
export function toAddress({ board: { width, height, defect }, step, view }) {
  const options = [step !== undefined && `step=${step}`, view && `view=${[view.x, view.y, view.width, view.height]}`].filter(Boolean).join("&");
  return `${width}x${height}${defect ? `/${defect.x},${defect.y}` : ""}${options && `?${options}`}`;
}

/**
 * Returns undefined for text that it cannot read.
 * @param {string} text
 * @returns {Place | undefined}
 */
export function fromAddress(text) {
  const [, width, height, x, y, query] = /^([1-9]\d*)x([1-9]\d*)(?:\/(\d+),(\d+))?\/?(\?.*)?$/.exec(text) ?? [];
  const board = { width: Number(width), height: Number(height), defect: x ? { x: Number(x), y: Number(y) } : undefined };
  const { step, view } = Object.fromEntries(new URLSearchParams(query));
  const readable = board.width <= MAX_SIDE && board.height <= MAX_SIDE && holdsItsDefect(board) &&
    /^\d*$/.test(step ?? "") && /^(\d+,\d+,\d+,\d+)?$/.test(view ?? "");
  if (!readable) return undefined;
  const [left, top, columns, rows] = view?.split(",").map(Number) ?? [];
  return {
    board,
    step: step ? BigInt(step) : undefined,
    view: view ? clip({ x: left, y: top, width: columns, height: rows }, whole(board)) : undefined,
  };
}

/** @param {Board} board */
const holdsItsDefect = (board) => !board.defect || covers(whole(board), square(board.defect));

/** @returns {Board} */
export function readForm() {
  const [width, height] = [widthField, heightField].map(readNumber);
  const [x, y] = [xField, yField].map(readOptional);
  if (x === undefined && y === undefined) return { width, height };
  if (x === undefined || y === undefined) throw invalid("Give the defect both x and y, or neither.");
  const board = { width, height, defect: { x, y } };
  if (!holdsItsDefect(board)) throw invalid(`The defect ${place(board.defect)} is off the board.`);
  return board;
}

/** @param {Board} board */
export function fillForm({ width, height, defect }) {
  widthField.value = spellSide(width);
  heightField.value = spellSide(height);
  xField.value = String(defect?.x ?? "");
  yField.value = String(defect?.y ?? "");
}

/** @param {number} side */
function spellSide(side) {
  const exponent = Math.round(Math.log2(side));
  return exponent > 16 && side === 2 ** exponent ? `2^${exponent}` : String(side);
}
