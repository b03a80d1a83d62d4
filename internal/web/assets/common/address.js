// The address is #TAB/PLACE. A tab changes its place only by changing the address, so reload and Back always agree with it.

import { byId } from "./dom.js";

/** @type {(tab: string, place: string) => void} */
let route;
/** The address that was last routed. It differs from location.hash until a pending hashchange event arrives. */
let followed = "";

function read() {
  followed = location.hash;
  // Programs that pass a link on may escape its commas, or end it with a slash.
  const text = location.hash.slice(1).replace(/%([0-7][\da-f])/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const [tab, ...place] = text.toLowerCase().split("/").filter(Boolean);
  route(tab ?? "", place.join("/"));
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
 * Writes a tab's place into its link and, if the tab is on show, into the current entry of the history.
 * @param {string} tab
 * @param {string} place
 */
export function replacePlace(tab, place) {
  const link = byId(`${tab}-tab`, HTMLAnchorElement);
  link.hash = `${tab}/${place}`;
  if (!link.ariaCurrent || location.hash !== followed) return;
  history.replaceState(null, "", link.hash);
  followed = location.hash;
}
