// The score sheet beside the board, with the form for the terms of the game.

/** @import { Analysis, Fills, Game, Terms } from "./game.js" */
import { button, byId, element, field, write } from "../common/dom.js";
import { readOptional } from "../common/numbers.js";
import { counted, figure } from "../common/words.js";
import { markOf, termsOf } from "./game.js";
import { tagsOf } from "./goban.js";
import { headline, remark, warningsOf } from "./verdict.js";

const DEAD_SOURCES = { request: "as recorded", markup: "as recorded", estimate: "by estimate", none: "as these rules have it" };

/**
 * @param {Game} game
 * @param {Analysis} analysis
 */
export function showAnalysis(game, analysis) {
  const { count, fills } = analysis;
  write("territory-result", headline(analysis));
  write("territory-remark", remark(analysis));
  byId("territory-count").hidden = !count;
  byId("territory-flood").hidden = Boolean(count);
  if (!count || !fills) return;

  showTally(count, fills);
  showTerms(termsOf(count));
  const marked = count.chains.filter((chain) => markOf(game, chain) !== undefined).length;
  const exception = marked > 0 ? ` but for ${counted(marked, "chain")} that you marked` : "";
  button("territory-reset").disabled = marked === 0;
  const dead = `${counted(count.dead.length, "dead stone")}, ${DEAD_SOURCES[count.dead_source]}${exception}`;
  write("territory-dead", `${rulesName(count.rules)} rules. ${dead}.`);

  byId("territory-key").replaceChildren(...tagsOf(analysis).map(({ name, letter, color }) => {
    const tag = Object.assign(element("i", letter), { className: "tag" });
    tag.style.background = color;
    return element("li", tag, name);
  }));
  byId("territory-warnings").replaceChildren(...warningsOf(analysis).map((text) => element("li", text)));
}

/**
 * Rules count either stones or prisoners, so there are always five rows, and the form below stays in its place.
 * @param {Count} count
 * @param {Fills} fills
 */
function showTally({ black, white }, fills) {
  /** @type {[string, number, number][]} */
  const rows = [
    ["Territory", black.territory - fills.black, white.territory - fills.white],
    ["Fills", fills.black, fills.white],
    black.stones + white.stones > 0 ? ["Stones", black.stones, white.stones] : ["Prisoners", black.prisoners, white.prisoners],
    ["Komi, handicap", black.compensation, white.compensation],
    ["Total", black.total, white.total],
  ];
  byId("territory-tally").replaceChildren(...rows.map(([name, ...points]) =>
    element("tr", element("th", name), ...points.map((n) => element("td", figure(n))))));
}

const form = byId("territory-terms");
const rules = byId("territory-rules", HTMLSelectElement);
const fill = field("territory-fill");
const numberFields = Object.entries({ komi: "komi", handicap: "handicap", byBlack: "by-black", byWhite: "by-white" })
  .map(([term, id]) => ({ term: /** @type {keyof Terms} */ (term), input: field(`territory-${id}`) }));

/** @type {EventTarget | null} The field that is being typed in, which a response must not overwrite. */
let typing = null;

/** @param {string} value */
const rulesName = (value) => [...rules.options].find((option) => option.value === value)?.text ?? value;

/** Takes what is being typed as entered. */
export function finishTyping() {
  if (typing instanceof HTMLElement) typing.blur();
}

/** @param {(readChange: () => Terms) => void} changed Its argument reads the term that changed, or throws a Rejection. */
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
  if (control === fill) return { fill_dame: fill.checked };
  const changed = numberFields.find(({ input }) => input === control);
  return changed ? { [changed.term]: readOptional(changed.input) } : { rules: rules.value };
}

/** @param {Terms} terms Those that the count used. */
function showTerms(terms) {
  fill.checked = terms.fill_dame ?? false;
  if (rules !== typing) rules.value = terms.rules ?? "";
  for (const { term, input } of numberFields) {
    if (input !== typing) input.value = String(terms[term]);
  }
}
