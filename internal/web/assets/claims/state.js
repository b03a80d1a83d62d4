// What the parts of the Claims tab share.

/** @import { Poller } from "./poller.js" */
import { Latest } from "../common/api.js";
import { Status } from "../common/status.js";
import { fateOf } from "./claim.js";

/**
 * @typedef {object} Picked
 * @property {Claim} [claim] The one that the user selected, and that the card's buttons act on.
 * @property {Rect} [plot] One that is marked but not staked, or that was rejected.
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
   * Like set, but also moves the map to what is picked.
   * @param {Picked} picked
   */
  reveal(picked) {
    this.picked = picked;
    this.onchange(true);
  }

  /**
   * Asks whether the picked claims still stand, since the feed covers neither all the land nor the time away from the tab.
   * @param {AbortSignal} signal
   * @param {() => boolean} changing Whether the user's own change is pending. It reports its own result.
   * @returns {Promise<string | undefined>} The news, if one of them has changed.
   */
  async recheck(signal, changing) {
    const { picked } = this;
    const [claim, blocker] = await Promise.all([picked.claim, picked.blocker].map((each) => each && fateOf(each, signal)));
    if (this.picked !== picked || changing()) return undefined;
    this.set({ plot: picked.plot, claim: claim?.claim, blocker: blocker?.claim });
    return claim?.news || blocker?.news;
  }
}

export const status = new Status("claims-status", "resize-status", "transfer-status", "asteroid-status");
export const selection = new Selection();
/** The look-up of a square. The next pick cancels it, or its response would overwrite that pick. */
export const lookups = new Latest();

/**
 * The asteroid that the address names. It is watched only while the tab is in sight, since a browser allows a server few connections.
 * @type {{name: string, poller?: Poller}}
 */
export const current = { name: "default" };
