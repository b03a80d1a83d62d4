// Makes a game of a file or of pasted text. Either goes to the server as it is, and the server says what it holds.

/** @import { Game, Terms } from "./game.js" */
import { ask, ignoring } from "../common/api.js";
import { Rejection, invalid } from "../common/rejection.js";
import { sentence } from "../common/words.js";
import { newGame, score, termsOf, warns } from "./game.js";

/** The API takes larger boards, but lists every empty point of them, which is more than a page should hold. */
const MAX_SHOWN_SIDE = 256;
/** Enough for such a board with spaces between its points, in UTF-16. */
const MAX_BOARD_BYTES = 5 * MAX_SHOWN_SIDE ** 2;
const MAX_RECORD_BYTES = 4 << 20;
const TOO_LARGE = `That is too large. This page shows boards of up to ${MAX_SHOWN_SIDE} points a side, and records of up to 4 MiB.`;

/** The start of an SGF record. */
const RECORD = /\(\s*;|\(\s*[A-Z]+\s*\[/;
/** The codes with which the server rejects what it is given to read. */
const UNREADABLE = ["malformed", "invalid", "invalid_coordinate", "too_large"];
/** The warnings that need the whole record. Later requests send only its stones and its result. */
const ABOUT_THE_RECORD = /^(rules_|komi_|handicap_|marks_|not_counted|more_games|stray_moves|unclosed_record)/;

/**
 * @typedef {object} Reading
 * @property {Game} game
 * @property {Region | "off the board"} [asked] The answer, if the text asks about a point.
 */

/**
 * @param {Blob} source
 * @param {AbortSignal} signal
 * @returns {Promise<Reading>}
 */
export async function read(source, signal) {
  if (source.size > MAX_RECORD_BYTES) throw invalid(TOO_LARGE);
  const buffer = await source.arrayBuffer().catch(() => Promise.reject(invalid("The file cannot be read.")));
  const ascii = new TextDecoder("latin1").decode(buffer).replace(/[^\x01-\x7f]/g, ""); // This drops a BOM, and the zeros of UTF-16.
  try {
    if (!RECORD.test(ascii)) return await readBoard(new Blob([buffer]), ascii, signal);
    return { game: await readRecord(Array.from(new Uint8Array(buffer), (byte) => String.fromCharCode(byte)).join(""), {}, signal) };
  } catch (error) {
    throw error instanceof Rejection && UNREADABLE.includes(error.code) ? reword(error) : error;
  }
}

/**
 * What a record says depends on the rules: Chinese rules take KM[3.75] as 7.5, and pay White for handicap stones.
 * So it is read again under the rules that the user chose.
 * @param {Game} game
 * @param {AbortSignal} signal
 * @returns {Promise<Game>}
 */
export async function underItsRules(game, signal) {
  const { scored, source, terms: { rules } } = game;
  if (!scored || !source.record || !rules || rules === source.terms.rules) return game;
  // A record inside JSON that names the rules cannot be given others.
  const again = await readRecord(source.record, { rules }, signal).catch(ignoring("malformed"));
  return again ? { ...game, source: { ...again.source, dead: source.dead } } : game;
}

/**
 * @param {string} record
 * @param {Terms} terms
 * @param {AbortSignal} signal
 */
async function readRecord(record, terms, signal) {
  const body = new Blob([Uint8Array.from(record, (byte) => byte.charCodeAt(0))]);
  let rejection;
  // If its komi or handicap cannot be read, override as few of them as possible.
  for (const standIns of [{}, { komi: 0 }, { handicap: 0 }, { komi: 0, handicap: 0 }]) {
    try {
      const count = await score(body, { ...terms, ...standIns }, undefined, signal);
      return await gameOfRecord(record, count, Object.keys(standIns), signal);
    } catch (error) {
      if (!(error instanceof Rejection && error.code === "invalid")) throw error;
      rejection = error;
    }
  }
  throw rejection;
}

/**
 * @param {string} record
 * @param {Count} count
 * @param {string[]} unreadable The names of the terms that the record spells badly.
 * @param {AbortSignal} signal
 */
async function gameOfRecord(record, count, unreadable, signal) {
  const terms = termsOf(count);
  // A bare board gets the usual komi of its rules.
  if (unreadable.includes("komi")) terms.komi = (await score({ board: count.board }, { ...terms, komi: undefined }, [], signal)).komi;
  const warnings = [
    ...unreadable.map((term) => ({ code: `${term}_doubtful`, detail: `The record's ${term} cannot be read, so the usual one was used.` })),
    ...count.warnings.filter(({ code }) => ABOUT_THE_RECORD.test(code)),
  ];
  const agreed = warns(count, "differs_from_record") ? undefined : count.count;
  const outcome = warns(count, "not_counted") ? { result: count.result, winner: count.winner } : undefined;
  return newGame(count.board, true, { terms, warnings, result: count.recorded_result, agreed, outcome, dead: markedDead(count), record });
}

/**
 * The dead stones, unless the source left them to the estimate or to Tromp-Taylor's rules, which have none.
 * @param {Count} count
 */
function markedDead({ dead, dead_source, rules }) {
  return dead_source === "estimate" || (dead_source === "none" && rules === "tromp-taylor") ? undefined : dead;
}

/**
 * Keeps the terms that a JSON board gives, and not those that the server assumed.
 * @param {Count} count
 */
function gameOfBoard(count) {
  const terms = termsOf(count);
  if (warns(count, "rules_assumed")) delete terms.rules;
  if (warns(count, "komi_assumed")) delete terms.komi;
  if (warns(count, "captures_assumed")) terms.byBlack = terms.byWhite = undefined;
  const dead = markedDead(count);
  return newGame(count.board, (terms.rules ?? terms.komi ?? terms.byBlack ?? dead) !== undefined, { terms, dead });
}

/**
 * @param {Blob} body
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<Reading>}
 */
async function readBoard(body, text, signal) {
  // Only the score's response has the stones, and only the territory's has the answer to a point.
  const count = await score(body, {}, undefined, signal).catch(ignoring(...UNREADABLE));
  if (!count && body.size > MAX_BOARD_BYTES) throw invalid(TOO_LARGE);
  try {
    const answer = await askTerritory(body, signal);
    return { game: count ? gameOfBoard(count) : newGame(await findRows(text, answer, signal), false), asked: answer.territory };
  } catch (error) {
    if (!count || !(error instanceof Rejection) || error.transient) throw error;
    return { game: gameOfBoard(count), asked: error.code === "invalid_coordinate" ? "off the board" : undefined };
  }
}

/**
 * @param {Blob | object} body
 * @param {AbortSignal} signal
 * @returns {Promise<TerritoryAnswer>}
 */
const askTerritory = (body, signal) => ask("POST", "territory", { body, query: { format: "json" }, signal });

/**
 * Finds the stones of a board that the server can flood but not score, such as a large one. They are
 * the lines of the text that look like its rows, and are believed only if they get the same answer as the text.
 * @param {string} text
 * @param {TerritoryAnswer} answer
 * @param {AbortSignal} signal
 */
async function findRows(text, answer, signal) {
  const { width, height, territory } = answer;
  if (Math.max(width, height) > MAX_SHOWN_SIDE) throw invalid(TOO_LARGE);
  const board = text.toUpperCase().split(/["\r\n]|\\N/)
    .filter((line) => /^[BWXO.+\s]+$/.test(line))
    .map((line) => (line.length === width ? line.replace(/\s/g, ".") : line.replace(/\s/g, "")))
    .filter((row) => row.length === width)
    .map((row) => row.replaceAll("X", "B").replaceAll("O", "W").replaceAll("+", "."));
  if (board.length === height) {
    const askedOfAStone = territory?.points.length === 0;
    if (askedOfAStone) return board; // That answer has no points to compare.
    const again = await askTerritory({ board, point: territory?.points[0] }, signal);
    if (JSON.stringify(again) === JSON.stringify(answer)) return board;
  }
  throw invalid("This page can show that board only as plain rows of B, W and dots.");
}

/**
 * Keeps what a rejection says of the text, and leaves out what it says of requests.
 * @param {Rejection} rejection
 */
function reword(rejection) {
  const { problem } = rejection;
  if (!problem.detail) return rejection;
  if (problem.code === "malformed" && /^(the body|\/)/.test(problem.detail)) {
    return new Rejection(problem, "That is neither a board nor an SGF record. A .gib, .ngf or .ugf record must be converted to SGF first.");
  }
  const [cause, ...advice] = problem.detail.replace(/^\/\S+/, "the board").split("; ");
  return new Rejection(problem, sentence([cause, ...advice.filter((clause) => !/curl|query|JSON|errors/.test(clause))].join("; ")));
}
