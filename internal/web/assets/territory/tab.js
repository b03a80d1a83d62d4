// The Territory tab.

/** @import { Analysis, Game, Terms } from "./game.js" */
import { Latest } from "../common/api.js";
import { button, byId, choose, chosen, dialog, field, onPress, takesText } from "../common/dom.js";
import { samePoint } from "../common/rect.js";
import { Rejection } from "../common/rejection.js";
import { Status } from "../common/status.js";
import { counted, place } from "../common/words.js";
import { Stage } from "../stage/stage.js";
import { canBeScored, markOf, newGame, regionAt, withMark, withStone } from "./game.js";
import { drawGoban } from "./goban.js";
import { History, storedGame } from "./history.js";
import { read } from "./reading.js";
import { finishTyping, onTermsChange, showAnalysis } from "./sheet.js";
import { listenForSources } from "./sources.js";
import { PLAYERS, regionVerdict, summary, warningsOf } from "./verdict.js";

const SAMPLE = newGame([
  "..BW.....",
  ".BBWW.WB.",
  "..BBW.W..",
  "W..BW....",
  ".BBBWW...",
  ".B.BBW...",
  "..BBWWW..",
  ".BBWW.W..",
  "..BW.....",
], true, { terms: { rules: "japanese", komi: 6.5, byBlack: 0, byWhite: 0 } });

/** @type {Record<string, string | undefined>} */
const STONES = { B: "black stone", W: "white stone" };

/** @type {Point[]} */
let region = [];
/** How many games are being opened. Meanwhile edits are ignored, since they would be lost or would cancel the opening. */
let opening = 0;

const readings = new Latest();
const regions = new Latest();
const history = new History(show);
const status = new Status("territory-status");
/** @type {Stage} */
const stage = new Stage("territory-stage", {
  draw(pen, camera) {
    const { game, analysis } = history;
    if (game) drawGoban(pen, camera, game.rows, analysis && sameSize(game.rows, analysis.ownership) ? analysis : undefined, region);
  },
  home: () => stage.camera.world,
  pick,
  describe: ({ x, y }) => STONES[history.game?.rows[y]?.[x] ?? ""] ?? "",
});

export async function enter() {
  if (history.game || opening > 0) return;
  await status.attempt("Counting", async () => {
    await history.push(storedGame() ?? SAMPLE);
  });
  // If a dropped file led here, what is said of that file matters more.
  if (history.analysis && status.empty) status.say(`${summary(history.analysis)} Click a point to see whose it is, or drop an SGF file anywhere.`);
}

/** @type {(a: string[], b: string[]) => boolean} */
const sameSize = (a, b) => a.length === b.length && a[0].length === b[0].length;

function show() {
  const { game, analysis, pending } = history;
  regions.cancel();
  region = [];
  stage.wait(pending || opening > 0);
  stage.redraw();
  byId("territory-sheet").ariaBusy = String(pending);
  button("territory-undo").disabled = !history.canUndo;
  if (!game) return;

  choose("territory-mode", game.scored ? "score" : "flood");
  field("territory-score").disabled = !canBeScored(game);
  if (analysis && !pending) showAnalysis(game, analysis);
  const [width, height] = [game.rows[0].length, game.rows.length];
  if (width !== stage.camera.world.width || height !== stage.camera.world.height || !analysis) {
    stage.camera.world = { x: 0, y: 0, width, height };
    stage.frame();
  }
}

/**
 * @param {(game: Game) => Game} next
 * @param {string} [done]
 */
const change = (next, done) => move(() => history.push(next(history.game ?? SAMPLE)), done);

/**
 * Takes a step in the history, and says how the game then stands. If that fails, the game is as it was, and the message says so.
 * @param {() => Promise<Analysis>} step
 * @param {string} [done] Goes before the result.
 */
function move(step, done = "") {
  if (opening > 0) return show();
  status.attempt("Counting", async () => {
    try {
      status.say(`${done} ${summary(await step())}`.trim());
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      show();
      throw new Rejection(error.problem, `${error.message} Nothing was changed.`);
    }
  });
}

/**
 * Shows another game. If the server rejects it, the one on show stays.
 * @param {Blob} source
 * @param {string} name
 */
async function open(source, name) {
  finishTyping();
  opening++;
  show();
  try {
    const { game, asked } = await read(source, readings.next());
    const analysis = await history.push(game);
    const caution = warningsOf(analysis).length > 0 ? " See the warnings under the score." : "";
    choose("territory-tool", "inspect");
    stage.frame();
    if (!asked) status.say(`Opened ${name}. ${summary(analysis)}${caution}`);
    else if (asked === "off the board") status.say("The point that the text asks about is off the board.", { rejected: true });
    else showRegion(asked, "at the point that the text asks about");
  } finally {
    opening--;
    stage.wait(history.pending || opening > 0);
  }
}

/** @param {Point} at */
function pick(at) {
  const { game, analysis } = history;
  if (!game || opening > 0) return;
  const tool = chosen("territory-tool") ?? "inspect";
  const stone = game.rows[at.y][at.x];
  if (tool === "." && stone === ".") return;
  if (tool !== "inspect") return change((current) => withStone(current, at, tool));
  if (game.scored && stone !== ".") {
    const chain = analysis?.count?.chains.find(({ points }) => points.some((point) => samePoint(point, at)));
    return chain && toggle(chain, !(markOf(game, chain) ?? chain.dead));
  }
  if (history.pending) return;
  status.attempt(`Looking at ${place(at)}`, async () => {
    showRegion(await regionAt(game.rows, analysis?.count?.dead, at, regions.next()), `around ${place(at)}`);
  });
}

/**
 * @param {Region} found
 * @param {string} where
 */
function showRegion(found, where) {
  region = found.points;
  stage.redraw();
  status.say(region.length === 0 ? "That point holds a stone, so it is nobody's territory." : regionVerdict(found, where, history.analysis?.count));
}

/**
 * @param {Chain} chain
 * @param {boolean} dead
 */
function toggle(chain, dead) {
  const done = `${PLAYERS[chain.color]}'s chain of ${counted(chain.points.length, "stone")} is now ${dead ? "dead" : "alive"}.`;
  change((game) => withMark(game, chain, dead), done);
}

/** @param {() => Terms} readChange */
function changeTerms(readChange) {
  /** @type {Terms | undefined} It is read only once, since a failure puts the old value back in the form before "Try again". */
  let entered;
  change((game) => {
    entered ??= readChange();
    return { ...game, terms: { ...game.terms, ...entered } };
  });
}

function undo() {
  if (history.canUndo) move(() => history.undo(), "Undone.");
}

listenForSources({ status, open, cancel: () => readings.cancel(), currentText: () => history.game?.rows.join("\n") ?? "" });
onTermsChange(changeTerms);
byId("territory-mode").onchange = () => {
  const scored = chosen("territory-mode") === "score";
  change((game) => ({ ...game, scored }));
};
button("territory-reset").onclick = () => change((game) => ({ ...game, marks: {} }));
button("territory-undo").onclick = undo;
document.addEventListener("keydown", (event) => {
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
  if (isUndo && !takesText(event.target) && !byId("territory-view").hidden) undo();
});

button("territory-new").onclick = () => dialog("new-dialog").showModal();
onPress("new-sizes", (size) => {
  dialog("new-dialog").close();
  if (!size) return;
  choose("territory-tool", "B");
  change(() => newGame(Array(Number(size)).fill(".".repeat(Number(size))), false));
});
