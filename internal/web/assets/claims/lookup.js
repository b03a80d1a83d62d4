// Says who holds a square, and changes nothing.

import { field, onSubmit } from "../common/dom.js";
import { readNumber } from "../common/numbers.js";
import { covers, square } from "../common/rect.js";
import { place, plotAt } from "../common/words.js";
import { bbox, holder, listClaims } from "./claim.js";
import { ClaimLayer } from "./layers.js";
import { current, lookups, selection, status } from "./state.js";

/** Of plots that overlap, the map draws the latest on top, and it is looked for among this many. */
const MAX_STACK = 100;

/**
 * The claim that the map has at a square.
 * @param {Point} at
 */
export function drawnAt(at) {
  const layer = current.poller?.loader.layer;
  return layer instanceof ClaimLayer ? layer.claimAt(at) : undefined;
}

/**
 * @param {Point} at
 * @param {"set" | "reveal"} show
 */
export function lookAt(at, show) {
  status.attempt(`Looking at ${place(at)}`, async () => {
    const spot = square(at);
    const { claims } = await listClaims({ asteroid: current.name, bbox: bbox(spot) }, MAX_STACK, lookups.next());
    const claim = claims.at(-1);
    selection[show](claim ? { claim } : { plot: spot });
    if (claim) return status.say(`${place(at)} is in claim ${claim.id}, held by ${holder(claim)}.`);

    const asteroid = current.poller?.asteroid;
    if (asteroid?.bounds && !covers(asteroid.bounds, spot)) {
      return status.say(`${place(at)} is off the edge of ${asteroid.name}, whose land is ${plotAt(asteroid.bounds)}.`);
    }
    status.say(`${place(at)} is free.`, { stillTrue: () => staysFree(at, asteroid) });
  });
}

/**
 * Where the map does not have the claims of a square, any change to the asteroid may have taken it.
 * @param {Point} at
 * @param {Asteroid | undefined} then
 */
function staysFree(at, then) {
  const layer = current.poller?.loader.layer;
  if (layer instanceof ClaimLayer && covers(layer.window, square(at))) return !layer.claimAt(at);
  return current.poller?.asteroid?.claimed_area === then?.claimed_area;
}

onSubmit("look-form", () => status.attempt("Looking", async () => {
  lookAt({ x: readNumber(field("look-x")), y: readNumber(field("look-y")) }, "reveal");
}));
