// Sends requests to the registry with the user's token, and learns what the server allows that user.

import * as api from "../common/api.js";
import { Rejection } from "../common/rejection.js";

/** @typedef {{token: string, owner: string, expires: number, rejected?: boolean}} Bearer */

export const access = {
  /** @type {Bearer | undefined} */
  bearer: undefined,
  /** @type {boolean | undefined} Undefined until the server has been asked. */
  admin: undefined,
  /** Whether the user may filter by any owner. */
  seesOwners: false,
  /** Called when the token is replaced or rejected, since what was read with it is then out of date. */
  onchange() {},
};

/** The token that reads are sent with. Once the server has rejected it, they are anonymous, so the map stays. */
export const validBearer = () => (access.bearer?.rejected ? undefined : access.bearer);

/** The owner that the token names, unless it is an admin's. */
export const player = () => (access.admin ? undefined : validBearer()?.owner);

/** @param {Bearer | undefined} bearer */
export function setBearer(bearer) {
  Object.assign(access, { bearer, admin: undefined, seesOwners: false }).onchange();
}

/** @type {typeof api.send} */
export async function send(method, path, options) {
  const bearer = method === "GET" ? validBearer() : access.bearer;
  try {
    return await api.send(method, path, { ...options, token: bearer?.token });
  } catch (error) {
    if (!bearer || !(error instanceof Rejection && error.code === "unauthenticated")) throw error;
    if (bearer === validBearer()) setBearer({ ...bearer, rejected: true });
    if (method === "GET") return send(method, path, options);
    throw error;
  }
}

/** @type {typeof api.ask} */
export const ask = (...request) => send(...request).then(api.readJson);

/**
 * @template {{next_cursor?: string}} Page
 * @param {string} path
 * @param {api.Query} query
 * @param {AbortSignal} [signal]
 */
export async function allPages(path, query, signal) {
  /** @type {Page[]} */
  const pages = [];
  do pages.push(await ask("GET", path, { query: { ...query, limit: 1000, cursor: pages.at(-1)?.next_cursor }, signal }));
  while (pages.at(-1)?.next_cursor);
  return pages;
}

/** A name that no owner or claim has yet. */
export const uniqueKey = () => `page-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

/**
 * Probes with two searches that match nothing. Only an admin may filter by the ref of another owner.
 * @param {AbortSignal} signal
 */
export async function checkAccess(signal) {
  /** @param {api.Query} query */
  const allows = (query) => send("GET", "claims", { query, signal }).then(Boolean, api.ignoring("forbidden", "unauthenticated"));
  const owner = uniqueKey();
  const [admin = false, seesOwners = false] = await Promise.all([allows({ owner, ref: owner }), allows({ owner })]);
  Object.assign(access, { admin, seesOwners });
}
