// What the parts of the Claims tab share.

/** @import { Poller } from "./poller.js" */
import { Latest, serverTime } from "../common/api.js";
import { Status } from "../common/status.js";
import { named } from "../common/words.js";
import { holderOf } from "./claim.js";

/**
 * @typedef {object} Picked
 * @property {Claim} [claim] The one on the card.
 * @property {Rect} [plot] One that is marked but not staked, or that was refused.
 * @property {Claim} [blocker] The claim that was in that plot's way.
 */

/** What is picked out on the map. */
class Selection {
  /** @type {Picked} */
  picked = {};
  /** @type {(reveal: boolean) => void} */
  onchange = () => undefined;

  /** @param {Picked} picked */
  set(picked) {
    this.picked = picked;
    this.onchange(false);
  }

  /**
   * Is set for what may be out of view, and has the map go there.
   * @param {Picked} picked
   */
  reveal(picked) {
    this.picked = picked;
    this.onchange(true);
  }

  /**
   * Asks whether the picked claims still stand, since the feed covers neither all the land nor the time away from the tab.
   * @param {AbortSignal} signal
   * @param {() => boolean} changing Whether a change of the user's own is under way, which will tell its own result.
   * @returns {Promise<string | undefined>} The news, if one of them has gone.
   */
  async recheck(signal, changing) {
    const { picked } = this;
    const [claim, blocker] = await Promise.all([picked.claim, picked.blocker].map((held) => held && holderOf(held, signal)));
    if (this.picked !== picked || changing()) return undefined;
    this.set({ plot: picked.plot, claim, blocker });
    if (picked.claim && picked.claim.id !== claim?.id) return news(picked.claim, claim);
    return picked.blocker && picked.blocker.id !== blocker?.id ? news(picked.blocker, blocker) : undefined;
  }
}

/**
 * @param {Claim} gone
 * @param {Claim | undefined} successor
 */
function news(gone, successor) {
  if (successor) return `The plot of claim ${gone.id} is now claim ${successor.id}, held by ${named(successor.owner)}.`;
  // The server's clock is known only to within two seconds.
  const expired = gone.expires_at !== undefined && Date.parse(gone.expires_at) < serverTime() + 2000;
  return expired ? `The hold on claim ${gone.id} has expired.` : `Claim ${gone.id} is no longer held.`;
}

export const status = new Status("claims-status");
export const selection = new Selection();
/** Who holds a square. Whatever the user picks next cancels this, or its reply would overwrite the card and the form. */
export const lookups = new Latest();

/**
 * The asteroid that the address names. It is watched only while the tab is in sight, since a browser allows a server few connections.
 * @type {{name: string, poller?: Poller}}
 */
export const current = { name: "default" };
