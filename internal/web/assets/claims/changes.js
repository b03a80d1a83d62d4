// Sends changes to claims, finds out what became of those whose reply was lost, and explains refusals.

import { ask, backoff, pause } from "../common/api.js";
import { covers } from "../common/rect.js";
import { Refusal } from "../common/refusal.js";
import { counted, figure, localTime, named, plotAt } from "../common/words.js";
import { WORLD, fromApi } from "./claim.js";
import { bearer, sayTokenNeeded } from "./identity.js";
import { phaseOf, rulesOf } from "./panel.js";
import { current, status } from "./state.js";

/**
 * @typedef {object} Asked What a change asked for.
 * @property {string} asteroid
 * @property {string} [owner]
 * @property {Rect} [plot]
 * @property {() => void} [override] Asks again, for an admin, in spite of the asteroid's rules.
 */

/** The codes that the asteroid's rules explain. */
const BY_THE_RULES = ["not_open", "closed", "quota_reached", "invalid", "forbidden"];

/** @type {string[]} The changes that await an answer, such as "the release of claim 7". */
const unanswered = [];
let asking = new AbortController();

/**
 * Runs an action that changes claims, and explains a refusal.
 * @param {string} doing
 * @param {Asked} asked
 * @param {() => Promise<void>} action
 */
export function attemptChange(doing, asked, action) {
  return status.attempt(doing, async () => {
    try {
      await action();
    } catch (error) {
      if (!(error instanceof Refusal) || error.transient) throw error;
      await report(error, asked);
    } finally {
      current.poller?.refreshSoon();
    }
  });
}

/**
 * @param {Refusal} refusal
 * @param {Asked} asked
 */
async function report(refusal, asked) {
  if (refusal.code === "unauthenticated") return sayTokenNeeded(status);
  if (!BY_THE_RULES.includes(refusal.code)) return status.say(explain(refusal, asked, undefined), { refused: true });

  /** @type {Asteroid | undefined} The rules may be newer than those on show. */
  const asteroid = await ask("GET", `asteroids/${asked.asteroid}`).catch(() => undefined);
  const offers = asked.override && bearer()?.role !== "owner" ? { "Override the rules": asked.override } : undefined;
  status.say(explain(refusal, asked, asteroid), { refused: true, offers, stillTrue: asteroid && whileRulesStay(asteroid) });
}

/**
 * Makes a test that fails once newer figures show that the asteroid has other rules than these, or has opened or closed.
 * @param {Asteroid} asteroid
 */
function whileRulesStay(asteroid) {
  /** @param {Asteroid} of */
  const termsOf = (of) => [rulesOf(of), of.opens_at, of.closes_at, phaseOf(of).caption].join();
  const terms = termsOf(asteroid);
  const older = current.poller?.asteroid;
  return () => {
    const shown = current.poller?.asteroid;
    return !shown || shown === older || termsOf(shown) === terms;
  };
}

/** @param {string} what */
const unknownOutcome = (what) =>
  new Refusal({ code: "unknown_outcome" }, `It is not known whether ${what} went through. The map shows what did.`);

function stopAsking() {
  asking.abort(unknownOutcome(unanswered.join(" and ")));
  asking = new AbortController();
}

/**
 * Tries a change until the server says what became of it, or the user stops all asking.
 * @template T
 * @param {string} what Such as "the release of claim 7".
 * @param {(options: {token?: string, signal: AbortSignal}, again: boolean) => Promise<T>} tryOnce
 * @returns {Promise<T>}
 */
export async function untilAnswered(what, tryOnce) {
  const options = { token: bearer()?.token, signal: asking.signal };
  unanswered.push(what);
  try {
    for (let failures = 0; ; failures++) {
      try {
        return await tryOnce(options, failures > 0);
      } catch (error) {
        options.signal.throwIfAborted();
        if (!(error instanceof Refusal)) throw error;
        // A token that has run out, or a busy server, says nothing of an earlier try.
        if (failures > 0 && error.code === "unauthenticated") throw unknownOutcome(what);
        const stillInDoubt = failures > 0 ? error.transient : error.inDoubt;
        if (!stillInDoubt) throw error;
      }
      const text = `No answer yet to ${unanswered.join(" and ")}, which may have gone through. Asking again…`;
      status.say(text, { offers: { "Stop asking": stopAsking } });
      await pause(backoff(failures + 1), options.signal);
    }
  } finally {
    unanswered.splice(unanswered.indexOf(what), 1);
  }
}

/**
 * @param {Refusal} refusal
 * @param {Asked} asked
 * @param {Asteroid | undefined} asteroid
 */
export function explain(refusal, { asteroid: name, owner, plot }, asteroid) {
  const { opens_at, closes_at, max_claims_per_owner: quota } = asteroid ?? {};
  switch (refusal.code) {
    case "plot_taken": {
      const blocker = refusal.problem.conflict && fromApi(refusal.problem.conflict);
      return `That land is taken${blocker ? `: claim ${blocker.id}, held by ${named(blocker.owner)}, is in the way` : ""}.`;
    }
    case "not_open":
      return `Staking on ${name} ${opens_at ? `opens on ${localTime(opens_at)}` : "has not opened yet"}.`;
    case "closed":
      return `Staking on ${name} ${closes_at ? `closed on ${localTime(closes_at)}` : "has closed"}.`;
    case "quota_reached": {
      const most = quota ? counted(quota, "claim") : "so many claims";
      return `An owner may hold only ${most} on ${name}, and ${named(owner)} has no room for another.`;
    }
    case "forbidden":
      return asteroid?.admin_only ? `Land on ${name} is sold elsewhere, so only an admin can change its claims here.` : refusal.message;
    case "invalid":
      return (plot && brokenRule(plot, asteroid)) ?? refusal.message;
    default:
      return refusal.message;
  }
}

/**
 * @param {Rect} plot
 * @param {Asteroid | undefined} asteroid
 */
function brokenRule(plot, asteroid) {
  if (!covers(WORLD, plot)) return "That plot runs off the edge of all land, which ends 1,000,000,000 squares from 0.";
  if (!asteroid) return "That plot breaks a rule of the asteroid.";
  const { name, bounds, max_side = Infinity } = asteroid;
  const side = Math.max(plot.width, plot.height);
  if (bounds && !covers(bounds, plot)) return `That plot runs off the edge of ${name}, whose land is ${plotAt(bounds)}.`;
  return side > max_side ? `That plot has a side of ${figure(side)}, and the longest allowed on ${name} is ${figure(max_side)}.` : undefined;
}
