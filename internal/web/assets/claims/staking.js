// Stakes a plot that was dragged out, marked and confirmed, or typed in.

/** @import { Asked } from "./changes.js" */
/** @import { Picked } from "./state.js" */
import { onSubmit } from "../common/dom.js";
import { PlotFields } from "../common/numbers.js";
import { Refusal } from "../common/refusal.js";
import { localTime, named, plotAt } from "../common/words.js";
import { attemptChange, explain, sendChange } from "./changes.js";
import { corners, fromApi } from "./claim.js";
import { requireOwner } from "./identity.js";
import { current, lookups, selection, status } from "./state.js";

/** The furthest that the API will move a plot. */
const MAX_SHIFT = 1000;

export const plotFields = new PlotFields("claims");

/**
 * @param {Rect} plot
 * @param {boolean} sure Whether to stake it at once, rather than ask.
 */
export function mark(plot, sure) {
  lookups.cancel();
  plotFields.fill(plot);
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
 * @param {object} [options]
 * @param {boolean} [options.typed] The plot may be out of view.
 * @param {{max_shift: number, ref: string}} [options.nearby] Takes the nearest free plot if this one is taken.
 */
function stake(plot, { typed, nearby } = {}) {
  /** @type {Asked} */
  const asked = { asteroid: current.name, plot };
  /** @param {Picked} picked */
  const show = (picked) => {
    if (asked.asteroid !== current.name) return;
    if (typed || nearby) selection.reveal(picked);
    else selection.set(picked);
  };

  attemptChange(`Staking ${plotAt(plot)}`, asked, async () => {
    asked.owner = await requireOwner();
    if (!asked.owner) return status.say("Nothing was staked, as a claim needs an owner's name.", { refused: true });
    try {
      const body = { ...asked, plot: corners(plot), ...nearby };
      const { claim, already } = await sendChange(`the stake of ${plotAt(plot)}`, "POST", "claims", body);
      show({ claim });
      // A hold's message ends when somebody else confirms it.
      const stillTrue = () => selection.picked.claim?.id !== claim?.id || selection.picked.claim?.expires_at === claim?.expires_at;
      if (claim) status.say(granted(claim, already && !nearby), { stillTrue });
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "plot_taken" && error.problem.conflict)) throw error;
      const blocker = fromApi(error.problem.conflict);
      show({ plot, claim: blocker, blocker });
      if (nearby) return status.say("No free plot of that size was found nearby. Try a smaller one, or somewhere else.", { refused: true });
      status.say(explain(error, asked, undefined), { refused: true, offers: asked.asteroid === current.name ? offerNearest(plot) : {} });
    }
  });
}

/**
 * A plot that may move is safe to send again only under a ref, so the offer has one of its own.
 * @param {Rect} plot
 */
function offerNearest(plot) {
  const ref = `page-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;
  return { "Take the nearest free plot": () => stake(plot, { nearby: { max_shift: MAX_SHIFT, ref } }) };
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

onSubmit("claims-form", () => status.attempt("Staking", async () => {
  lookups.cancel();
  const plot = plotFields.read();
  selection.set({ plot });
  stake(plot, { typed: true });
}));
