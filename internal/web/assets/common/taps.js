// The first tap of a double tap may close a dialog or replace a button, and the second would then press what nobody has seen.
// So a second tap counts only on the element that took the first, and on a button only if it has the class "repeats".
// It may also go from one such button to another, as from +1 to −1.

const DOUBLE_TAP_MS = 700;
/** How many pixels apart the two taps may be. */
const REACH = { mouse: 12, other: 32 };
const PRESSED_ONCE = "button:not(.repeats), a";

/** @type {PointerEvent | undefined} The end of the last tap that counted. */
let first;
let second = false;
let ignored = false;

/** Whether the press that is under way is the second of a double tap. */
export const isSecondTap = () => second;

/** @type {(target: EventTarget | null | undefined, selector: string) => boolean} */
const isIn = (target, selector) => target instanceof Element && target.closest(selector) !== null;

/** @param {PointerEvent} press */
function judge({ timeStamp, x, y, pointerType, target }) {
  const reach = pointerType === "mouse" ? REACH.mouse : REACH.other;
  second = first !== undefined && timeStamp - first.timeStamp < DOUBLE_TAP_MS && Math.hypot(x - first.x, y - first.y) < reach;
  const meant = target === first?.target ? !isIn(target, PRESSED_ONCE) : isIn(target, ".repeats") && isIn(first?.target, ".repeats");
  ignored = second && !meant;
}

/** @param {MouseEvent} event */
function swallow(event) {
  const byKeyboard = event.type === "click" && event.detail === 0;
  if (!ignored || byKeyboard) return;
  event.stopPropagation();
  event.preventDefault();
}

export function ignoreSecondTaps() {
  addEventListener("pointerdown", judge, { capture: true });
  addEventListener("pointerup", (event) => {
    if (!ignored) first = event;
  }, { capture: true });
  for (const type of /** @type {const} */ (["pointerdown", "mousedown", "click"])) addEventListener(type, swallow, { capture: true });
}
