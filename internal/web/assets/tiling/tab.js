// The Tiling tab.

/** @import { Place } from "./board.js" */
/** @import { Patch } from "./patch.js" */
import { go, replacePlace } from "../common/address.js";
import { Latest } from "../common/api.js";
import { button, onPress, onSubmit, write } from "../common/dom.js";
import { clip, covers } from "../common/rect.js";
import { Rejection, invalid, isAbort } from "../common/rejection.js";
import { Status } from "../common/status.js";
import { counted, extent, sentence } from "../common/words.js";
import { Stage } from "../stage/stage.js";
import { fillForm, fromAddress, readForm, titleOf, toAddress, whole } from "./board.js";
import { drawTiling } from "./draw.js";
import { bare, blockFor, fetchPatch, suffices } from "./patch.js";
import { savePicture } from "./save.js";
import { Steps } from "./steps.js";

/** The view and the step go into the address at most this often. Browsers limit how fast it may change. */
const ADDRESS_MS = 400;

/** @type {Board} The board that the address names. */
let board = { width: 16, height: 16, defect: { x: 5, y: 3 } };
/** @type {Patch} What is drawn. While a new defect waits for its tiling, this is the old one, with its own defect. */
let patch = bare(board);
/** @type {"untiled" | "tiling" | "tiled" | "fetching"} Only a tiled board fetches more as the view moves. */
let state = "untiled";
/** An address that cannot be read stays as it is, so that the user can fix it. */
let addressReadable = true;
/** @type {number | undefined} */
let addressTimer;

const requests = new Latest();
const status = new Status("tiling-status");
const steps = new Steps(() => {
  stage.redraw();
  write("tiling-notice", notice());
  addressTimer ??= setTimeout(() => {
    addressTimer = undefined;
    writeAddress();
  }, ADDRESS_MS);
});
/** @type {Stage} */
const stage = new Stage("tiling-stage", {
  draw: (pen, camera) => drawTiling(pen, camera, patch, steps.tiles, steps.laid),
  home: () => whole(board),
  pick: (defect) => go("tiling", toAddress({ board: { ...board, defect }, view: here().view })),
  moved() {
    show(patch);
    status.review();
    followView();
  },
});

/** @returns {Place} */
function here() {
  const showsAll = covers(stage.view, whole(board)) && blockFor(board, stage.camera.scale);
  return { board, step: steps.reached, view: showsAll ? undefined : stage.view };
}

function writeAddress() {
  if (addressReadable) replacePlace("tiling", toAddress(here()));
}

/** @param {string} text */
export function enter(text) {
  const asked = text ? fromAddress(text) : { board };
  const next = asked ?? { board };
  const afresh = extent(next.board) !== extent(board) || state === "untiled";
  const moved = afresh || toAddress({ board, view: next.view }) !== toAddress({ board, view: here().view });
  const needsTiles = afresh || titleOf(next.board) !== titleOf(board);
  addressReadable = asked !== undefined;
  board = next.board;
  steps.pause();
  steps.reached = next.step;
  if (needsTiles) state = "tiling";
  if (afresh) [patch, stage.camera.world] = [bare(board), whole(board)];
  if (moved) frame(next.view);
  show(patch);
  writeAddress();
  fillForm(board);
  if (needsTiles) status.attempt(`Tiling ${titleOf(board)}`, tile);
  else if (state === "tiled") summarize();
}

export const leave = () => steps.pause();

onSubmit("tiling-form", () => status.attempt("Tiling", async () => go("tiling", toAddress({ board: readForm() }))));
onPress("tiling-samples", (place) => go("tiling", place));
onPress("tiling-save", (format) => status.attempt("Saving", async () => {
  summarize(` Saved ${await savePicture(format, stage.camera, patch, steps)}.`);
}));
button("tiling-find").onclick = () => status.attempt("Tiling", async () => {
  const typed = readForm();
  if (!typed.defect) throw invalid("Give the defect's x and y first.");
  go("tiling", toAddress({ board: typed, step: titleOf(typed) === titleOf(board) ? steps.reached : undefined, view: nearDefect(typed) }));
});

/** @param {Rect | undefined} view Without it, all of the board, unless no tiles can be shown from so far. */
function frame(view) {
  stage.frame(view);
  if (!view && !blockFor(board, stage.camera.scale)) stage.frame(nearDefect(board));
}

/** @param {Board} of */
function nearDefect(of) {
  const { x, y } = of.defect ?? { x: 0, y: 0 };
  return clip({ x: x - 12, y: y - 12, width: 25, height: 25 }, whole(of));
}

async function tile() {
  state = "tiling";
  try {
    await load();
  } catch (error) {
    if (isAbort(error)) throw error;
    state = "untiled";
    show(bare(board));
    throw error instanceof Rejection && error.code === "untileable" ? whyUntileable(error) : error;
  }
  summarize();
  followView();
}

/**
 * Keeps the server's reason, without the advice that follows it on how to write a request.
 * @param {Rejection} rejection
 */
const whyUntileable = ({ problem }) => new Rejection(problem, sentence(problem.detail?.split(";")[0] ?? ""));

async function load() {
  const signal = requests.next();
  stage.wait(true);
  try {
    const fetched = await fetchPatch(board, stage.camera, signal);
    state = "tiled";
    show(fetched);
  } finally {
    if (!signal.aborted) stage.wait(false);
  }
}

function summarize(news = "") {
  const remark = addressReadable ? "" : "The address names no board, so this is ";
  status.say(`${remark}${titleOf(board)}: ${counted((BigInt(board.width) * BigInt(board.height)) / 3n, "tile")}.${news}`);
}

/** Fetches one patch at a time until the view is covered, so that a long pan does not queue requests. */
async function followView() {
  if (state !== "tiled" || suffices(patch, stage.camera)) return;
  state = "fetching";
  try {
    await load();
  } catch (error) {
    if (!isAbort(error)) state = "tiled";
    const stillTrue = () => !suffices(patch, stage.camera);
    return status.fail(error, followView, stillTrue);
  }
  summarize();
  followView();
}

/** @param {Patch} next */
function show(next) {
  patch = next;
  steps.view(patch, stage.camera);
  const complete = state !== "tiling" && patch.window && suffices(patch, stage.camera);
  for (const format of ["png", "svg"]) button(`tiling-${format}`).disabled = !complete;
}

function notice() {
  const { block, window, picture } = patch;
  if (picture) return "Zoom in to make out the tiles, or to lay them step by step.";
  if (!window) return state === "tiled" ? "Zoom in to see the tiles." : "";
  const inside = block > 1024 ? `4^${Math.round(Math.log2(block))} tiles` : counted(block ** 2, "tile");
  return [
    block > 1 && `From here, each L is made of ${inside}. Zoom in to see them.`,
    steps.reached !== undefined && !steps.wholeInView && "Steps count over the whole board, so tiles out of view come and go too.",
  ].filter(Boolean).join(" ");
}
