// Claims and plots, between the API's shapes and the page's.

/** @import { Query } from "../common/api.js" */
import { ignoring } from "../common/api.js";
import { square } from "../common/rect.js";
import { named, plotAt } from "../common/words.js";
import { allPages, ask } from "./access.js";

/** All the land that a plot may cover. */
export const WORLD = { x: -1e9, y: -1e9, width: 2e9, height: 2e9 };

/**
 * @param {ApiClaim} claim
 * @returns {Claim}
 */
export function fromApi({ plot: [{ x, y }, , , far], ...rest }) {
  return { ...rest, x, y, width: far.x - x, height: far.y - y };
}

/** @param {{owner?: string, redacted?: boolean}} claim */
export const holder = ({ owner, redacted }) => (owner ? named(owner) : redacted ? "another player" : "nobody in particular");

/** @param {Claim} claim */
export const described = (claim) => `Claim ${claim.id}, ${plotAt(claim)}, is held by ${holder(claim)}.`;

/** @param {Rect} rect */
export const bbox = ({ x, y, width, height }) => [x, y, x + width, y + height].join();

/**
 * Reads pages until it has enough claims or there are no more. A page may be short, or empty, and not be the last.
 * @param {Query} query
 * @param {number} enough
 * @param {AbortSignal} [signal]
 * @returns {Promise<{claims: Claim[], position: number, cursor?: string}>} The position is that of the first page.
 */
export async function listClaims(query, enough, signal) {
  /** @type {(more: Query) => Promise<ClaimPage>} */
  const read = (more) => ask("GET", "claims", { query: { ...query, limit: Math.min(enough, 1000), ...more }, signal });
  let page = await read({});
  const { position } = page;
  const claims = [...page.claims];
  while (page.next_cursor && claims.length < enough) {
    page = await read({ cursor: page.next_cursor });
    claims.push(...page.claims);
  }
  return { claims: claims.map((claim) => ({ ...fromApi(claim), asOf: position })), position, cursor: page.next_cursor };
}

/**
 * Reads the history to its end. After a restore the position may lie past that end, and then there are no events.
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
export async function listEvents(query, signal) {
  /** @type {Promise<HistoryPage[]>} */
  const pages = allPages("claims/history", query, signal);
  return (await pages.catch(ignoring("invalid")))?.flatMap(({ events }) => events) ?? [];
}

/**
 * Reads what has happened to a claim since the page saw it. If it was replaced, the last event is the grant of the new claim.
 * @param {Claim} claim
 * @param {AbortSignal} [signal]
 */
export async function historyOf(claim, signal) {
  const { id, asteroid, asOf: after = id } = claim;
  const events = (await listEvents({ asteroid, bbox: bbox(claim), after }, signal)).filter((event) => event.claim.id === id);
  const { reason, position } = events.at(-1) ?? {};
  if (reason !== "resized" && reason !== "transferred") return events;
  /** @type {HistoryPage} */
  const next = await ask("GET", "claims/history", { query: { after: position, limit: 1 }, signal });
  return [...events, ...next.events];
}

/**
 * Finds out what has become of a claim. It is followed through resizes, but not through a transfer.
 * @param {Claim} old
 * @param {AbortSignal} [signal]
 * @returns {Promise<{claim?: Claim, news: string}>} The claim as it is now, if it is live. The news is empty if nothing has changed.
 */
export async function fateOf(old, signal) {
  for (let claim = old; ;) {
    const { claims, cursor } = await listClaims({ asteroid: old.asteroid, bbox: bbox(square(claim)) }, 100, signal);
    const listed = claims.find(({ id }) => id === claim.id);
    const events = listed ? [] : await historyOf(claim, signal);
    const end = events.find(({ type }) => type === "released");
    if (end?.reason !== "resized") {
      // Where many claims overlap, a live one may not be among those listed.
      const live = listed ?? (cursor && !end ? claim : undefined);
      return { claim: live, news: newsOf(old, live, end?.reason) };
    }
    claim = fromApi(events[events.length - 1].claim);
  }
}

/**
 * @param {Claim} old
 * @param {Claim | undefined} claim
 * @param {string | undefined} reason Why it was released.
 */
function newsOf(old, claim, reason) {
  if (reason === "expired") return `The hold on claim ${old.id} has expired.`;
  if (reason === "transferred") return `Claim ${old.id} has been transferred to another owner.`;
  if (!claim) return `Claim ${old.id} is no longer held.`;
  const confirmed = old.expires_at && !claim.expires_at ? `Claim ${claim.id} has been confirmed, and no longer expires.` : "";
  if (claim.id === old.id) return confirmed;
  return `Claim ${old.id} is now claim ${claim.id}: ${plotAt(claim)}, still held by ${holder(claim)}. ${confirmed}`.trim();
}
