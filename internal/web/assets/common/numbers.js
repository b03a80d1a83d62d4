// Fields for numbers. They are text fields, because a browser's own drop what they do not understand: 7,5 becomes 75.
// Each has its limits in the attributes aria-valuemin and aria-valuemax.

import { field } from "./dom.js";
import { clamp } from "./rect.js";
import { invalid } from "./refusal.js";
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
 * Returns a field's number, or undefined if it is empty. Anything else is a Refusal that names the field.
 * @param {HTMLInputElement} input
 */
export function readOptional(input) {
  return input.value.trim() === "" ? undefined : readNumber(input);
}

/**
 * Returns a field's number, or throws a Refusal that names the field.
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

const PARTS = /** @type {const} */ (["x", "y", "width", "height"]);

/** The four fields of a plot, whose ids are a prefix and the name of a part. */
export class PlotFields {
  #fields;

  /** @param {string} prefix */
  constructor(prefix) {
    this.#fields = PARTS.map((part) => field(`${prefix}-${part}`));
  }

  /** @returns {Rect} */
  read() {
    const [x, y, width, height] = this.#fields.map(readNumber);
    return { x, y, width, height };
  }

  /** @param {() => void} listener */
  onInput(listener) {
    for (const input of this.#fields) input.addEventListener("input", listener);
  }

  /** @param {Rect | undefined} plot */
  fill(plot) {
    PARTS.forEach((part, i) => (this.#fields[i].value = String(plot?.[part] ?? "")));
  }
}
