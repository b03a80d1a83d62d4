// What the card's buttons do to a claim. Each acts on the claim that was shown when it was pressed.

/** @import { Picked } from "./state.js" */
import { button, field, submitted, write } from "../common/dom.js";
import { PlotFields } from "../common/numbers.js";
import { Rejection } from "../common/rejection.js";
import { named, plotAt } from "../common/words.js";
import { ask, uniqueKey } from "./access.js";
import { attemptChange, openForm, sendWithRetries } from "./changes.js";
import { bbox, described, fateOf, fromApi, historyOf, holder } from "./claim.js";
import { selection, status } from "./state.js";

const resizeFields = new PlotFields("resize");

/** For each kind of change: its words in the status line, and the type of the event that it ends with. */
const KINDS = {
  release: { doing: "Releasing", noun: "release", type: "released" },
  confirm: { doing: "Confirming", noun: "confirmation", type: "confirmed" },
  transfer: { doing: "Transferring", noun: "transfer", type: "staked" },
  resize: { doing: "Resizing", noun: "resizing", type: "staked" },
};

/**
 * Changes a claim, unless it is no longer as the user saw it.
 * @param {keyof typeof KINDS} kind
 * @param {Claim} old
 * @param {{owner?: string, ref?: string, plot?: Rect, override?: boolean}} to
 * @param {(id: number | undefined) => string} done Returns the message of success, given the claim's new id.
 * @param {() => void} [close] Closes the change's dialog.
 * @returns {Promise<void>}
 */
function change(kind, old, to, done, close) {
  const { id, asteroid, owner, ref, x, y, width, height } = old;
  const { doing, noun, type } = KINDS[kind];
  const seen = { owner, ref, plot: { x, y, width, height }, hold: old.expires_at !== undefined };
  const wanted = { ...seen, ...to };
  const override = close && !to.override ? () => change(kind, old, { ...to, override: true }, done, close) : undefined;
  /** @param {Picked} picked */
  const showIfSelected = (picked) => {
    if (selection.picked.claim?.id === id) selection.set(picked);
  };
  /** @param {AbortSignal} [signal] */
  const find = async (signal) => (await historyOf(old, signal)).find(({ claim, reason, ...event }) =>
    event.type === type && !reason && claim.owner === wanted.owner && bbox(fromApi(claim)) === bbox(wanted.plot));
  /** @param {{claim?: ApiClaim}} result */
  const succeed = ({ claim }) => {
    showIfSelected({ claim: claim && kind !== "release" ? fromApi(claim) : undefined });
    status.say(done(claim?.id));
    close?.();
  };

  return attemptChange(`${doing} claim ${id}`, { asteroid, owner, ...to, override }, async () => {
    try {
      const body = { changes: [{ [kind]: { ...to, id, if: seen } }] };
      const what = `the ${noun} of claim ${id}`;
      succeed(await sendWithRetries(what, async (signal) => (await ask("POST", "claims/transaction", { body, signal })).results[0], find));
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      const { conflict } = error.problem;
      if (error.code === "plot_taken" && conflict) showIfSelected({ claim: old, plot: to.plot, blocker: fromApi(conflict) });
      if (error.code !== "not_found" && error.code !== "mismatch") throw error;
      const made = await find(); // By an earlier press, perhaps.
      if (made) return succeed(made);
      const { claim, news } = await fateOf(old);
      showIfSelected({ claim });
      status.say(`${news} The ${noun} was not made.`, { rejected: true });
      close?.();
    }
  });
}

/** @param {Claim} claim */
async function release(claim) {
  write("release-title", `Release the claim of ${holder(claim)}?`);
  write("release-claim", described(claim));
  if (await submitted("release-dialog")) change("release", claim, {}, () => `Released claim ${claim.id}.`);
}

/** @param {Claim} hold */
function confirm(hold) {
  change("confirm", hold, {}, (id) => `Confirmed claim ${id}, which no longer expires.`);
}

/** @param {Claim} old */
function transfer(old) {
  write("transfer-claim", described(old));
  field("transfer-owner").value = "";
  const key = uniqueKey(); // Or else the buyer would see the seller's ref.
  openForm("transfer-dialog", (close) => {
    const owner = field("transfer-owner").value.trim().normalize();
    const to = { owner, ref: owner === old.owner ? old.ref : key };
    return change("transfer", old, to, (id) => `The plot ${plotAt(old)} is now held by ${named(owner)}, as claim ${id}.`, close);
  });
}

/** @param {Claim} old */
function resize(old) {
  write("resize-claim", described(old));
  resizeFields.fill(old);
  openForm("resize-dialog", (close) => {
    const plot = resizeFields.read();
    return change("resize", old, { plot }, (id) => `The plot of ${holder(old)} is now ${plotAt(plot)}, as claim ${id}.`, close);
  });
}

for (const [name, action] of Object.entries({ release, confirm, transfer, resize })) {
  button(`claims-${name}`).onclick = () => {
    const { claim } = selection.picked;
    if (claim) action(claim);
  };
}
