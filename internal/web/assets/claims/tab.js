// The Claims tab: its map, and the poller that keeps the map and the panels up to date.

/** @import { Mark } from "./map.js" */
import { replacePlace } from "../common/address.js";
import { button, byId, chosen } from "../common/dom.js";
import { covers } from "../common/rect.js";
import { theme } from "../stage/paint.js";
import { Stage } from "../stage/stage.js";
import { access } from "./access.js";
import "./actions.js";
import { selectAsteroid } from "./asteroids.js";
import { WORLD, holder } from "./claim.js";
import { showFinder, visitClaim } from "./finder.js";
import { sayTokenNeeded, showToken } from "./identity.js";
import { drawnAt, lookAt } from "./lookup.js";
import { drawMap } from "./map.js";
import { showCard, showFigures } from "./panel.js";
import { Poller } from "./poller.js";
import { dropStaleForm, mark, unmark } from "./staking.js";
import { current, selection, status } from "./state.js";
import { around, openingView, wholeView } from "./views.js";

const NAME = /^[a-z0-9_-]{1,64}$/;
/** How long the view must rest before its land is loaded. */
const REST_MS = 150;
/** The least time between two frames that the feed asks for, so that a rush cannot slow the user's own drags. */
const FEED_FRAME_MS = 80;
const CLOCK_MS = 250;
/** A claim is too small to make out with fewer pixels to its longer side. */
const LEGIBLE = 12;

/** Whether the camera has been moved to this asteroid. */
let framed = false;
/** When the connection is lost, the last message is cleared, since it may no longer be true. */
let wasLost = false;
/** @type {number | undefined} */
let restTimer;
/** @type {number | undefined} */
let frameTimer;
/** @type {number | undefined} */
let clock;

/** @type {Stage} */
const stage = new Stage("claims-stage", {
  draw(pen, camera) {
    const { poller } = current;
    if (framed && poller?.asteroid) drawMap(pen, camera, poller.asteroid, poller.loader.layer, marks());
  },
  home: () => wholeView(current.poller?.asteroid),
  pick(at) {
    if (framed) lookAt(at, "set");
  },
  describe(at) {
    const claim = drawnAt(at);
    return claim ? holder(claim) : "";
  },
  marks: () => chosen("claims-tool") === "stake",
  marked(plot, sure) {
    if (framed) mark(plot, sure ? "sure" : "dragged");
  },
  escaped: unmark,
  moved() {
    clearTimeout(restTimer);
    restTimer = setTimeout(loadView, REST_MS);
  },
});
stage.camera.world = WORLD;

/** @param {string} place */
export function enter(place) {
  const asked = place || current.name;
  const name = NAME.test(asked) ? asked : current.name;
  if (name !== current.name) {
    current.name = name;
    framed = false;
    unmark();
  }
  if (name === asked) replacePlace("claims", name);
  else status.say(`The address names no asteroid, so this is ${name}.`, { rejected: true });
  selectAsteroid(name);
  pollIfVisible();
}

export const leave = pollIfVisible;

function pollIfVisible() {
  current.poller?.stop();
  current.poller = undefined;
  clearInterval(clock);
  if (document.hidden || byId("claims-view").hidden) return;
  current.poller = new Poller(current.name, { changed, refreshed });
  clock = setInterval(showPanels, CLOCK_MS);
  showPanels();
  stage.redraw();
}

function changed() {
  frameTimer ??= setTimeout(() => {
    frameTimer = undefined;
    showPanels();
    stage.redraw();
  }, FEED_FRAME_MS);
}

/**
 * @param {Asteroid} asteroid
 * @param {AbortSignal} signal
 */
async function refreshed(asteroid, signal) {
  if (!framed) {
    const view = await openingView(asteroid, signal);
    if (!framed) frame(view);
    const { extent = view } = asteroid;
    const stillTrue = () => !covers(stage.camera.visible(), extent);
    if (stillTrue() && status.empty) status.say("Some claims lie out of view. Fit shows them all.", { stillTrue });
  }
  loadView();
  const news = await selection.recheck(signal, () => status.busy);
  if (news) status.say(news);
}

/** @param {Rect} view */
function frame(view) {
  framed = true;
  stage.frame(view);
}

function loadView() {
  if (framed && current.poller?.asteroid) current.poller.loader.show(stage.camera.visible(), stage.camera.scale);
}

function showPanels() {
  const { poller } = current;
  if (!poller) return;
  const lost = poller.link === "reconnecting";
  if (lost && !wasLost) status.clearSuccess();
  wasLost = lost;
  status.review();
  showFigures(poller);
  showCard();
  showToken();
  showFinder();
}

/** @returns {Mark[]} */
function marks() {
  const colors = theme();
  const { last, longest } = current.poller ?? {};
  const { claim, plot, blocker } = selection.picked;
  return [
    longest && { plot: longest, color: colors.longest, label: "Longest" },
    last && { plot: last, color: colors.last, label: "Last", below: true },
    plot && { plot, color: colors.accent },
    claim && { plot: claim, color: colors.ink },
    blocker && { plot: blocker, color: colors.bad, label: "In the way" },
  ].filter((each) => each !== undefined);
}

access.onchange = () => {
  pollIfVisible();
  if (access.bearer?.rejected) sayTokenNeeded();
};
selection.onchange = (reveal) => {
  dropStaleForm();
  const target = selection.picked.plot ?? selection.picked.claim;
  if (reveal && target) {
    const legible = Math.max(target.width, target.height) * stage.camera.scale >= LEGIBLE;
    if (!framed || !legible || !covers(stage.camera.visible(), target)) frame(around(target, 0.5));
  }
  showCard();
  stage.redraw();
};
button("claims-show").onclick = () => {
  const { blocker, claim = blocker } = selection.picked;
  if (claim) frame(around(claim, 0.5));
};
for (const which of /** @type {const} */ (["last", "longest"])) {
  button(`claims-${which}`).onclick = () => {
    const claim = current.poller?.[which];
    if (claim) visitClaim(claim);
  };
}
document.addEventListener("visibilitychange", pollIfVisible);
