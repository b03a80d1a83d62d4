// Stakes a plot that was dragged out, marked and confirmed, or typed in.

/** @import { Asked } from "./changes.js" */
import { lost, send, serverTime } from "../common/api.js";
import { onSubmit } from "../common/dom.js";
import { PlotFields } from "../common/numbers.js";
import { Refusal } from "../common/refusal.js";
import { localTime, named, plotAt } from "../common/words.js";
import { attemptChange, explain, untilAnswered } from "./changes.js";
import { bbox, corners, fromApi, listEvents } from "./claim.js";
import { requireOwner } from "./identity.js";
import { current, lookups, selection, status } from "./state.js";

/** @typedef {{max_shift: number, ref: string}} Nearby Asks for the nearest free plot if this one is taken. */

/** The furthest that the API will move a plot. */
const MAX_SHIFT = 1000;
/** The server's clock is known only to within two seconds. */
const CLOCK_SLACK_MS = 3000;

export const plotFields = new PlotFields("claims");

/**
 * @param {Rect} plot
 * @param {boolean} sure Whether to stake it at once, rather than ask.
 */
export function mark(plot, sure) {
  lookups.cancel();
  selection.set({ plot });
  if (sure) return stake(plot);
  const offers = { "Stake it": () => stake(plot), Cancel: unmark };
  status.say(`Marked ${plotAt(plot)}.`, { offers, stillTrue: () => selection.picked.plot === plot });
}

export function unmark() {
  lookups.cancel();
  selection.set({});
  status.clear();
}

/**
 * @param {Rect} plot
 * @param {Nearby} [nearby]
 */
function stake(plot, nearby) {
  /** @type {Asked} */
  const asked = { asteroid: current.name, plot };
  const stillMarked = () => selection.picked.plot === plot;

  attemptChange(`Staking ${plotAt(plot)}`, asked, async () => {
    asked.owner = await requireOwner();
    if (!asked.owner) return status.say("Nothing was staked, as a claim needs an owner's name.", { refused: true });
    try {
      const { claim, already } = await sendStake(asked, plot, nearby);
      if (stillMarked()) selection[nearby ? "reveal" : "set"]({ claim });
      status.say(granted(claim, already && !nearby));
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "plot_taken" && error.problem.conflict)) throw error;
      if (stillMarked()) selection.set({ plot, blocker: fromApi(error.problem.conflict) });
      if (nearby) return status.say("No free plot of that size was found nearby. Try a smaller one, or somewhere else.", { refused: true });
      status.say(explain(error, asked, undefined), { refused: true, offers: stillMarked() ? offerNearest(plot) : {} });
    }
  });
}

/**
 * Looks in the history before it sends a stake again, or a second try would undo a release of the first.
 * @param {Asked} asked
 * @param {Rect} plot
 * @param {Nearby | undefined} nearby
 * @returns {Promise<{claim: Claim, already: boolean}>} Already means that the owner held it before.
 */
function sendStake({ asteroid, owner }, plot, nearby) {
  const sinceFirstTry = { after: current.poller?.last?.id, since: new Date(serverTime() - CLOCK_SLACK_MS).toISOString() };
  /** @param {ClaimEvent} event */
  const isOfThisStake = ({ claim }) => (nearby ? claim.ref === nearby.ref : bbox(fromApi(claim)) === bbox(plot));

  return untilAnswered(`the stake of ${plotAt(plot)}`, async (options, again) => {
    const event = again ? (await listEvents({ asteroid, owner, ...sinceFirstTry }, options.signal)).findLast(isOfThisStake) : undefined;
    if (event?.type === "released") {
      throw new Refusal({ code: "released" }, `The stake was not sent again, as its claim, ${event.claim.id}, has since been released.`);
    }
    if (event) return { claim: fromApi(event.claim), already: false };
    const response = await send("POST", "claims", { ...options, body: { asteroid, owner, plot: corners(plot), ...nearby } });
    return { claim: fromApi(await response.json().catch(lost)), already: response.status === 200 && !again };
  });
}

/**
 * A plot that may move is safe to send again only under a ref, so the offer has one of its own.
 * @param {Rect} plot
 */
function offerNearest(plot) {
  const ref = `page-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;
  return { "Take the nearest free plot": () => stake(plot, { max_shift: MAX_SHIFT, ref }) };
}

/**
 * @param {Claim} claim
 * @param {boolean} already
 */
function granted(claim, already) {
  const where = claim.asteroid === current.name ? plotAt(claim) : `${plotAt(claim)} on ${claim.asteroid}`;
  if (already) return `That plot, ${where}, is already held by ${named(claim.owner)}.`;
  if (claim.expires_at) return `Holding ${where} for ${named(claim.owner)} until ${localTime(claim.expires_at)}.`;
  return `Staked ${where} for ${named(claim.owner)}.`;
}

// Typing marks a plot too, so that what is offered is what the form shows.
plotFields.onInput(() => {
  try {
    mark(plotFields.read(), false);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (selection.picked.plot) unmark();
  }
});
onSubmit("claims-form", () => status.attempt("Staking", async () => {
  const plot = plotFields.read();
  selection.reveal({ plot });
  mark(plot, true);
}));
