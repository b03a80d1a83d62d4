// The Tiling tab.

/** @import { Patch } from "./patch.js" */
import { go, replacePlace } from "../common/address.js";
import { Latest } from "../common/api.js";
import { button, onPress, onSubmit, write } from "../common/dom.js";
import { clip, covers } from "../common/rect.js";
import { Refusal, isAbort } from "../common/refusal.js";
import { Status } from "../common/status.js";
import { counted, extent, sentence } from "../common/words.js";
import { Stage } from "../stage/stage.js";
import { fillForm, fromAddress, readForm, titleOf, toAddress, whole } from "./board.js";
import { drawTiling } from "./draw.js";
import { bare, blockFor, fetchPatch, suffices, tilesInView } from "./patch.js";
import { savePicture } from "./save.js";
import { Steps, rankOf } from "./steps.js";

/** @type {Board} The board that the address names. */
let board = { width: 16, height: 16, defect: { x: 5, y: 3 } };
/** @type {Patch} What is drawn. While a new defect waits for its tiling, this is the old one, with its own defect. */
let patch = bare(board);
/** @type {"untiled" | "tiling" | "tiled" | "fetching"} Only a board that is tiled fetches more as the view moves. */
let state = "untiled";
/** A new defect on a board of the same size leaves the view where it is. */
let framedSize = "";

const requests = new Latest();
const status = new Status("tiling-status");
const steps = new Steps(() => stage.redraw());
/** @type {Stage} */
const stage = new Stage("tiling-stage", {
  draw: (pen, camera) => drawTiling(pen, camera, patch, steps.tiles, steps.laid),
  home: () => whole(board),
  pick: (defect) => go("tiling", toAddress({ ...board, defect })),
  moved() {
    show(patch);
    status.review();
    followView();
  },
});

/** @param {string} place */
export function enter(place) {
  const asked = place ? fromAddress(place) : board;
  const next = asked ?? board;
  const changed = toAddress(next) !== toAddress(board);
  board = next;
  replacePlace("tiling", toAddress(board));
  fillForm(board);
  const remark = asked ? "" : "The address names no board, so this is ";
  if (changed || state === "untiled" || !asked) status.attempt(`Tiling ${titleOf(board)}`, () => tile(remark));
  else if (state === "tiled") summarise();
}

export const leave = () => steps.pause();

onSubmit("tiling-form", () => status.attempt("Tiling", async () => visit(toAddress(readForm()))));
onPress("tiling-samples", visit);
onPress("tiling-save", (format) => status.attempt("Saving", async () => {
  status.say(`Saved ${await savePicture(format, stage.camera, patch, steps)}.`);
}));
button("tiling-find").onclick = closeIn;

/**
 * Goes to a board that was asked for by name, and makes sure that its defect is in view.
 * @param {string} place
 */
function visit(place) {
  go("tiling", place);
  if (!covers(stage.camera.visible(), whole(board))) frameBoard();
}

function frameBoard() {
  stage.frame();
  if (!blockFor(board, stage.camera.scale)) closeIn();
}

function closeIn() {
  const { x, y } = board.defect ?? { x: 0, y: 0 };
  stage.frame(clip({ x: x - 12, y: y - 12, width: 25, height: 25 }, whole(board)));
}

/** @param {string} remark Goes before the summary. */
async function tile(remark) {
  state = "tiling";
  steps.reset();
  button("tiling-find").disabled = !board.defect;
  if (extent(board) !== framedSize) {
    framedSize = extent(board);
    patch = bare(board);
    stage.camera.world = whole(board);
    frameBoard();
  }
  try {
    await load();
  } catch (error) {
    if (isAbort(error)) throw error;
    state = "untiled";
    show(bare(board));
    throw error instanceof Refusal && error.code === "untileable" ? whyUntileable(error) : error;
  }
  summarise(remark);
  followView();
}

/**
 * Keeps the server's reason, without the advice that follows it on how to write a request.
 * @param {Refusal} refusal
 */
const whyUntileable = ({ problem }) => new Refusal(problem, sentence(problem.detail?.split(";")[0] ?? ""));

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

function summarise(remark = "") {
  status.say(`${remark}${titleOf(board)}: ${counted((BigInt(board.width) * BigInt(board.height)) / 3n, "tile")}.`);
}

/** Fetches one patch at a time until the view is covered, so that a long pan makes no queue. */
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
  summarise();
  followView();
}

/** @param {Patch} next */
function show(next) {
  patch = next;
  steps.view(tilesInView(next, stage.camera), (tile) => rankOf(tile, next));
  write("tiling-notice", notice());
  for (const format of ["png", "svg"]) button(`tiling-${format}`).disabled = !patch.window;
}

function notice() {
  const { block, window, picture } = patch;
  if (picture) return "Zoom in to make out the tiles, or to lay them step by step.";
  if (!window) return state === "tiled" ? "Zoom in to see the tiles." : "";
  const inside = block > 1024 ? `4^${Math.round(Math.log2(block))} tiles` : counted(block ** 2, "tile");
  return block > 1 ? `From here, each L is made of ${inside}. Zoom in to see them.` : "";
}
