import { byId, element, write } from "./dom.js";
import { Rejection, isAbort } from "./rejection.js";

/**
 * @typedef {object} Message
 * @property {string} text
 * @property {boolean} [rejected]
 * @property {Record<string, () => void>} [offers] What can be done next, by the label of its button.
 * @property {() => boolean} [stillTrue] Without this it stays until the next message.
 */

/** A line that tells what is under way, or else how the user's last action went. */
export class Status {
  #lines;
  /** @type {Message | undefined} */
  #shown;
  /** @type {Message[]} One for each action that is under way. */
  #pending = [];

  /** @param {...string} ids Every line shows the same message, so that a dialog can repeat its tab's. */
  constructor(...ids) {
    this.#lines = ids.map((id) => byId(id));
    for (const line of this.#lines) {
      Object.assign(line, { role: "status", tabIndex: -1 }).after(Object.assign(element("div"), { className: "offers" }));
    }
  }

  get busy() {
    return this.#pending.length > 0;
  }

  get empty() {
    return this.#shown === undefined;
  }

  /**
   * @param {string} text
   * @param {Omit<Message, "text">} [more]
   */
  say(text, more) {
    this.#show({ text, ...more });
  }

  /** Takes the message away, and goes back to what is still under way, if anything. */
  clear() {
    this.#show(this.#pending.at(-1));
  }

  /** Takes the message away unless it is a rejection or waits for an answer. */
  clearSuccess() {
    if (!this.#shown?.rejected && !this.#shown?.offers) this.clear();
  }

  /** Takes the message away if it has stopped being true. */
  review() {
    if (this.#shown?.stillTrue?.() === false) this.clear();
  }

  /**
   * Runs an action, which says its own result. If it throws a Rejection, that is shown.
   * Any other error is a bug, and is left to reach the console.
   * @param {string} doing What to show meanwhile.
   * @param {() => Promise<void>} action
   */
  async attempt(doing, action) {
    const waiting = { text: `${doing}…` };
    this.#pending.push(waiting);
    this.#show(waiting);
    try {
      await action();
    } catch (error) {
      this.fail(error, () => this.attempt(doing, action));
    } finally {
      this.#pending = this.#pending.filter((other) => other !== waiting);
      for (const line of this.#lines) line.classList.toggle("busy", this.busy);
      if (this.#shown === waiting) this.clear();
    }
  }

  /**
   * @param {unknown} error
   * @param {() => void} retry Is offered if the cause may pass.
   * @param {Message["stillTrue"]} [stillTrue]
   */
  fail(error, retry, stillTrue) {
    if (isAbort(error)) return;
    if (!(error instanceof Rejection)) throw error;
    this.say(error.message, { rejected: true, offers: error.transient ? { "Try again": retry } : {}, stillTrue });
  }

  /** @param {Message | undefined} message */
  #show(message) {
    const [before, labels] = [this.#shown, message].map((each) => Object.keys(each?.offers ?? {}));
    this.#shown = message;
    for (const line of this.#lines) {
      write(line.id, message?.text ?? "");
      line.classList.toggle("rejected", message?.rejected ?? false);
      line.classList.toggle("busy", this.busy);
      if (message?.rejected) line.scrollIntoView({ block: "nearest" });
      if (labels.join() !== before.join()) this.#showOffers(line, labels);
    }
  }

  /**
   * @param {HTMLElement} line
   * @param {string[]} labels
   */
  #showOffers(line, labels) {
    const offers = line.nextElementSibling;
    // Keep the keyboard's focus nearby when its button is removed.
    if (offers?.contains(document.activeElement)) line.focus({ preventScroll: true });
    offers?.replaceChildren(...labels.map((label) =>
      Object.assign(element("button", label), { type: "button", onclick: () => this.#shown?.offers?.[label]() })));
    line.dispatchEvent(new Event("offer")); // for taps.js
  }
}
