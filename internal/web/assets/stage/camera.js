import { clamp, clip } from "../common/rect.js";

const MAX_SCALE = 160;

/**
 * One coordinate of the middle of the view. Near 2^52 a number has no bits left for a fraction,
 * so the whole squares and the fraction are kept apart, and only differences are ever scaled.
 */
class Axis {
  whole = 0;
  fraction = 0;

  /** @param {number} squares */
  move(squares) {
    const sum = this.fraction + squares;
    this.whole += Math.floor(sum);
    this.fraction = sum - Math.floor(sum);
  }

  /**
   * @param {number} start
   * @param {number} length
   */
  center(start, length) {
    [this.whole, this.fraction] = [start, 0];
    this.move(length / 2);
  }

  /**
   * @param {number} start
   * @param {number} length
   */
  confine(start, length) {
    if (this.whole < start) this.center(start, 0);
    if (this.whole >= start + length) this.center(start + length, 0);
  }

  /** @param {number} coordinate */
  distanceTo(coordinate) {
    return coordinate - this.whole - this.fraction;
  }

  /** @param {number} distance */
  squareAt(distance) {
    return this.whole + Math.floor(this.fraction + distance);
  }
}

/** Maps the squares of a world to the pixels of a view, and back. */
export class Camera {
  #x = new Axis();
  #y = new Axis();
  /** Pixels to a square. */
  scale = 1;
  width = 1;
  height = 1;
  /** The pixels left around what is framed, so that the buttons over the canvas hide none of it. */
  margin = { x: 0, y: 0 };
  /** @type {Rect} */
  world = { x: 0, y: 0, width: 1, height: 1 };

  /** @param {number} x */
  left(x) {
    return this.#x.distanceTo(x) * this.scale + this.width / 2;
  }

  /** @param {number} y */
  top(y) {
    return this.#y.distanceTo(y) * this.scale + this.height / 2;
  }

  /**
   * A rectangle in pixels, cut off a little outside the view, since a canvas is inexact with huge numbers.
   * @param {Rect} rect
   * @returns {[number, number, number, number]}
   */
  project({ x, y, width, height }) {
    const slack = 2 * MAX_SCALE;
    const left = clamp(this.left(x), -slack, this.width + slack);
    const right = clamp(this.left(x + width), -slack, this.width + slack);
    const top = clamp(this.top(y), -slack, this.height + slack);
    const bottom = clamp(this.top(y + height), -slack, this.height + slack);
    return [left, top, right - left, bottom - top];
  }

  /**
   * @param {Point} pixel
   * @returns {Point}
   */
  squareAt({ x, y }) {
    return { x: this.#x.squareAt((x - this.width / 2) / this.scale), y: this.#y.squareAt((y - this.height / 2) / this.scale) };
  }

  /** The squares of the world that are in view, less a margin of some pixels. */
  visible(margin = { x: 0, y: 0 }) {
    const first = this.squareAt(margin);
    const last = this.squareAt({ x: this.width - margin.x, y: this.height - margin.y });
    return clip({ ...first, width: last.x - first.x + 1, height: last.y - first.y + 1 }, this.world);
  }

  /**
   * Slides the world by some pixels.
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    this.#x.move(-dx / this.scale);
    this.#y.move(-dy / this.scale);
    this.#x.confine(this.world.x, this.world.width);
    this.#y.confine(this.world.y, this.world.height);
  }

  /**
   * @param {number} factor
   * @param {Point} pixel What is under it stays there.
   */
  zoom(factor, pixel = { x: this.width / 2, y: this.height / 2 }) {
    const before = this.scale;
    this.scale = clamp(before * factor, Math.min(before, this.#scaleFor(this.world) / 2), MAX_SCALE);
    const shift = 1 - this.scale / before;
    this.pan((pixel.x - this.width / 2) * shift, (pixel.y - this.height / 2) * shift);
  }

  /** @param {Rect} rect */
  frame(rect) {
    this.scale = this.#scaleFor(rect);
    this.#x.center(rect.x, rect.width);
    this.#y.center(rect.y, rect.height);
  }

  /** @param {Rect} rect */
  #scaleFor({ width, height }) {
    /** @type {(pixels: number, margin: number) => number} */
    const inner = (pixels, margin) => Math.max(pixels - 2 * margin, pixels / 2);
    return Math.min(inner(this.width, this.margin.x) / width, inner(this.height, this.margin.y) / height, MAX_SCALE);
  }
}
