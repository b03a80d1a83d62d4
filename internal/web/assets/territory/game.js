// A game, the changes that can be made to it, and what the server says of it.

import { ask } from "../common/api.js";
import { samePoint } from "../common/rect.js";

const MAX_SCORED_SIDE = 52;

/**
 * @typedef {object} Terms
 * @property {string} [rules]
 * @property {number} [komi]
 * @property {number} [handicap]
 * @property {Count["captures"]} [captures]
 *
 * @typedef {object} Game A plain value, which is never changed in place, so that it can be undone and stored.
 * @property {string[]} rows In B, W and dots.
 * @property {boolean} scored Whether it is shown by the rules of Go, rather than by flood fill.
 * @property {Terms} terms Those that the user gave.
 * @property {Point[]} [dead] The user's marks. Without them the record's own count, or else an estimate.
 * @property {GameRecord} [record] Until a stone is changed.
 *
 * @typedef {object} GameRecord
 * @property {string} bytes One character for each byte, since only the server can tell the character set.
 * @property {Terms} terms As the server read them.
 * @property {string} [remark] What had to be assumed to read it.
 *
 * @typedef {object} Analysis
 * @property {string[]} ownership Rows of b, w, n for nobody, and dots.
 * @property {Count} [count] If the game is scored.
 */

/** @param {Game} game */
export const canBeScored = ({ rows }) => Math.max(rows.length, rows[0].length) <= MAX_SCORED_SIDE;

/**
 * @param {Count} count
 * @returns {Terms}
 */
export const termsOf = ({ rules, komi, handicap, captures }) => ({ rules, komi, handicap, captures });

/**
 * Puts a stone on a point, or lifts the one there if it is of that colour.
 * @param {Game} game
 * @param {Point} at
 * @param {string} stone B, W, or a dot to lift.
 * @param {Point[]} dead The stones that are shown as dead. They stay so, as an estimate would kill stones as they were placed.
 * @returns {Game}
 */
export function withStone({ rows, scored, terms, record }, at, stone, dead) {
  const row = [...rows[at.y]];
  row[at.x] = row[at.x] === stone ? "." : stone;
  return {
    rows: rows.with(at.y, row.join("")),
    scored,
    terms: { ...record?.terms, ...terms },
    dead: scored ? dead.filter((other) => !samePoint(at, other)) : undefined,
  };
}

/**
 * @param {Blob | object} position
 * @param {Terms} terms
 * @param {Point[] | undefined} dead
 * @param {AbortSignal} signal
 * @returns {Promise<Count>}
 */
export function score(position, { captures, ...terms }, dead, signal) {
  const query = { ...terms, captures: captures && `${captures.black},${captures.white}`, dead: dead?.flatMap(({ x, y }) => [x, y]).join() };
  return ask("POST", "territory/score", { body: position, query, signal });
}

/**
 * @param {Game} game
 * @param {AbortSignal} signal
 * @returns {Promise<Analysis>}
 */
export async function analyse({ rows, scored, terms, dead, record }, signal) {
  if (!scored) return floodFill(rows, signal);
  const position = record ? new Blob([Uint8Array.from(record.bytes, (byte) => byte.charCodeAt(0))]) : { board: rows };
  const count = await score(position, terms, dead, signal);
  return { ownership: count.ownership, count };
}

/**
 * @param {string[]} board
 * @param {AbortSignal} signal
 * @returns {Promise<Analysis>}
 */
async function floodFill(board, signal) {
  /** @type {{territories: Territories}} */
  const { territories } = await ask("POST", "territory", { body: { board }, signal });
  const owners = board.map((row) => Array.from(row, () => "."));
  for (const { x, y } of territories.black) owners[y][x] = "b";
  for (const { x, y } of territories.white) owners[y][x] = "w";
  for (const { x, y } of territories.none) owners[y][x] = "n";
  return { ownership: owners.map((row) => row.join("")) };
}

/**
 * The empty region around a point, once the dead stones are lifted.
 * @param {string[]} board
 * @param {Point[] | undefined} dead
 * @param {Point} point
 * @param {AbortSignal} signal
 */
export async function regionAt(board, dead, point, signal) {
  /** @type {{territory: Region}} */
  const { territory } = await ask("POST", "territory", { body: { board, dead, point }, signal });
  return territory;
}
