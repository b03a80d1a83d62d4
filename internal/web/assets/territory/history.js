/** @import { Game, Analysis } from "./game.js" */
import { Latest } from "../common/api.js";
import { Stored } from "../common/storage.js";
import { analyze } from "./game.js";
import { underItsRules } from "./reading.js";

const MAX_UNDO = 200;
/** A reload may follow an upgrade, so a Game of another shape needs another name here. */
const stored = new Stored("sessionStorage", "game");

/**
 * The game that was on show before a reload.
 * @returns {Game | undefined}
 */
export const storedGame = () => JSON.parse(stored.read() || "null") ?? undefined;

/** The games that have been on show, for Undo. A change shows at once, and is taken back unless the server analyzes it. */
export class History {
  /** @type {Analysis | undefined} That of the last game that the server analyzed. It lags while a change is pending. */
  analysis;
  /** @type {Game[]} The history up to that game. */
  #analyzed = [];
  /** @type {Game[]} The history with pending changes, so that quick clicks build on each other. */
  #games = [];
  #requests = new Latest();
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  get game() {
    return this.#games.at(-1);
  }

  get pending() {
    return this.#games !== this.#analyzed;
  }

  get canUndo() {
    return this.#games.length > 1;
  }

  /** @param {Game} game */
  push(game) {
    return this.#moveTo([...this.#games.slice(-MAX_UNDO), game]);
  }

  undo() {
    return this.#moveTo(this.#games.slice(0, -1));
  }

  /** @param {Game[]} games */
  async #moveTo(games) {
    const signal = this.#requests.next();
    const game = games[games.length - 1];
    this.#games = games;
    this.#changed();
    try {
      this.analysis = await analyze(await underItsRules(game, signal), signal);
      this.#analyzed = games;
      stored.write(JSON.stringify(game));
      return this.analysis;
    } finally {
      if (!signal.aborted) this.#games = this.#analyzed;
      this.#changed();
    }
  }
}
