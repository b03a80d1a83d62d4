// What to frame: on arrival at an asteroid, for Fit, and around one plot.

import { area, grow, union } from "../common/rect.js";
import { listClaims } from "./claim.js";

const EMPTY_LAND = { x: 0, y: 0, width: 48, height: 32 };
/** How many of the first claims are looked at to find where people have settled. */
const SAMPLE = 200;

/**
 * A plot with a margin of a share of its size, and of enough squares to see its neighbors.
 * @param {Rect} plot
 * @param {number} share
 */
export function around(plot, share) {
  return union(grow(plot, share), { x: plot.x - 12, y: plot.y - 12, width: plot.width + 24, height: plot.height + 24 });
}

/**
 * All of an asteroid: its bounds, and its claims, of which some may be older than the bounds.
 * @param {Asteroid | undefined} asteroid
 */
export function wholeView(asteroid) {
  const { bounds, extent } = asteroid ?? {};
  if (bounds) return union(bounds, extent ?? bounds);
  return extent ? around(extent, 0.02) : EMPTY_LAND;
}

/**
 * An asteroid's bounds, or else its claims, without the distant outliers that would shrink the rest to a dot.
 * @param {Asteroid} asteroid
 * @param {AbortSignal} signal
 */
export async function openingView(asteroid, signal) {
  const { name, bounds, extent, claim_count, claimed_area = 0 } = asteroid;
  if (bounds || !extent) return bounds ?? EMPTY_LAND;
  const wellFilled = claim_count > SAMPLE && claimed_area > area(extent) / 100;
  if (wellFilled) return wholeView(asteroid);

  const { claims } = await listClaims({ asteroid: name }, SAMPLE, signal);
  if (claims.length === 0) return EMPTY_LAND;
  const cluster = mainCluster(claims);
  const nearlyAll = Math.max(extent.width, extent.height) <= 4 * Math.max(cluster.width, cluster.height);
  return nearlyAll ? wholeView(asteroid) : around(cluster, 0.02);
}

/**
 * The box around the plots that are not far from most of the others.
 * @param {Rect[]} plots
 */
function mainCluster(plots) {
  /** @type {(a: Rect, b: Rect) => number} */
  const span = (a, b) => Math.max(union(a, b).width, union(a, b).height);
  const middle = Math.floor((plots.length - 1) / 2);
  /** How far a plot must reach to take in half of all the plots. */
  const reaches = plots.map((from) => plots.map((to) => span(from, to)).sort((a, b) => a - b)[middle]);
  const reach = Math.min(...reaches);
  const center = plots[reaches.indexOf(reach)];
  return plots.filter((plot) => span(center, plot) <= 8 * reach + 100).reduce(union);
}
