// Turns a mouse, a pen or fingers into taps, drags, pans and zooms. Every point here is in pixels.

/** How far a press may wander and still be a tap. */
const SLOP = { mouse: 5, other: 12 };
/** A shorter drag may be a click that slipped. */
const SURE_DRAG = 16;

/**
 * @typedef {object} Gestures
 * @property {(at: Point | undefined) => void} hover
 * @property {(at: Point) => void} tap
 * @property {(dx: number, dy: number) => void} pan
 * @property {(factor: number, about: Point) => void} zoom
 * @property {() => boolean} marks Whether a plain drag marks an area, rather than pans.
 * @property {(from: Point) => void} startMark
 * @property {(to: Point) => void} extendMark
 * @property {(sure: boolean) => void} endMark Only a mouse's drag is sure: a finger's may be a swipe to scroll.
 * @property {() => void} dropMark
 */

/**
 * @param {Point} a
 * @param {Point} b
 */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * @param {HTMLElement} target
 * @param {Gestures} on
 */
export function recognize(target, on) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  /** @type {"press" | "mark" | "pan"} */
  let gesture = "pan";
  let markStart = { x: 0, y: 0 };

  /** @param {MouseEvent} event */
  function locate(event) {
    const box = target.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  }

  target.addEventListener("pointerdown", (event) => {
    // The browser would drag selected text, and cancel the gesture. Clearing a caret would scroll the page.
    if (!getSelection()?.isCollapsed) getSelection()?.empty();
    target.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, locate(event));
    if (gesture === "mark") on.dropMark();
    gesture = pointers.size === 1 && event.button === 0 ? "press" : "pan";
  });

  target.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), locate(event)];
    if (!from) return on.hover(to);
    if (gesture === "press") {
      if (distance(from, to) < (event.pointerType === "mouse" ? SLOP.mouse : SLOP.other)) return;
      gesture = on.marks() ? "mark" : "pan";
      markStart = from;
      if (gesture === "mark") on.startMark(from);
    }
    pointers.set(event.pointerId, to);
    if (gesture === "mark") return on.extendMark(to);

    const other = [...pointers.values()].find((at) => at !== to);
    on.pan((to.x - from.x) / pointers.size, (to.y - from.y) / pointers.size);
    if (other) {
      on.zoom((distance(to, other) || 1) / (distance(from, other) || 1), { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 });
    }
  });

  /** @param {PointerEvent} event */
  function lift(event) {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.delete(event.pointerId);
    if (event.type === "pointercancel") on.dropMark();
    else if (gesture === "mark") on.endMark(event.pointerType === "mouse" && distance(markStart, last) >= SURE_DRAG);
    else if (gesture === "press") on.tap(last);
    gesture = "pan";
  }
  target.addEventListener("pointerup", lift);
  target.addEventListener("pointercancel", lift);
  target.addEventListener("pointerleave", () => on.hover(undefined));
  target.addEventListener("contextmenu", (event) => event.preventDefault());

  target.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a trackpad arrives as a slow wheel with Ctrl held.
    on.zoom(2 ** (-pixels / (event.ctrlKey ? 80 : 250)), locate(event));
  }, { passive: false });
}
