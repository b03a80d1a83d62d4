// Fields for numbers. They are text fields, because a browser's own drop what they do not understand: 7,5 becomes 75.
// Each has its limits in the attributes aria-valuemin and aria-valuemax.

import { byId, element } from "./dom.js";
import { clamp } from "./rect.js";
import { invalid } from "./rejection.js";
import { figure } from "./words.js";

/** Digits, which may be grouped in threes, and may be raised to a power: 1000, 1,000 or 2^40. */
const WHOLE = /^([-+]?)(\d+|\d{1,3}(?:[,_\s]\d{3})+)(?:\s*\^\s*(\d+))?$/;
/** Digits with a decimal point or a decimal comma. */
const DECIMAL = /^[-+]?(\d+[.,]?\d*|[.,]\d+)$/;

/** @param {HTMLInputElement} input */
const takesFractions = (input) => input.classList.contains("decimal");

/** @param {HTMLInputElement} input */
const limitsOf = (input) => [Number(input.ariaValueMin), Number(input.ariaValueMax)];

/**
 * Returns NaN for what is not a number.
 * @param {HTMLInputElement} input
 */
function parse(input) {
  const text = input.value.trim().replace("−", "-");
  if (takesFractions(input)) return DECIMAL.test(text) ? Number(text.replace(",", ".")) : NaN;
  const match = WHOLE.exec(text);
  if (!match) return NaN;
  const [, sign, digits, exponent = 1] = match;
  return (sign === "-" ? -1 : 1) * Number(digits.replace(/\D/g, "")) ** Number(exponent);
}

/**
 * Returns a field's number, or undefined if it is empty. Anything else is a Rejection that names the field.
 * @param {HTMLInputElement} input
 */
export function readOptional(input) {
  return input.value.trim() === "" ? undefined : readNumber(input);
}

/**
 * Returns a field's number, or throws a Rejection that names the field.
 * @param {HTMLInputElement} input
 */
export function readNumber(input) {
  const n = parse(input);
  const [min, max] = limitsOf(input);
  if (min <= n && n <= max) return n;
  const name = input.labels?.[0].firstChild?.textContent?.trim();
  const kind = takesFractions(input) ? "a number" : "a whole number";
  const given = input.value.trim() && `, not “${input.value.trim().slice(0, 30)}”`;
  throw invalid(`${name} must be ${kind} from ${figure(min)} to ${figure(max)}${given}.`);
}

/**
 * Makes the up and down arrows add and take away one.
 * @param {HTMLInputElement} input
 */
export function stepByArrowKeys(input) {
  input.role = "spinbutton";
  input.addEventListener("keydown", (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const from = input.value.trim() === "" ? 0 : parse(input);
    if (!step || Number.isNaN(from)) return;
    event.preventDefault();
    const [min, max] = limitsOf(input);
    input.value = String(clamp(Number((from + step).toFixed(6)), min, max));
    for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  });
}

const COORDINATE = { ariaValueMin: "-1000000000", ariaValueMax: "999999999" };
const LENGTH = { ariaValueMin: "1", ariaValueMax: "2000000000", inputMode: "numeric" };

/** Makes the four fields of a plot in the element PREFIX-plot. Their ids are PREFIX-x and so on. */
export class PlotFields {
  /** @param {string} prefix */
  constructor(prefix) {
    this.inputs = ["x", "y", "Width", "Height"].map((name, i) => {
      const input = Object.assign(element("input"), { id: `${prefix}-${name.toLowerCase()}` }, i < 2 ? COORDINATE : LENGTH);
      byId(`${prefix}-plot`).append(element("label", name, input));
      return input;
    });
  }

  /** @returns {Rect} */
  read() {
    const [x, y, width, height] = this.inputs.map(readNumber);
    return { x, y, width, height };
  }

  /** @param {Rect | undefined} plot */
  fill(plot) {
    [plot?.x, plot?.y, plot?.width, plot?.height].forEach((n, i) => (this.inputs[i].value = String(n ?? "")));
  }
}
