// What the card's buttons do to a claim. Each acts on the claim that was shown when it was pressed.

/** @import { Picked } from "./state.js" */
import { ignoring } from "../common/api.js";
import { button, dialog, field, submitted, write } from "../common/dom.js";
import { PlotFields } from "../common/numbers.js";
import { Refusal } from "../common/refusal.js";
import { Status } from "../common/status.js";
import { named, plotAt } from "../common/words.js";
import { attemptChange, sendChange } from "./changes.js";
import { corners, described, fromApi } from "./claim.js";
import { current, selection, status } from "./state.js";

const resizeFields = new PlotFields("resize");
const resizeStatus = new Status("resize-status");

/**
 * @param {Claim} before
 * @param {Picked} picked
 */
function showAfter(before, picked) {
  if (before.asteroid === current.name) selection.set(picked);
}

/** @param {Claim} claim */
async function release(claim) {
  write("release-title", `Release the claim of ${named(claim.owner)}?`);
  write("release-claim", described(claim));
  if (!(await submitted("release-dialog"))) return;
  attemptChange(`Releasing claim ${claim.id}`, { asteroid: claim.asteroid }, async () => {
    const released = await sendChange(`the release of claim ${claim.id}`, "DELETE", `claims/${claim.id}`).catch(ignoring("not_found"));
    showAfter(claim, {});
    status.say(released ? `Released claim ${claim.id}.` : `Claim ${claim.id} is no longer held.`);
  });
}

/** @param {Claim} hold */
function confirm(hold) {
  attemptChange(`Confirming claim ${hold.id}`, { asteroid: hold.asteroid }, async () => {
    const { claim } = await sendChange(`the confirmation of claim ${hold.id}`, "POST", `claims/${hold.id}/confirm`);
    showAfter(hold, { claim });
    status.say(`Confirmed claim ${hold.id}, which no longer expires.`);
  });
}

/** @param {Claim} old */
async function transfer(old) {
  write("transfer-claim", described(old));
  field("transfer-owner").value = "";
  if (!(await submitted("transfer-dialog"))) return;
  const owner = field("transfer-owner").value.trim();
  attemptChange(`Transferring claim ${old.id}`, { asteroid: old.asteroid, owner }, async () => {
    const { claim } = await sendChange(`the transfer of claim ${old.id}`, "POST", `claims/${old.id}/transfer`, { owner });
    showAfter(old, { claim });
    status.say(`The plot ${plotAt(old)} is now held by ${named(claim?.owner)}, as claim ${claim?.id}.`);
  });
}

/** @param {Claim} old */
function askForSize(old) {
  write("resize-claim", described(old));
  resizeFields.fill(old);
  resizeStatus.clear();
  const box = dialog("resize-dialog");
  box.onsubmit = (event) => {
    event.preventDefault();
    resizeStatus.attempt("Resizing", async () => {
      resize(old, resizeFields.read());
      box.close();
    });
  };
  box.showModal();
}

/**
 * @param {Claim} old
 * @param {Rect} plot
 */
function resize(old, plot) {
  attemptChange(`Resizing claim ${old.id}`, { asteroid: old.asteroid, owner: old.owner, plot }, async () => {
    try {
      const { claim } = await sendChange(`the resizing of claim ${old.id}`, "POST", `claims/${old.id}/resize`, { plot: corners(plot) });
      showAfter(old, { claim });
      status.say(`The plot of ${named(old.owner)} is now ${plotAt(plot)}, as claim ${claim?.id}.`);
    } catch (error) {
      if (error instanceof Refusal && error.problem.conflict) showAfter(old, { claim: old, plot, blocker: fromApi(error.problem.conflict) });
      throw error;
    }
  });
}

for (const [name, action] of Object.entries({ release, confirm, transfer, resize: askForSize })) {
  button(`claims-${name}`).onclick = () => {
    const { claim } = selection.picked;
    if (claim) action(claim);
  };
}
