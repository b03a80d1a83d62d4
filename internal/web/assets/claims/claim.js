// Claims and plots, between the API's shapes and the page's.

/** @import { Query } from "../common/api.js" */
import { ask } from "../common/api.js";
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
 * @param {AbortSignal} signal
 * @returns {Promise<{claims: Claim[], position: number, cursor?: string}>} The position is that of the first page.
 */
export async function listClaims(query, enough, signal) {
  /** @type {(more: Query) => Promise<ClaimPage>} */
  const read = (more) => ask("GET", "claims", { query: { ...query, limit: Math.min(enough, 1000), ...more }, signal });
  let page = await read({});
  const { position } = page;
  const claims = page.claims.map(fromApi);
  while (page.next_cursor && claims.length < enough) {
    page = await read({ cursor: page.next_cursor });
    claims.push(...page.claims.map(fromApi));
  }
  return { claims, position, cursor: page.next_cursor };
}

/**
 * Who holds the very plot of a claim now: the claim itself, another such as its transfer, or none.
 * @param {Claim} held
 * @param {AbortSignal} signal
 */
export async function holderOf(held, signal) {
  const plot = corners(held).flatMap(({ x, y }) => [x, y]).join();
  /** @type {{claim?: ApiClaim}} */
  const { claim } = await ask("GET", "claims/check", { query: { asteroid: held.asteroid, plot }, signal });
  return claim && fromApi(claim);
}
