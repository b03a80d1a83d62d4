// Stakes a plot that was dragged out, marked and confirmed, or typed in.

/** @import { Asked } from "./changes.js" */
import { serverTime } from "../common/api.js";
import { byId, onSubmit } from "../common/dom.js";
import { PlotFields } from "../common/numbers.js";
import { Rejection } from "../common/rejection.js";
import { localTime, named, plotAt } from "../common/words.js";
import { ask, uniqueKey } from "./access.js";
import { attemptChange, explain, sendWithRetries } from "./changes.js";
import { bbox, fromApi, listEvents } from "./claim.js";
import { requireOwner } from "./identity.js";
import { current, lookups, selection, status } from "./state.js";

/** The furthest that the API will move a plot. */
const MAX_SHIFT = 1000;
const CLOCK_SLACK_MS = 60_000;

const plotFields = new PlotFields("claims");
/** @type {Rect | undefined} The marked plot that the form shows. */
let inForm;
/** @type {Map<string, {ref: string}>} The latest try of each stake that is not known to have been made. */
const tries = new Map();

/** Empties the form once its plot is no longer marked, so that a cancelled plot cannot be staked by a later Enter. */
export function dropStaleForm() {
  if (inForm && inForm !== selection.picked.plot) plotFields.fill((inForm = undefined));
}

/**
 * @param {Rect} plot
 * @param {"dragged" | "sure" | "typed"} how A sure plot is staked at once, and any other is only offered.
 */
export function mark(plot, how) {
  lookups.cancel();
  inForm = plot;
  if (how !== "typed") plotFields.fill(plot);
  selection.set({ plot });
  if (how === "sure") return stake(plot);
  const offers = { "Stake it": () => stake(plot), Cancel: unmark };
  status.say(`Marked ${plotAt(plot)}.`, { offers, stillTrue: () => selection.picked.plot === plot });
}

export function unmark() {
  lookups.cancel();
  selection.set({});
  status.clear();
}

/**
 * Each stake has an idempotency key as its ref. A retry or a second press then gets no second plot, and the history can identify it.
 * @param {Rect} plot
 * @param {number} [max_shift]
 */
function stake(plot, max_shift) {
  const [asteroid, after] = [current.name, current.poller?.last?.id];
  const since = new Date(serverTime() - CLOCK_SLACK_MS).toISOString(); // It and after only shorten a search of the history.
  /** @type {Asked} */
  const asked = { asteroid, plot };
  const stillMarked = () => selection.picked.plot === plot;

  attemptChange(`Staking ${plotAt(plot)}`, asked, async () => {
    const owner = (asked.owner = await requireOwner());
    if (!owner) {
      unmark();
      return status.say("Nothing was staked, as a claim needs an owner's name.", { rejected: true });
    }
    const key = [asteroid, owner, bbox(plot), max_shift].join();
    const thisTry = { ref: tries.get(key)?.ref ?? uniqueKey() };
    const { ref } = thisTry;
    tries.set(key, thisTry);
    try {
      const claim = fromApi(await sendWithRetries(
        `the stake of ${plotAt(plot)}`,
        (signal) => ask("POST", "claims", { body: { asteroid, owner, ref, plot, max_shift }, signal }),
        async (signal) => (await listEvents({ asteroid, owner, ref, after, since }, signal)).at(0)?.claim,
      ));
      if (tries.get(key) === thisTry) tries.delete(key);
      if (stillMarked()) selection[max_shift ? "reveal" : "set"]({ claim });
      const what = `${plotAt(claim)}${asteroid === current.name ? "" : ` on ${asteroid}`} for ${named(owner)}`;
      status.say(claim.expires_at ? `Holding ${what} until ${localTime(claim.expires_at)}.` : `Staked ${what}.`);
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      if (error.code === "ref_taken") tries.delete(key);
      if (error.code !== "plot_taken" || !error.problem.conflict) throw error;
      if (stillMarked()) selection.set({ plot, blocker: fromApi(error.problem.conflict) });
      if (max_shift) return status.say("No plot of that size is free nearby. Try a smaller one, or somewhere else.", { rejected: true });
      const offers = stillMarked() ? { "Take the nearest free plot": () => stake(plot, MAX_SHIFT) } : undefined;
      status.say(explain(error, asked), { rejected: true, offers });
    }
  });
}

// Typing marks a plot too, so that what is offered is what the form shows.
byId("claims-plot").addEventListener("input", () => {
  try {
    mark(plotFields.read(), "typed");
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    inForm = undefined;
    if (selection.picked.plot) unmark();
  }
});
onSubmit("claims-form", () => status.attempt("Staking", async () => {
  const plot = plotFields.read();
  selection.reveal({ plot });
  mark(plot, "sure");
}));
