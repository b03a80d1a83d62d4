// Numbers, places and times as the page writes them.

const digits = new Intl.NumberFormat("en");

/** @param {number | bigint} n */
export const figure = (n) => digits.format(n);

/**
 * @param {number | bigint} n
 * @param {string} noun
 */
export const counted = (n, noun) => `${figure(n)} ${noun}${Number(n) === 1 ? "" : "s"}`;

/** @param {Point} point */
export const place = ({ x, y }) => `(${x}, ${y})`;

/** @param {{width: number, height: number}} size */
export const extent = ({ width, height }) => `${figure(width)} × ${figure(height)}`;

/** @param {Rect} plot */
export const plotAt = (plot) => `${extent(plot)} at ${place(plot)}`;

/**
 * An owner's name within a sentence. It is isolated, so that a name that runs right to left cannot reorder the rest.
 * @param {string} owner
 */
export const named = (owner) => `\u2068${owner}\u2069`;

/**
 * A time in the reader's own zone and language.
 * @param {string} time As in RFC 3339.
 */
export const localTime = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds % 86_400 === 0) return counted(seconds / 86_400, "day");
  if (seconds % 3600 === 0) return counted(seconds / 3600, "hour");
  return seconds % 60 === 0 ? counted(seconds / 60, "minute") : counted(seconds, "second");
}

/** @param {number} milliseconds */
export function countdown(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const [days, hours] = [Math.floor(seconds / 86_400), Math.floor(seconds / 3600) % 24];
  if (days > 0) return `${figure(days)} d ${hours} h`;
  const clock = new Date(seconds * 1000).toISOString();
  return clock.slice(hours > 0 ? 11 : 14, 19);
}
