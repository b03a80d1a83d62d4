// What the card's buttons do to a claim. Each acts on the claim that was shown when it was pressed.

/** @import { Picked } from "./state.js" */
import { ask } from "../common/api.js";
import { button, dialog, field, submitted, write } from "../common/dom.js";
import { PlotFields } from "../common/numbers.js";
import { Refusal } from "../common/refusal.js";
import { Status } from "../common/status.js";
import { named, plotAt } from "../common/words.js";
import { attemptChange, untilAnswered } from "./changes.js";
import { corners, described, fateOf, fromApi } from "./claim.js";
import { selection, status } from "./state.js";

const resizeFields = new PlotFields("resize");
const resizeStatus = new Status("resize-status");

/** How the status line speaks of each change: while it is under way, and as a noun. */
const WORDS = {
  release: ["Releasing", "release"],
  confirm: ["Confirming", "confirmation"],
  transfer: ["Transferring", "transfer"],
  resize: ["Resizing", "resizing"],
};

/**
 * Changes a claim, unless it is no longer as the user saw it.
 * @param {keyof typeof WORDS} kind
 * @param {Claim} old
 * @param {{owner?: string, plot?: Rect, override?: boolean}} to
 * @param {(id: number | undefined) => string} done Words the success, given the claim's id afterwards.
 */
function change(kind, old, to, done) {
  const { id, asteroid, owner, ref } = old;
  const seen = { owner, ref, plot: corners(old), hold: old.expires_at !== undefined };
  const body = { changes: [{ [kind]: { ...to, id, if: seen, plot: to.plot && corners(to.plot) } }] };
  const mayOverride = (kind === "resize" || kind === "transfer") && !to.override;
  const override = mayOverride ? () => change(kind, old, { ...to, override: true }, done) : undefined;
  const [doing, noun] = WORDS[kind];
  /** @param {Picked} picked */
  const showIfSelected = (picked) => {
    if (selection.picked.claim?.id === id) selection.set(picked);
  };

  attemptChange(`${doing} claim ${id}`, { asteroid, owner, ...to, override }, async () => {
    try {
      /** @type {{results: {claim?: ApiClaim}[]}} */
      const { results: [{ claim }] } =
        await untilAnswered(`the ${noun} of claim ${id}`, (options) => ask("POST", "claims/transaction", { ...options, body }));
      showIfSelected({ claim: claim && fromApi(claim) });
      status.say(done(claim?.id));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { conflict } = error.problem;
      if (error.code === "plot_taken" && conflict) showIfSelected({ claim: old, plot: to.plot, blocker: fromApi(conflict) });
      if (error.code !== "not_found" && error.code !== "mismatch") throw error;
      const { claim, news } = await fateOf(old);
      showIfSelected({ claim });
      status.say(claim ? `${news} The ${noun} was not made.` : news, { refused: claim !== undefined || kind !== "release" });
    }
  });
}

/** @param {Claim} claim */
async function release(claim) {
  write("release-title", `Release the claim of ${named(claim.owner)}?`);
  write("release-claim", described(claim));
  if (await submitted("release-dialog")) change("release", claim, {}, () => `Released claim ${claim.id}.`);
}

/** @param {Claim} hold */
function confirm(hold) {
  change("confirm", hold, {}, (id) => `Confirmed claim ${id}, which no longer expires.`);
}

/** @param {Claim} old */
async function transfer(old) {
  write("transfer-claim", described(old));
  field("transfer-owner").value = "";
  if (!(await submitted("transfer-dialog"))) return;
  const owner = field("transfer-owner").value.trim();
  change("transfer", old, { owner }, (id) => `The plot ${plotAt(old)} is now held by ${named(owner)}, as claim ${id}.`);
}

/** @param {Claim} old */
function resize(old) {
  write("resize-claim", described(old));
  resizeFields.fill(old);
  resizeStatus.clear();
  const box = dialog("resize-dialog");
  box.onsubmit = (event) => {
    event.preventDefault();
    resizeStatus.attempt("Resizing", async () => {
      const plot = resizeFields.read();
      change("resize", old, { plot }, (id) => `The plot of ${named(old.owner)} is now ${plotAt(plot)}, as claim ${id}.`);
      box.close();
    });
  };
  box.showModal();
}

for (const [name, action] of Object.entries({ release, confirm, transfer, resize })) {
  button(`claims-${name}`).onclick = () => {
    const { claim } = selection.picked;
    if (claim) action(claim);
  };
}
