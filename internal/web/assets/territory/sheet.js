// The score sheet beside the board, with the form for the terms of the game.

/** @import { Analysis, Game, Terms } from "./game.js" */
import { button, byId, element, field, write } from "../common/dom.js";
import { readOptional } from "../common/numbers.js";
import { counted, figure } from "../common/words.js";
import { markOf, termsOf } from "./game.js";
import { headline, warningsOf } from "./verdict.js";

const DEAD_SOURCES = { request: "as recorded", markup: "as recorded", estimate: "by estimate", none: "as these rules have it" };

/**
 * @param {Game} game
 * @param {Analysis} analysis
 */
export function showAnalysis(game, analysis) {
  const { count } = analysis;
  write("territory-result", headline(analysis));
  byId("territory-count", HTMLElement).hidden = !count;
  byId("territory-flood", HTMLElement).hidden = Boolean(count);
  if (!count) return;

  showTally(count);
  showTerms(termsOf(count));
  const marked = count.chains.filter((chain) => markOf(game, chain) !== undefined).length;
  const exception = marked > 0 ? ` but for ${counted(marked, "chain")} that you marked` : "";
  button("territory-reset").disabled = marked === 0;
  write("territory-dead", [
    `${rulesName(count.rules)} rules.`,
    `${counted(count.dead.length, "dead stone")}, ${DEAD_SOURCES[count.dead_source]}${exception}.`,
    count.recorded_result ? `The record says ${count.recorded_result}.` : "",
  ].join(" ").trim());

  byId("territory-open-key", HTMLElement).hidden = !count.open_points.length;
  byId("territory-seki-key", HTMLElement).hidden = !count.seki_points.length;
  byId("territory-false-key", HTMLElement).hidden = !count.false_eyes.length;
  byId("territory-fill-key", HTMLElement).hidden = !count.forced_fills.length;
  byId("territory-warnings", HTMLElement).replaceChildren(...warningsOf(analysis).map((text) => element("li", text)));
}

/**
 * Rules count either stones or prisoners, so there are always four lines, and the form below stays in its place.
 * @param {Count} count
 */
function showTally({ black, white }) {
  /** @type {[keyof Tally, string][]} */
  const lines = [
    ["territory", "Territory"],
    black.stones + white.stones > 0 ? ["stones", "Stones"] : ["prisoners", "Prisoners"],
    ["compensation", "Komi, handicap"],
    ["total", "Total"],
  ];
  byId("territory-tally", HTMLElement).replaceChildren(...lines.map(([part, name]) =>
    element("tr", element("th", name), element("td", figure(black[part])), element("td", figure(white[part])))));
}

const form = byId("territory-terms", HTMLFormElement);
const rules = byId("territory-rules", HTMLSelectElement);
const numberFields = Object.entries({ komi: "komi", handicap: "handicap", byBlack: "by-black", byWhite: "by-white" })
  .map(([term, id]) => ({ term: /** @type {keyof Terms} */ (term), input: field(`territory-${id}`) }));

/** @type {EventTarget | null} The field that is being typed in, which a reply must not overwrite. */
let typing = null;

/** @param {string} value */
const rulesName = (value) => [...rules.options].find((option) => option.value === value)?.text ?? value;

/** Takes what is being typed as entered. */
export function finishTyping() {
  if (typing instanceof HTMLElement) typing.blur();
}

/** @param {(readChange: () => Terms) => void} changed Its argument reads the term that changed, or throws a Refusal. */
export function onTermsChange(changed) {
  form.oninput = (event) => (typing = event.target);
  form.addEventListener("focusout", () => (typing = null));
  form.onchange = ({ target }) => {
    typing = null;
    changed(() => readTerm(target));
  };
}

/**
 * A field that is emptied gives undefined, which goes back to the record's value or the usual one.
 * @param {EventTarget | null} control
 * @returns {Terms}
 */
function readTerm(control) {
  const changed = numberFields.find(({ input }) => input === control);
  return changed ? { [changed.term]: readOptional(changed.input) } : { rules: rules.value };
}

/** @param {Terms} terms Those that the count used. */
function showTerms(terms) {
  if (rules !== typing) rules.value = terms.rules ?? "";
  for (const { term, input } of numberFields) {
    if (input !== typing) input.value = String(terms[term]);
  }
}
