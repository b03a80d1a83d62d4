// Why something could not be done, in words for the person at the page. A problem's own detail is written for programmers.

import { sentence } from "./words.js";

/** @type {Record<string, string | undefined>} */
const MESSAGES = {
  unreachable: "The server cannot be reached.",
  timeout: "The server did not answer in time.",
  unavailable: "The server cannot do that right now.",
  overloaded: "The server is too busy. Try again in a moment.",
  rate_limited: "That was too many changes at once. Try again in a moment.",
  internal: "Something went wrong on the server.",
  unauthenticated: "The server does not accept this token.",
  forbidden: "Only an admin may do that.",
  unknown_asteroid: "There is no such asteroid.",
  registry_full: "The registry is full, and can take nothing more.",
  ref_taken: "That owner already has a claim with the same reference.",
  too_large: "That is too large for the server.",
};

/** After these, a change may have been made all the same. */
const IN_DOUBT = ["unreachable", "timeout", "unavailable"];
/** After these, the same request may succeed later. */
const TRANSIENT = [...IN_DOUBT, "overloaded", "rate_limited"];

/** A problem document, or a like reason of the page's own. Its message is fit to show. */
export class Refusal extends Error {
  /**
   * @param {Problem} problem
   * @param {string} message
   */
  constructor(problem, message = MESSAGES[problem.code] ?? describe(problem)) {
    super(message);
    this.problem = problem;
    this.code = problem.code;
    this.inDoubt = IN_DOUBT.includes(problem.code);
    this.transient = TRANSIENT.includes(problem.code);
  }
}

/**
 * The page's own refusal of what was entered.
 * @param {string} message
 */
export const invalid = (message) => new Refusal({ code: "invalid" }, message);

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/**
 * Words a problem whose code does not say enough, naming a member in place of its JSON pointer.
 * @param {Problem} problem
 */
function describe({ errors, detail = "the server refused that" }) {
  const member = errors?.[0]?.pointer.split("/")[1];
  return sentence(errors && member ? `the ${member.replaceAll("_", " ")} ${errors[0].detail}` : detail);
}
