/** A value that outlives a reload. Where the browser blocks site data or is over its quota, it is simply not kept. */
export class Stored {
  #area;
  #key;

  /**
   * @param {"localStorage" | "sessionStorage"} area
   * @param {string} name
   */
  constructor(area, name) {
    this.#area = area;
    this.#key = `gridstake-${name}`;
  }

  read() {
    try {
      return window[this.#area].getItem(this.#key) ?? "";
    } catch {
      return "";
    }
  }

  /** @param {string} text */
  write(text) {
    try {
      window[this.#area].removeItem(this.#key); // If the write fails, the old value must not come back.
      window[this.#area].setItem(this.#key, text);
    } catch {
      // The page works without it.
    }
  }
}
