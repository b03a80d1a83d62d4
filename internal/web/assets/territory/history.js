/** @import { Game, Analysis } from "./game.js" */
import { Latest } from "../common/api.js";
import { Stored } from "../common/storage.js";
import { analyse } from "./game.js";
import { underItsRules } from "./reading.js";

const MAX_UNDO = 200;
/** A reload may follow an upgrade, so a Game of another shape needs another name here. */
const stored = new Stored("sessionStorage", "game");

/**
 * The game that was on show before a reload.
 * @returns {Game | undefined}
 */
export const storedGame = () => JSON.parse(stored.read() || "null") ?? undefined;

/** The games that have been on show, for Undo. A change shows at once, and is taken back unless the server analyses it. */
export class History {
  /** @type {Analysis | undefined} Of the last game that the server analysed, which is behind while a change is pending. */
  analysis;
  /** @type {Game[]} Up to that game. */
  #analysed = [];
  /** @type {Game[]} Up to the current game. Quick clicks build on this, and so add up. */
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
    return this.#games !== this.#analysed;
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
      this.analysis = await analyse(await underItsRules(game, signal), signal);
      this.#analysed = games;
      stored.write(JSON.stringify(game));
      return this.analysis;
    } finally {
      if (!signal.aborted) this.#games = this.#analysed;
      this.#changed();
    }
  }
}
