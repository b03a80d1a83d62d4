// Sends changes, finds out what became of those whose response was lost, and explains rejections.

import { backoff, pause } from "../common/api.js";
import { dialog } from "../common/dom.js";
import { covers } from "../common/rect.js";
import { Rejection } from "../common/rejection.js";
import { counted, figure, localTime, plotAt } from "../common/words.js";
import { access, ask } from "./access.js";
import { WORLD, holder } from "./claim.js";
import { sayTokenNeeded } from "./identity.js";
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
 * Opens a dialog that stays open, with what was typed, until its change succeeds. It sends one change at a time.
 * @param {string} id
 * @param {(close: () => void) => Promise<void>} action
 */
export function openForm(id, action) {
  const box = dialog(id);
  let busy = false;
  const close = () => box.onsubmit === submit && box.close(); // It may have been reopened for another change.
  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    await status.attempt("Saving", () => action(close));
    busy = false;
  }
  box.onsubmit = submit;
  box.oninput = box.oncancel = () => status.clear();
  status.clear();
  box.showModal();
}

/**
 * Runs an action that changes the registry, and explains a rejection.
 * @param {string} doing
 * @param {Asked} asked
 * @param {() => Promise<void>} action
 */
export function attemptChange(doing, asked, action) {
  return status.attempt(doing, async () => {
    try {
      await action();
    } catch (error) {
      if (!(error instanceof Rejection) || error.transient) throw error;
      await report(error, asked);
    } finally {
      current.poller?.refreshSoon();
    }
  });
}

/**
 * @param {Rejection} rejection
 * @param {Asked} asked
 */
async function report(rejection, asked) {
  if (rejection.code === "unauthenticated") return sayTokenNeeded();
  if (!BY_THE_RULES.includes(rejection.code)) return status.say(explain(rejection, asked), { rejected: true });

  /** @type {Asteroid | undefined} The rules may be newer than those on show. */
  const asteroid = await ask("GET", `asteroids/${asked.asteroid}`).catch(() => undefined);
  const offers = asked.override && access.admin ? { "Override the rules": asked.override } : undefined;
  status.say(explain(rejection, asked, asteroid), { rejected: true, offers, stillTrue: asteroid && whileRulesStay(asteroid) });
}

/**
 * Returns a predicate that is true until the asteroid's rules change, or it opens or closes.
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
  new Rejection({ code: "unknown_outcome" }, `It is not known whether ${what} went through. The page shows what did.`);

function stopAsking() {
  asking.abort(unknownOutcome(unanswered.join(" and ")));
  asking = new AbortController();
}

/**
 * Sends a change until its outcome is known, or the user stops all asking. After a lost response it first reads whether the change
 * was made, because a retry could undo what others have done since, or be rejected on account of the first try.
 * @template T
 * @param {string} what Such as "the release of claim 7".
 * @param {(signal: AbortSignal) => Promise<T>} send
 * @param {(signal: AbortSignal) => Promise<T | undefined>} find Returns the change's result if it was made, and throws if it cannot tell.
 * @returns {Promise<T>}
 */
export async function sendWithRetries(what, send, find) {
  const { signal } = asking;
  const read = () => find(signal).catch((error) => Promise.reject(error instanceof Rejection && !error.transient ? unknownOutcome(what) : error));
  // The first try may arrive between the read and the retry, so a retry that fails is followed by another read.
  const retry = async () => (await read()) ?? send(signal).catch(async (error) => (await read()) ?? Promise.reject(error));
  unanswered.push(what);
  try {
    for (let failures = 0; ; failures++) {
      try {
        return await (failures > 0 ? retry() : send(signal));
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof Rejection)) throw error;
        // An expired or swapped token, or a busy server, says nothing about an earlier try.
        if (failures > 0 && ["unauthenticated", "forbidden"].includes(error.code)) throw unknownOutcome(what);
        if (!(failures > 0 ? error.transient : error.uncertain)) throw error;
      }
      const text = `No answer yet to ${unanswered.join(" and ")}, which may have gone through. Asking again…`;
      status.say(text, { offers: { "Stop asking": stopAsking } });
      await pause(backoff(failures + 1), signal);
    }
  } finally {
    unanswered.splice(unanswered.indexOf(what), 1);
  }
}

/**
 * @param {Rejection} rejection
 * @param {Asked} asked
 * @param {Asteroid} [asteroid]
 */
export function explain(rejection, { asteroid: name, owner, plot }, asteroid) {
  const { opens_at, closes_at, max_claims_per_owner: quota } = asteroid ?? {};
  switch (rejection.code) {
    case "plot_taken": {
      const blocker = rejection.problem.conflict;
      return `That land is taken${blocker ? `: claim ${blocker.id}, held by ${holder(blocker)}, is in the way` : ""}.`;
    }
    case "not_open":
      return `Staking on ${name} ${opens_at ? `opens on ${localTime(opens_at)}` : "has not opened yet"}.`;
    case "closed":
      return `Staking on ${name} ${closes_at ? `closed on ${localTime(closes_at)}` : "has closed"}.`;
    case "quota_reached": {
      const most = quota ? counted(quota, "claim") : "so many claims";
      return `An owner may hold only ${most} on ${name}, and ${holder({ owner })} has no room for another.`;
    }
    case "forbidden":
      return owner && asteroid?.admin_only ? `Land on ${name} is sold elsewhere, so only an admin can change its claims here.` : rejection.message;
    case "invalid":
      return (plot && brokenRule(plot, asteroid)) ?? rejection.message;
    default:
      return rejection.message;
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
