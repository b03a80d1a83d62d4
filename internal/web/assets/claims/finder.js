// Lists claims: an owner's, one's own, or the longest. It also gives the address of their CSV.

/** @import { Query } from "../common/api.js" */
import { go } from "../common/address.js";
import { Latest, urlOf } from "../common/api.js";
import { button, byId, dialog, element, field, onSubmit } from "../common/dom.js";
import { Status } from "../common/status.js";
import { counted, named, plotAt } from "../common/words.js";
import { described, listClaims } from "./claim.js";
import { owner } from "./identity.js";
import { current, lookups, selection, status as tabStatus } from "./state.js";

const PAGE = 50;
const LONGEST = 10;

const box = dialog("find-dialog");
const list = byId("find-list", HTMLElement);
const [ownerField, longest, everywhere] = ["owner", "longest", "everywhere"].map((name) => field(`find-${name}`));
const more = button("find-more");
const status = new Status("find-status");
const requests = new Latest();

/**
 * @param {string} id A link.
 * @param {Query} filter
 */
export function linkToCsv(id, filter) {
  byId(id, HTMLAnchorElement).href = urlOf("claims", { ...filter, format: "csv" }).href;
}

function search() {
  const filter = { asteroid: everywhere.checked ? undefined : current.name, owner: ownerField.value.trim() || undefined };
  if (longest.checked) byId("find-csv", HTMLElement).removeAttribute("href"); // An export cannot stop at the longest.
  else linkToCsv("find-csv", filter);
  list.replaceChildren();
  load(filter, longest.checked, undefined);
}

/**
 * @param {{asteroid?: string, owner?: string}} filter
 * @param {boolean} byLength
 * @param {string | undefined} after The cursor to go on from.
 */
function load(filter, byLength, after) {
  more.disabled = true;
  status.attempt("Searching", async () => {
    const query = byLength ? { ...filter, sort: "longest" } : { ...filter, cursor: after };
    const { claims, cursor } = await listClaims(query, byLength ? LONGEST : PAGE, requests.next());
    const rows = claims.map(row);
    list.append(...rows);
    if (after) rows[0]?.querySelector("button")?.focus();
    more.disabled = !cursor;
    more.onclick = () => load(filter, byLength, cursor);

    const found = list.childElementCount;
    const whose = `${filter.owner ? ` of ${named(filter.owner)}` : ""} on ${filter.asteroid ?? "any asteroid"}`;
    const listed = counted(found, "claim") + whose;
    if (found === 0) status.say(`There are no claims${whose}.${filter.owner ? " A name must match in full, with its capitals." : ""}`);
    else if (byLength) status.say(`The longest ${listed}.`);
    else status.say(cursor ? `The first ${listed}.` : `${listed}.`);
  });
}

/** @param {Claim} claim */
function row(claim) {
  const notes = [everywhere.checked ? `on ${claim.asteroid}` : "", claim.expires_at ? "on hold" : ""].filter(Boolean);
  const choice = element("button", element("b", [plotAt(claim), ...notes].join(", ")), element("bdi", claim.owner ?? "no owner"));
  choice.onclick = () => {
    box.close();
    if (claim.asteroid !== current.name) go("claims", claim.asteroid);
    visitClaim(claim);
  };
  return element("li", choice);
}

/** @param {Claim} claim */
export function visitClaim(claim) {
  lookups.cancel();
  selection.reveal({ claim });
  tabStatus.say(described(claim));
  current.poller?.refreshSoon();
}

/**
 * @param {string} name
 * @param {boolean} byLength
 */
function open(name, byLength) {
  ownerField.value = name;
  longest.checked = byLength;
  box.showModal();
  // With nothing to type, a phone's keyboard would only cover the list.
  if (name || byLength) byId("find-status", HTMLElement).focus();
  search();
}

button("find-open").onclick = () => open("", false);
button("find-top").onclick = () => open("", true);
button("find-mine").onclick = () => {
  const name = owner();
  if (name) open(name, false);
  else tabStatus.say("Give your name as Owner first, or enter your token.", { refused: true, stillTrue: () => !owner() });
};
onSubmit("find-form", search);
longest.onchange = everywhere.onchange = search;
box.onclose = () => {
  if (!box.open) requests.cancel(); // The event comes late, and the dialog may have been opened again.
};
