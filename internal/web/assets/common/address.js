// The address is #TAB/PLACE. A tab changes its place only by changing the address, so reload and Back always agree with it.

import { byId } from "./dom.js";

/** @type {(tab: string, place: string) => void} */
let route;

function read() {
  const [tab, ...place] = location.hash.slice(1).split("/");
  route(tab, place.join("/"));
}

/** @param {typeof route} listener Is told of the address now, and at each change. */
export function followAddress(listener) {
  route = listener;
  addEventListener("hashchange", read);
  read();
}

/**
 * Goes to a place, as a new entry in the history. The tab has entered it when this returns.
 * @param {string} tab
 * @param {string} place
 */
export function go(tab, place = "") {
  const hash = place ? `#${tab}/${place}` : `#${tab}`;
  if (hash !== location.hash) history.pushState(null, "", hash);
  read();
}

/**
 * Writes the place that a tab has entered into the current entry of the history, and into the tab's link.
 * @param {string} tab
 * @param {string} place
 */
export function replacePlace(tab, place) {
  const link = byId(`${tab}-tab`, HTMLAnchorElement);
  link.hash = `${tab}/${place}`;
  history.replaceState(null, "", link.hash);
}
