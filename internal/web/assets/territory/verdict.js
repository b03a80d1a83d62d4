// Puts an analysis into words.

/** @import { Analysis } from "./game.js" */
import { samePoint } from "../common/rect.js";
import { counted, figure } from "../common/words.js";
import { warns } from "./game.js";

export const PLAYERS = { BLACK: "Black", WHITE: "White", NONE: "Nobody" };

/** @type {[RegExp, string][]} How a record's result names its winner. "White resigns" matches neither. */
const WINNERS = [
  [/\bb(lack)?\s*(\+|wins|won)|[黒黑흑][^白백]*[勝胜승]/i, "Black"],
  [/\bw(hite)?\s*(\+|wins|won)|[白백][^黒黑흑]*[勝胜승]/i, "White"],
];
/** @type {[RegExp, string][]} And how the game ended. */
const ENDINGS = [[/\+\s*r|resign|中押|中盘|中盤|불계/i, "by resignation"], [/\+\s*t|time/i, "on time"], [/\+\s*f|forfeit/i, "by forfeit"]];

/** @param {Analysis} analysis */
export function headline({ count, ownership }) {
  if (!count) {
    const [black, white, none] = ["b", "w", "n"].map((owner) => ownership.join("").split(owner).length - 1);
    return `Black has ${counted(black, "point")}, White ${figure(white)}, and nobody ${figure(none)}`;
  }
  if (warns(count, "not_counted")) return uncounted(count.recorded_result ?? "");
  if (warns(count, "open_border")) return `Unfinished: ${standing(count.result, "leads")}`;
  const [prefix, verb] = warns(count, "unsettled") ? ["Unsettled: ", "leads"] : ["", "wins"];
  const now = prefix + standing(count.result, verb) + (warns(count, "differs_from_record") ? " on this count, unlike the record" : "");
  return count.result_after_fills === count.result ? now : `${now}. After forced fills: ${standing(count.result_after_fills, verb)}`;
}

/**
 * @param {string} result Such as B+3.5, or 0 for a draw.
 * @param {string} verb
 */
function standing(result, verb) {
  if (result === "0") return "A draw";
  const [winner, margin] = [result[0] === "B" ? "Black" : "White", Number(result.slice(2))];
  return margin === 0 ? `${winner} wins the tie` : `${winner} ${verb} by ${figure(margin)}`;
}

/**
 * The result of a game that ended without a count, whatever its last position adds up to.
 * @param {string} recorded
 */
function uncounted(recorded) {
  const [winner, how] = [WINNERS, ENDINGS].map((forms) => forms.find(([form]) => form.test(recorded))?.[1]);
  return winner ? `${winner} won ${how ?? "without a count"}` : "The game ended without a count";
}

/**
 * Says whose a region is. Under the rules, a region that one colour surrounds need not count for it.
 * @param {Region} region
 * @param {string} where
 * @param {Count | undefined} count
 */
export function regionVerdict({ owner, points }, where, count) {
  const region = `the region of ${counted(points.length, "point")} ${where}`;
  /** @param {Point[] | undefined} marked */
  const meets = (marked) => marked?.some((mark) => points.some((point) => samePoint(point, mark)));
  if (owner === "NONE") return `Nobody owns ${region}${meets(count?.open_points) ? ", as its border is open" : ""}.`;

  const counting = points.filter(({ x, y }) => count?.ownership[y][x] !== ".").length;
  if (counting === points.length) return `${PLAYERS[owner]} owns ${region}.`;
  const how = counting === 0 ? "none counts" : `only ${figure(counting)} ${counting === 1 ? "counts" : "count"}`;
  const why = meets(count?.seki_points) ? "its group is in seki" : "a false eye must be filled";
  return `${PLAYERS[owner]} surrounds ${region}, but ${how}: ${why}.`;
}

/** @type {Record<string, string | undefined>} What to do at the page, for the warnings whose detail says what to do in a request. */
const ADVICE = {
  open_border: "Place stones on the points marked !, or click any stones that are dead there.",
  marks_doubtful: "Click any stones that are dead.",
  komi_doubtful: "Check Komi.",
  handicap_doubtful: "Check Handicap.",
  not_counted: "The table shows only how that position stands.",
};

/** @param {Analysis} analysis */
export function warningsOf({ count }) {
  // The server's own warning of unsure chains knows nothing of the user's marks.
  const warnings = (count?.warnings ?? []).filter(({ code }) => code !== "unsure_chains").map(({ code, detail }) => {
    const [firstSentence] = detail.split(/(?<=\.) (?=[A-Z])/);
    return ADVICE[code] ? `${firstSentence} ${ADVICE[code]}` : detail;
  });
  const unsure = count?.chains.filter((chain) => chain.unsure).length;
  return unsure ? [`The estimate is unsure of ${counted(unsure, "ringed chain")}. Click a chain to mark it dead or alive.`, ...warnings] : warnings;
}
