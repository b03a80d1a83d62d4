import { byId, element } from "../common/dom.js";
import { clip, covers, samePoint, square, union } from "../common/rect.js";
import { isSecondTap } from "../common/taps.js";
import { place, plotAt } from "../common/words.js";
import { Camera } from "./camera.js";
import { recognize } from "./gestures.js";
import { outline, theme } from "./paint.js";

/**
 * @typedef {object} Scene
 * @property {(pen: CanvasRenderingContext2D, camera: Camera) => void} draw
 * @property {() => Rect} home What "Fit" shows.
 * @property {(at: Point) => void} pick
 * @property {() => void} [moved] Called after each pan, zoom and resize.
 * @property {(at: Point) => string} [describe] Says what is on a square.
 * @property {() => boolean} [marks] Whether a drag marks an area, rather than pans.
 * @property {(area: Rect, sure: boolean) => void} [marked] An area is not sure if it may have been marked by accident.
 * @property {() => void} [escaped] Called when Escape is pressed.
 */

/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: { x: -1, y: 0 }, ArrowRight: { x: 1, y: 0 }, ArrowUp: { x: 0, y: -1 }, ArrowDown: { x: 0, y: 1 } };

/** The least that an arrow key moves the cursor, in pixels. */
const STRIDE = 8;
/** With fewer pixels to a square, a pointer cannot be aimed at one. */
const AIMING_SCALE = 3;

/** A canvas that shows a scene of squares, with a cursor, pan and zoom, by pointer and by keyboard. */
export class Stage {
  camera = new Camera();
  #scene;
  #canvas;
  #readout = Object.assign(element("p"), { className: "readout" });
  #buttons = this.#zoomButtons();
  #stale = false;
  /** @type {Rect | undefined} What a resize keeps in view, until the user moves the camera. */
  #framed;
  /** @type {Point | undefined} */
  #cursor;
  /** @type {Point | undefined} The corner, opposite the cursor, of the area being marked. */
  #anchor;
  /** @type {Point | undefined} */
  #tapped;

  /**
   * @param {string} id An element that holds a canvas.
   * @param {Scene} scene
   */
  constructor(id, scene) {
    const box = byId(id);
    this.#scene = scene;
    this.#canvas = box.getElementsByTagName("canvas")[0];
    box.append(this.#readout, this.#buttons);
    this.#listenToPointers();
    this.#canvas.addEventListener("keydown", (event) => this.#press(event));
    this.#canvas.addEventListener("blur", () => this.#dropMark());
    new ResizeObserver(() => this.#resize()).observe(box);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  /** @param {Rect} rect */
  frame(rect = this.#scene.home()) {
    this.#framed = rect;
    this.#cursor = this.#anchor = undefined;
    this.#resize();
  }

  /** What to frame in order to come back to this view. */
  get view() {
    return this.#framed ?? this.camera.visible(this.camera.margin);
  }

  /**
   * Dims the picture while it waits for the server.
   * @param {boolean} waiting
   */
  wait(waiting) {
    this.#canvas.ariaBusy = String(waiting);
  }

  /** Draws at the next frame, once, however often it is asked to. */
  redraw() {
    if (this.#stale) return;
    this.#stale = true;
    requestAnimationFrame(() => this.#draw());
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (width === 0 || height === 0) return;
    const margin = this.#buttons.offsetHeight > this.#buttons.offsetWidth ? { x: 56, y: 18 } : { x: 18, y: 52 };
    Object.assign(this.camera, { width, height, margin });
    if (this.#framed) this.camera.frame(this.#framed);
    this.#scene.moved?.();
    this.redraw();
  }

  #draw() {
    this.#stale = false;
    const [canvas, camera, pen] = [this.#canvas, this.camera, this.#canvas.getContext("2d")];
    if (!pen) return;
    const [width, height] = [Math.round(camera.width * devicePixelRatio), Math.round(camera.height * devicePixelRatio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.#scene.draw(pen, camera);

    const area = this.#area();
    if (area) outline(pen, camera.project(area), theme().accent);
    const readout = area ? this.#describe(area) : "";
    if (this.#readout.textContent !== readout) this.#readout.textContent = readout;
  }

  /** @param {Rect} area */
  #describe(area) {
    return this.#anchor ? plotAt(area) : `${place(area)} ${this.#scene.describe?.(area) ?? ""}`;
  }

  #area() {
    return this.#cursor && union(square(this.#cursor), square(this.#anchor ?? this.#cursor));
  }

  /** @param {(camera: Camera) => void} change */
  #move(change) {
    change(this.camera);
    this.#framed = undefined;
    this.#scene.moved?.();
    this.redraw();
  }

  /** @param {number} factor */
  #zoom(factor) {
    const at = this.#cursor;
    this.#move((camera) => camera.zoom(factor, at && { x: camera.left(at.x) + camera.scale / 2, y: camera.top(at.y) + camera.scale / 2 }));
  }

  /** @param {Point | undefined} at */
  #point(at) {
    this.#cursor = at && covers(this.camera.world, square(at)) ? at : undefined;
    this.redraw();
  }

  /** @param {Point} at */
  #nearest(at) {
    const { x, y } = clip(square(at), this.camera.world);
    return { x, y };
  }

  /** @param {boolean} sure */
  #endMark(sure) {
    const area = this.#anchor && this.#area();
    this.#dropMark();
    if (area) this.#scene.marked?.(area, sure);
  }

  #dropMark() {
    this.#anchor = undefined;
    this.redraw();
  }

  #escape() {
    this.#dropMark();
    this.#scene.escaped?.();
  }

  #listenToPointers() {
    recognize(this.#canvas, {
      hover: (pixel) => {
        if (this.#anchor) return; // A nudge of the mouse must not stretch an area that the keyboard is marking.
        this.#readout.ariaLive = "off";
        this.#point(pixel && this.camera.squareAt(pixel));
      },
      tap: (pixel) => {
        this.#anchor = undefined;
        this.#point(this.camera.squareAt(pixel));
        const repeated = isSecondTap() && samePoint(this.#cursor, this.#tapped);
        this.#tapped = this.#cursor;
        if (this.#cursor && !repeated) this.#scene.pick(this.#cursor);
      },
      pan: (dx, dy) => this.#move((camera) => camera.pan(dx, dy)),
      zoom: (factor, about) => this.#move((camera) => camera.zoom(factor, about)),
      marks: () => this.#scene.marks?.() ?? false,
      startMark: (pixel) => (this.#anchor = this.#nearest(this.camera.squareAt(pixel))),
      extendMark: (pixel) => this.#point(this.#nearest(this.camera.squareAt(pixel))),
      endMark: (sure) => this.#endMark(sure && this.camera.scale >= AIMING_SCALE),
      dropMark: () => this.#dropMark(),
    });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) this.#step(arrow, event.shiftKey);
    else if (event.key === "Enter" || event.key === " ") this.#confirm();
    else if (event.key === "Escape") this.#escape();
    else if (event.key === "+" || event.key === "=") this.#zoom(2);
    else if (event.key === "-") this.#zoom(1 / 2);
    else if (event.key === "0") this.frame();
    else return;
    event.preventDefault();
    this.#readout.ariaLive = "polite";
  }

  /** The cursor, or the middle of the view where there is none. */
  #here() {
    return this.#cursor ?? this.#nearest(this.camera.squareAt({ x: this.camera.width / 2, y: this.camera.height / 2 }));
  }

  #confirm() {
    if (this.#anchor) return this.#endMark(true);
    this.#point(this.#here());
    this.#scene.pick(this.#here());
  }

  /**
   * @param {Point} direction
   * @param {boolean} marking
   */
  #step(direction, marking) {
    const { camera } = this;
    const from = this.#here();
    const stride = Math.ceil(STRIDE / camera.scale);
    const to = this.#nearest({ x: from.x + direction.x * stride, y: from.y + direction.y * stride });
    this.#anchor = marking && this.#scene.marked ? (this.#anchor ?? from) : undefined;
    this.#point(to);

    /** @type {(start: number, length: number) => number} */
    const overhang = (start, length) => Math.min(start, 0) + Math.max(start + camera.scale - length, 0);
    const [dx, dy] = [overhang(camera.left(to.x), camera.width), overhang(camera.top(to.y), camera.height)];
    if (dx || dy) this.#move(() => camera.pan(-dx, -dy));
  }

  #zoomButtons() {
    /** @type {(text: string, label: string, onclick: () => void) => HTMLElement} */
    const control = (text, label, onclick) =>
      Object.assign(element("button", text), { ariaLabel: label, title: label, className: "repeats", onclick });
    const buttons = element(
      "div",
      control("−", "Zoom out", () => this.#zoom(1 / 2)),
      control("+", "Zoom in", () => this.#zoom(2)),
      control("Fit", "Fit the whole in view", () => this.frame()),
    );
    return Object.assign(buttons, { className: "zoom" });
  }
}
