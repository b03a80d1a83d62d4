// Claims and plots, between the API's shapes and the page's.

/** @import { Query } from "../common/api.js" */
import { ask, ignoring } from "../common/api.js";
import { named, plotAt } from "../common/words.js";

/** All the land that a plot may cover. */
export const WORLD = { x: -1e9, y: -1e9, width: 2e9, height: 2e9 };

/**
 * @param {ApiClaim} claim
 * @returns {Claim}
 */
export function fromApi({ plot: [{ x, y }, , , far], ...rest }) {
  return { ...rest, x, y, width: far.x - x, height: far.y - y };
}

/**
 * @param {Rect} plot
 * @returns {Point[]}
 */
export const corners = ({ x, y, width, height }) => [y, y + height].flatMap((row) => [x, x + width].map((column) => ({ x: column, y: row })));

/** @param {Claim} claim */
export const described = (claim) => `Claim ${claim.id}, ${plotAt(claim)}, is held by ${named(claim.owner)}.`;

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
  const events = [];
  /** @type {string | undefined} */
  let cursor;
  do {
    /** @type {HistoryPage | undefined} */
    const page = await ask("GET", "claims/history", { query: { ...query, limit: 1000, cursor }, signal }).catch(ignoring("invalid"));
    events.push(...(page?.events ?? []));
    cursor = page?.next_cursor;
  } while (cursor);
  return events;
}

/**
 * Finds out what has become of a claim. It is followed through resizes, but not to another owner.
 * @param {Claim} old
 * @param {AbortSignal} [signal]
 * @returns {Promise<{claim?: Claim, news: string}>} The claim as it stands, if it does. The news is empty if nothing has changed.
 */
export async function fateOf(old, signal) {
  const { asteroid, owner } = old;
  const { claims, cursor } = await listClaims({ asteroid, owner, bbox: bbox(old) }, 100, signal);
  let claim = claims.find(({ id }) => id === old.id);
  let reason;
  if (!claim) {
    let { id } = old;
    if (cursor) claim = old; // It may lie under more overlapping claims than were listed.
    for (const event of await listEvents({ asteroid, owner, after: old.asOf ?? id }, signal)) {
      if (event.claim.owner !== owner || ![event.claim.id, event.claim.replaces].includes(id)) continue;
      [id, reason] = [event.claim.id, event.reason];
      claim = event.type === "released" ? undefined : fromApi(event.claim);
    }
  }
  return { claim, news: newsOf(old, claim, reason) };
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
  return `Claim ${old.id} is now claim ${claim.id}: ${plotAt(claim)}, still held by ${named(claim.owner)}. ${confirmed}`.trim();
}
