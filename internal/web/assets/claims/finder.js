// Lists claims: an owner's, one's own, or the longest. It also downloads their CSV.

import { go } from "../common/address.js";
import { Latest, lost } from "../common/api.js";
import { button, byId, dialog, download, element, field, onSubmit } from "../common/dom.js";
import { Status } from "../common/status.js";
import { counted, named, plotAt } from "../common/words.js";
import { access, player, send } from "./access.js";
import { described, holder, listClaims } from "./claim.js";
import { ownName, sayTokenNeeded } from "./identity.js";
import { current, lookups, selection, status as tabStatus } from "./state.js";

const PAGE = 50;
const LONGEST = 10;

const box = dialog("find-dialog");
const list = byId("find-list");
const [ownerField, longest, everywhere] = ["owner", "longest", "everywhere"].map((name) => field(`find-${name}`));
const more = button("find-more");
const status = new Status("find-status");
const requests = new Latest();

/** @typedef {{asteroid?: string, owner?: string}} Filter */

/** @returns {Filter} */
const readFilter = () => ({ asteroid: everywhere.checked ? undefined : current.name, owner: ownerField.value.trim() || undefined });

/** Enables only the searches and exports that the server allows. A player may export their own claims. */
export function showFinder() {
  const { admin, seesOwners } = access;
  ownerField.readOnly = button("find-open").disabled = !seesOwners;
  button("claims-csv").disabled = !admin;
  button("find-csv").disabled = longest.checked || !(admin || (player() && player() === readFilter().owner));
}

/**
 * A link could not send the token, so the page fetches the export.
 * @param {Status} line
 * @param {Filter} filter
 */
function saveCsv(line, filter) {
  line.attempt("Downloading", async () => {
    const response = await send("GET", "claims", { query: { ...filter, format: "csv" }, endless: true });
    download(await response.blob().catch(lost), "claims.csv");
  });
}

function search() {
  showFinder();
  list.replaceChildren();
  load(readFilter(), longest.checked, undefined);
}

/**
 * @param {Filter} filter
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
  const choice = element("button", element("b", [plotAt(claim), ...notes].join(", ")), element("bdi", holder(claim)));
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
  if (name || byLength) byId("find-status").focus();
  search();
}

button("find-open").onclick = () => open("", false);
button("find-top").onclick = () => open("", true);
button("find-mine").onclick = () => {
  const name = ownName();
  if (name) open(name, false);
  else if (!access.admin) sayTokenNeeded();
  else tabStatus.say("Give your name as Owner first.", { rejected: true, stillTrue: () => !ownName() });
};
button("claims-csv").onclick = () => saveCsv(tabStatus, { asteroid: current.name });
button("find-csv").onclick = () => {
  saveCsv(status, readFilter());
  search(); // The list shows what the file holds, even if the owner was only typed.
};
onSubmit("find-form", search);
ownerField.oninput = showFinder;
longest.onchange = everywhere.onchange = search;
box.onclose = () => {
  if (!box.open) requests.cancel(); // The event comes late, and the dialog may have been opened again.
};
