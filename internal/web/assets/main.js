// Shows the tab that the address names.

import { followAddress } from "./common/address.js";
import { byId } from "./common/dom.js";
import { stepByArrowKeys } from "./common/numbers.js";
import { ignoreSecondTaps } from "./common/taps.js";

import * as claims from "./claims/tab.js";
import * as territory from "./territory/tab.js";
import * as tiling from "./tiling/tab.js";

/** @type {Record<string, {enter(place: string): void, leave?(): void}>} */
const tabs = { tiling, territory, claims };
const dialogs = document.querySelectorAll("dialog");

/**
 * @param {string} asked
 * @param {string} place
 */
function route(asked, place) {
  const known = Object.hasOwn(tabs, asked);
  const shown = known ? asked : "tiling";
  for (const dialog of dialogs) dialog.close();
  for (const [name, tab] of Object.entries(tabs)) {
    byId(`${name}-view`).hidden = name !== shown;
    byId(`${name}-tab`).ariaCurrent = name === shown ? "page" : null;
    if (name !== shown) tab.leave?.();
  }
  document.title = `${byId(`${shown}-view`).ariaLabel} · gridstake`;
  tabs[shown].enter(known ? place : asked);
}

for (const dialog of dialogs) {
  dialog.querySelector(".cancel")?.addEventListener("click", () => {
    dialog.dispatchEvent(new Event("cancel")); // as Escape does
    dialog.close();
  });
}
for (const input of document.querySelectorAll("input")) {
  if (input.ariaValueMin) stepByArrowKeys(input);
}
ignoreSecondTaps();
followAddress(route);
