import { byId, element, write } from "./dom.js";
import { Refusal, isAbort } from "./refusal.js";

/**
 * @typedef {object} Message
 * @property {string} text
 * @property {boolean} [refused]
 * @property {Record<string, () => void>} [offers] What can be done next, by the label of its button.
 * @property {() => boolean} [stillTrue] Without this it stays until the next message.
 */

/** A line that tells what is under way, or else how the user's last action went. */
export class Status {
  #line;
  #offers = Object.assign(element("div"), { className: "offers" });
  /** @type {Message | undefined} */
  #shown;
  /** @type {Message[]} One for each action that is under way. */
  #pending = [];

  /** @param {string} id */
  constructor(id) {
    this.#line = byId(id, HTMLElement);
    this.#line.after(this.#offers);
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

  /** Takes the message away unless it is a refusal or waits for an answer. */
  clearSuccess() {
    if (!this.#shown?.refused && !this.#shown?.offers) this.clear();
  }

  /** Takes the message away if it has stopped being true. */
  review() {
    if (this.#shown?.stillTrue?.() === false) this.clear();
  }

  /**
   * Runs an action, which says its own result. If it throws a Refusal, that is shown.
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
      this.#line.classList.toggle("busy", this.busy);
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
    if (!(error instanceof Refusal)) throw error;
    this.say(error.message, { refused: true, offers: error.transient ? { "Try again": retry } : {}, stillTrue });
  }

  /** @param {Message | undefined} message */
  #show(message) {
    const [before, labels] = [this.#shown, message].map((each) => Object.keys(each?.offers ?? {}));
    this.#shown = message;
    write(this.#line.id, message?.text ?? "");
    this.#line.classList.toggle("refused", message?.refused ?? false);
    this.#line.classList.toggle("busy", this.busy);
    if (message?.refused) this.#line.scrollIntoView({ block: "nearest" });
    if (labels.join() !== before.join()) this.#showOffers(labels);
  }

  /** @param {string[]} labels */
  #showOffers(labels) {
    // The keyboard must not lose its place with the button that it pressed.
    if (this.#offers.contains(document.activeElement)) this.#line.focus({ preventScroll: true });
    this.#offers.replaceChildren(...labels.map((label) =>
      Object.assign(element("button", label), { type: "button", onclick: () => this.#shown?.offers?.[label]() })));
  }
}
