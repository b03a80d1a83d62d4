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
  unknown_asteroid: "There is no such asteroid.",
  registry_full: "The registry is full, and can take nothing more.",
  ref_taken: "That owner already has a claim with the same reference.",
  too_large: "That is too large for the server.",
};

/** After these, it is unknown whether a change was made. */
const UNCERTAIN = ["unreachable", "timeout", "unavailable"];
/** After these, the same request may succeed later. */
const TRANSIENT = [...UNCERTAIN, "overloaded", "rate_limited"];

/** An error from the server or from the page's own checks, with a message for the user. */
export class Rejection extends Error {
  /**
   * @param {Problem} problem
   * @param {string} message
   */
  constructor(problem, message = MESSAGES[problem.code] ?? describe(problem)) {
    super(message);
    this.problem = problem;
    this.code = problem.code;
    this.uncertain = UNCERTAIN.includes(problem.code);
    this.transient = TRANSIENT.includes(problem.code);
  }
}

/**
 * The page's own rejection of what was entered.
 * @param {string} message
 */
export const invalid = (message) => new Rejection({ code: "invalid" }, message);

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/**
 * Makes a message of a problem's detail, with a field's name in place of its JSON pointer.
 * @param {Problem} problem
 */
function describe({ errors, detail = "the server rejected that" }) {
  const field = errors?.[0]?.pointer.split("/")[1];
  return sentence(errors && field ? `the ${field.replaceAll("_", " ")} ${errors[0].detail}` : detail);
}
