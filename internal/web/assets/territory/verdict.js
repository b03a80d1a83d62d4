// Puts an analysis into words.

/** @import { Analysis } from "./game.js" */
import { samePoint } from "../common/rect.js";
import { counted, figure, place } from "../common/words.js";
import { borderColor, warns } from "./game.js";

export const PLAYERS = { BLACK: "Black", WHITE: "White", NONE: "Nobody" };

/** @type {Record<string, string | undefined>} The ways to win without a count, by what follows the + of a result. */
const ENDINGS = { R: "by resignation", T: "on time", F: "by forfeit" };

/**
 * The result of the game.
 * @param {Analysis} analysis
 */
export function headline({ count, ownership, comparison }) {
  if (!count) {
    const [black, white, none] = ["b", "w", "n"].map((owner) => ownership.join("").split(owner).length - 1);
    return `Black has ${counted(black, "point")}, White ${figure(white)}, and nobody ${figure(none)}`;
  }
  const { result, winner } = count;
  if (result === "Void") return "The game has no result";
  if (warns(count, "not_counted")) return `${PLAYERS[winner]} won ${ENDINGS[result.slice(2)] ?? "without a count"}`;
  if (comparison === "matches") return standing(result, "wins");
  if (warns(count, "open_border")) return `Unfinished: ${standing(result, "leads")}`;
  return warns(count, "unsettled") ? `Unsettled: ${standing(result, "leads")}` : standing(result, "wins");
}

/**
 * What follows the headline of a record: how the count compares with it.
 * @param {Analysis} analysis
 */
export function remark({ count, comparison }) {
  if (!count?.recorded_result) return "";
  if (warns(count, "not_counted")) return `On the board: ${standing(count.count, "leads")}.`;
  const recorded = count.recorded_result === "0" ? "a draw" : count.recorded_result;
  return comparison ? `That ${comparison} the record, ${recorded}.` : `The record says ${recorded}.`;
}

/** @param {Analysis} analysis */
export const summary = (analysis) => `${headline(analysis)}. ${remark(analysis)}`.trim();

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
 * Says whose a region is. Under the rules, a region that one color surrounds need not count for it.
 * @param {Region} region
 * @param {string} where
 * @param {Count | undefined} count
 */
export function regionVerdict({ owner, points }, where, count) {
  const region = `the region of ${counted(points.length, "point")} ${where}`;
  /** @param {Point[] | undefined} marked */
  const meets = (marked) => marked?.some((mark) => points.some((point) => samePoint(point, mark)));
  const counting = points.filter(({ x, y }) => count?.ownership[y][x] !== ".").length;
  if (owner === "NONE") {
    const enclosed = count && counting > 0 ? `, but the fills enclose ${figure(counting)} of them` : "";
    return `Nobody owns ${region}${meets(count?.open_points) ? ", as its border is open" : enclosed}.`;
  }
  if (counting === points.length) return `${PLAYERS[owner]} owns ${region}.`;
  const how = counting === 0 ? "none counts" : `only ${figure(counting)} ${counting === 1 ? "counts" : "count"}`;
  const why = meets(count?.seki_points) ? "its group is in seki" : meets(count?.false_eyes) ? "a false eye must be filled" : "a fill is forced";
  return `${PLAYERS[owner]} surrounds ${region}, but ${how}: ${why}.`;
}

/** The warnings that the headline, the table or the user's own marks replace. */
const SHOWN_ELSEWHERE = ["unsure_chains", "forced_fill", "differs_from_record", "not_counted"];

/** @param {Analysis} analysis */
export function warningsOf({ count }) {
  if (!count) return [];
  const gaps = count.open_points.map((point) => `${PLAYERS[borderColor(count, point)]} at ${place(point)}`);
  /** @type {Record<string, string | undefined>} This replaces the server's advice, which is about requests. */
  const advice = {
    open_border: `Place stones on the points marked !, probably ${gaps.join(", ")}. Or mark any stones that are dead there.`,
    marks_doubtful: "Mark any stones that are dead.",
    komi_doubtful: "Check Komi.",
    handicap_doubtful: "Check Handicap.",
  };
  const warnings = count.warnings.filter(({ code }) => !SHOWN_ELSEWHERE.includes(code)).map(({ code, detail }) => {
    const [firstSentence] = detail.split(/(?<=\.) (?=[A-Z])/);
    return advice[code] ? `${firstSentence} ${advice[code]}` : detail;
  });
  const unsure = count.chains.filter((chain) => chain.unsure).length;
  return unsure ? [`The estimate is unsure of ${counted(unsure, "ringed chain")}.`, ...warnings] : warnings;
}
