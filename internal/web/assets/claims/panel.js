// Writes beside the map what is known of the asteroid, and the card of the selected claim.

/** @import { Poller } from "./poller.js" */
import { serverTime } from "../common/api.js";
import { button, byId, write } from "../common/dom.js";
import { countdown, counted, duration, extent, figure, localTime, plotAt } from "../common/words.js";
import { access, player } from "./access.js";
import { holder } from "./claim.js";
import { isOpenServer, ownName } from "./identity.js";
import { ClaimLayer } from "./layers.js";
import { current, selection } from "./state.js";

const LINKS = { connecting: "Connecting…", live: "Live", reconnecting: "Reconnecting…", missing: "No such asteroid", forbidden: "No access" };

/** @param {Poller} poller */
export function showFigures(poller) {
  const { asteroid, link } = poller;
  write("claims-link", LINKS[link]);
  byId("claims-link").classList.toggle("live", link === "live");
  write("claims-notice", notice(poller));
  write("claims-count", asteroid ? figure(asteroid.claim_count) : "–");
  write("claims-rate", link === "live" ? figure(Math.ceil(poller.rate)) : "–");
  write("claims-rules", asteroid ? rulesOf(asteroid) : "");

  const { value, caption } = asteroid ? phaseOf(asteroid) : { value: "", caption: "" };
  write("claims-countdown", value);
  write("claims-phase", caption);

  for (const which of /** @type {const} */ (["last", "longest"])) {
    const claim = poller[which];
    button(`claims-${which}`).disabled = !claim;
    write(`claims-${which}-name`, claim ? `${extent(claim)}, ${holder(claim)}` : "–");
  }
}

/** @param {Poller} poller */
function notice({ name, link, asteroid, loader }) {
  if (link === "missing") return `There is no asteroid called ${name}.`;
  if (link === "forbidden") return "This server checks no tokens, so it serves claims only to its own machine.";
  if (link === "reconnecting") return "The connection is lost, so the map may be out of date.";
  if (!loader.layer) return "Loading the map…";
  if (asteroid?.admin_only && isOpenServer()) return "This server checks no tokens, so everyone is an admin here, and can change any claim.";
  if (asteroid?.admin_only && !access.admin) return "Land here is sold elsewhere: only an admin can stake it.";
  const hasRules = asteroid && (asteroid.opens_at || asteroid.closes_at || rulesOf(asteroid) !== rulesOf({ allow_overlaps: false }));
  if (name === "default" && !hasRules && !access.admin) return "Players cannot stake here until an admin gives it rules.";
  if (!(loader.layer instanceof ClaimLayer)) return "Claimed land is shaded. Zoom in to see whose it is.";
  return asteroid?.claim_count === 0 ? "Nobody holds land here yet." : "";
}

/**
 * Whether an asteroid takes stakes, and for how long that stays so.
 * @param {Asteroid} asteroid
 */
export function phaseOf({ opens_at, closes_at }) {
  const [opens, closes] = [opens_at, closes_at].map((time) => Date.parse(time ?? "") - serverTime());
  if (opens > 0) return { value: countdown(opens), caption: "until it opens" };
  if (closes > 0) return { value: countdown(closes), caption: "until it closes" };
  return { value: closes <= 0 ? "Closed" : "Open", caption: "to stakes" };
}

/** @param {Rules} rules */
export function rulesOf({ bounds, max_side, max_claims_per_owner, hold_seconds, allow_overlaps, admin_only }) {
  return [
    bounds ? `${extent(bounds)} squares` : "Endless land",
    max_side && `sides up to ${figure(max_side)}`,
    max_claims_per_owner && `${counted(max_claims_per_owner, "claim")} an owner`,
    hold_seconds && `holds of ${duration(hold_seconds)}`,
    allow_overlaps ? "plots may overlap" : "no overlaps",
    admin_only && "admins only",
  ].filter(Boolean).join(" · ");
}

/** The card keeps its size and its buttons whatever it shows, so that nothing moves under a pointer. */
export function showCard() {
  const { blocker, claim = blocker } = selection.picked;
  const inTheWay = claim !== undefined && claim === blocker;
  const card = byId("claims-card");
  card.classList.toggle("conflict", inTheWay);
  card.classList.toggle("doubtful", !claim || current.poller?.link !== "live");

  write("claims-card-title", claim ? title(claim, inTheWay) : "No claim is selected");
  write("claims-card-owner", claim ? holder(claim) : "");
  byId("claims-card-owner").title = claim?.owner ?? "";
  write("claims-card-plot", claim ? plotAt(claim) : "Click one on the map to see whose it is.");
  write("claims-card-time", claim ? timeOf(claim) : "");

  const allowed = claim && !inTheWay ? rightsOver(claim) : {};
  button("claims-show").disabled = !claim;
  for (const action of /** @type {const} */ (["confirm", "resize", "transfer", "release"])) button(`claims-${action}`).disabled = !allowed[action];
}

/**
 * @param {Claim} claim
 * @param {boolean} inTheWay
 */
function title(claim, inTheWay) {
  const own = claim.owner !== undefined && claim.owner === ownName();
  return `${own ? "Your claim" : "Claim"} ${claim.id}${inTheWay ? " is in the way" : ""}`;
}

/** @param {Claim} claim */
function timeOf({ staked_at, expires_at }) {
  if (!expires_at) return `Staked on ${localTime(staked_at)}`;
  return `On hold: ${countdown(Date.parse(expires_at) - serverTime())} left, unless it is confirmed`;
}

/**
 * What the server would let the user do to a claim.
 * @param {Claim} claim
 * @returns {{confirm?: boolean, resize?: boolean, transfer?: boolean, release?: boolean}}
 */
function rightsOver(claim) {
  const isHold = claim.expires_at !== undefined;
  if (access.admin) return { confirm: isHold, resize: true, transfer: true, release: true };
  const own = claim.owner !== undefined && claim.owner === player() && !current.poller?.asteroid?.admin_only;
  const paidFor = isHold || current.poller?.asteroid?.hold_seconds !== undefined;
  return { resize: own && !paidFor, release: own };
}
