// A game, the changes that can be made to it, and what the server says of it.

import { ask } from "../common/api.js";
import { place } from "../common/words.js";

const MAX_SCORED_SIDE = 52;
const SGF_LINES = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/** A recorded result that a count can match: a winner with a margin, or a draw. */
const EXACT_RESULT = /(^[bw]|[黑黒白흑백]|先番).*[\d半반]|^0(\.0*)?$|draw|jigo/i;

/**
 * @typedef {object} Terms
 * @property {string} [rules]
 * @property {number} [komi]
 * @property {number} [handicap]
 * @property {number} [byBlack] The stones that Black took in play.
 * @property {number} [byWhite]
 * @property {boolean} [fill_dame]
 *
 * @typedef {object} Game What the user and the file have said, and never an estimate. It is not changed in place, so that it can be undone.
 * @property {string[]} rows In B, W and dots.
 * @property {boolean} scored Whether it is shown by the rules of Go, rather than by flood fill.
 * @property {Terms} terms Those that the user gave. They override the source's.
 * @property {Record<string, boolean | undefined>} marks Whether the user marked the stone at a place dead or alive.
 * @property {Source} source
 *
 * @typedef {object} Source What the file or the text said besides its stones, as the server read it.
 * @property {Terms} terms
 * @property {Warning[]} warnings
 * @property {string} [result] As it is recorded.
 * @property {string} [agreed] A count that the server found to match that result.
 * @property {Pick<Count, "result" | "winner">} [outcome] If the game ended without a count.
 * @property {Point[]} [dead] The stones that it marks as dead, until a stone is changed.
 * @property {string} [record] An SGF record, with one character for each byte, since only the server can tell its character set.
 *
 * @typedef {object} Analysis
 * @property {string[]} ownership Rows of b, w, n for nobody, and dots.
 * @property {Count} [count] If the game is scored.
 * @property {Fills} [fills] Likewise.
 * @property {"matches" | "differs from"} [comparison] Of the count with the recorded result.
 *
 * @typedef {{black: number, white: number, enclosed: Point[]}} Fills What the fills add to the count, and the points that they enclose.
 */

/** @type {(rows: string[], scored: boolean, source?: Partial<Source>) => Game} */
export const newGame = (rows, scored, source) => ({ rows, scored, terms: {}, marks: {}, source: { terms: {}, warnings: [], ...source } });

/** @param {Game} game */
export const canBeScored = ({ rows }) => Math.max(rows.length, rows[0].length) <= MAX_SCORED_SIDE;

/**
 * @param {Count} count
 * @returns {Terms}
 */
export const termsOf = ({ rules, komi, handicap, captures, fill_dame }) =>
  ({ rules, komi, handicap, fill_dame, byBlack: captures.black, byWhite: captures.white });

/** @type {(count: Count, code: string) => boolean} */
export const warns = (count, code) => count.warnings.some((warning) => warning.code === code);

/**
 * Puts a stone on a point, or lifts the one there if it is of that color.
 * @param {Game} game
 * @param {Point} at
 * @param {string} stone B, W, or a dot to lift.
 * @returns {Game}
 */
export function withStone(game, at, stone) {
  const row = [...game.rows[at.y]];
  row[at.x] = row[at.x] === stone ? "." : stone;
  const rows = game.rows.with(at.y, row.join(""));
  return { ...game, rows, marks: { ...game.marks, [place(at)]: undefined }, source: { ...game.source, dead: undefined } };
}

/** @type {(game: Game, chain: Chain, dead: boolean) => Game} */
export const withMark = (game, { points }, dead) =>
  ({ ...game, marks: { ...game.marks, ...Object.fromEntries(points.map((point) => [place(point), dead])) } });

/**
 * Whether the user has marked a chain dead, alive, or not at all. One live mark makes it alive. It is dead only if all its
 * stones are marked dead, since a dead stone may have been joined to a living wall.
 * @param {Game} game
 * @param {Chain} chain
 */
export function markOf({ marks }, { points }) {
  const fates = points.map((point) => marks[place(point)]);
  if (fates.includes(false)) return false;
  return fates.includes(undefined) ? undefined : true;
}

/**
 * @param {Blob | object} position
 * @param {Terms} terms
 * @param {Point[] | undefined} dead
 * @param {AbortSignal} signal
 * @returns {Promise<Count>}
 */
export function score(position, { byBlack, byWhite, ...terms }, dead, signal) {
  const captures = (byBlack ?? byWhite) === undefined ? undefined : `${byBlack ?? 0},${byWhite ?? 0}`;
  return ask("POST", "territory/score", { body: position, query: { ...terms, captures, dead: dead?.flatMap(({ x, y }) => [x, y]).join() }, signal });
}

/**
 * A board with a recorded result is sent as a record, so that the server judges the count against that result.
 * @param {Game} game
 */
function positionOf({ rows, source: { result } }) {
  if (!result) return { board: rows };
  const stones = ["B", "W"].map((color) => {
    const points = rows.flatMap((row, y) => [...row].flatMap((stone, x) => (stone === color ? `[${SGF_LINES[x]}${SGF_LINES[y]}]` : [])));
    return points.length > 0 ? `A${color}${points.join("")}` : "";
  });
  return { sgf: `(;SZ[${rows[0].length}:${rows.length}]RE[${result.replace(/[\]\\]/g, "\\$&")}]${stones.join("")})` };
}

/**
 * Has the server estimate the dead stones, applies the user's marks, and has it count before and after the fills.
 * @param {Game} game
 * @param {AbortSignal} signal
 * @returns {Promise<Analysis>}
 */
export async function analyze(game, signal) {
  if (!game.scored) return floodFill(game.rows, signal);
  const { source } = game;
  const given = Object.entries(game.terms).filter(([, value]) => value !== undefined);
  const [position, terms] = [positionOf(game), { ...source.terms, ...Object.fromEntries(given) }];
  const judged = await score(position, terms, source.dead, signal);

  const chains = judged.chains.map((chain) => {
    const dead = markOf(game, chain);
    return dead === undefined ? chain : { ...chain, dead, unsure: false };
  });
  const marked = chains.some((chain, i) => chain !== judged.chains[i]);
  const dead = chains.filter((chain) => chain.dead).map(({ points }) => points[0]);
  const [before, after] = await Promise.all([false, true].map((fill_dame) =>
    (marked || fill_dame !== judged.fill_dame ? score(position, { ...terms, fill_dame }, dead, signal) : judged)));
  const count = judged.fill_dame ? after : before;
  const fills = {
    black: count.black.territory - before.black.territory,
    white: count.white.territory - before.white.territory,
    enclosed: after.ownership.flatMap((row, y) =>
      [...row].flatMap((owner, x) => (owner !== "." && before.ownership[y][x] === "." ? [{ x, y }] : []))),
  };

  // Drop the source's warnings about komi, rules, handicap or marks that the user has replaced.
  const replaced = [...given.map(([term]) => term), ...(marked || !source.dead ? ["marks"] : [])];
  const warnings = [...source.warnings.filter(({ code }) => !replaced.includes(code.split("_")[0])), ...count.warnings];
  const differs = warns(count, "differs_from_record") && count.count !== source.agreed;
  const comparison = differs ? "differs from" : EXACT_RESULT.test(source.result ?? "") ? "matches" : undefined;
  return { ownership: count.ownership, fills, comparison, count: { ...count, ...source.outcome, chains, warnings, dead_source: judged.dead_source } };
}

/**
 * Estimates whose border is open at a point, which the API does not say. With all gaps closed, each region beside the point
 * votes, by its size, for the color of most of the live stones around it.
 * @param {Count} count
 * @param {Point} gap
 */
export function borderColor({ board, chains, open_points }, gap) {
  const cells = board.map((row) => [...row]);
  // Stones that only look dead because of the gap are among the unsure ones.
  for (const { x, y } of chains.flatMap(({ dead, unsure, points }) => (dead && !unsure ? points : []))) cells[y][x] = ".";
  for (const { x, y } of open_points) cells[y][x] = "#";
  /** @param {Point} point */
  const around = ({ x, y }) => [{ x: x - 1, y }, { x: x + 1, y }, { x, y: y - 1 }, { x, y: y + 1 }];
  let blackLead = 0;
  for (const start of around(gap)) {
    let [size, black, white] = [0, 0, 0];
    const queue = [start];
    for (const point of queue) {
      const cell = cells[point.y]?.[point.x];
      if (cell === "B") black++;
      if (cell === "W") white++;
      if (cell !== ".") continue;
      cells[point.y][point.x] = "#";
      size++;
      queue.push(...around(point));
    }
    blackLead += ((size + 0.1) * (black - white)) / (black + white || 1); // Adjacent stones break a tie.
  }
  return blackLead > 0 ? "BLACK" : "WHITE";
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
