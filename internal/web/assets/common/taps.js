// Keeps a tap from pressing a button that the user has not seen, because an earlier tap or a late response just put it there.
// The second tap of a double tap counts only on the same element, and on buttons only if they have the class "repeats".

const DOUBLE_TAP_MS = 700;
/** Nobody reads and presses a newly offered button sooner than this. */
const REACTION_MS = 400;
/** How many pixels apart the two taps may be. */
const REACH = { mouse: 12, other: 32 };
const PRESSED_ONCE = "button:not(.repeats), a";

/** @type {PointerEvent | undefined} The end of the last tap that counted. */
let first;
/** When a status line last changed its buttons, or a dialog opened or closed. That restarts the time for a double tap. */
let changedAt = 0;
let second = false;
let ignored = false;

/** Whether the press that is under way is the second of a double tap. */
export const isSecondTap = () => second;

/** @type {(target: EventTarget | null | undefined, selector: string) => boolean} */
const isIn = (target, selector) => target instanceof Element && target.closest(selector) !== null;

/** @param {PointerEvent} press */
function judge({ timeStamp, x, y, pointerType, target }) {
  const reach = pointerType === "mouse" ? REACH.mouse : REACH.other;
  second = first !== undefined && Math.hypot(x - first.x, y - first.y) < reach &&
    timeStamp - Math.max(first.timeStamp, changedAt) < DOUBLE_TAP_MS;
  const meant = target === first?.target ? !isIn(target, PRESSED_ONCE) : isIn(target, ".repeats") && isIn(first?.target, ".repeats");
  ignored = (second && !meant) || (isIn(target, ".offers") && timeStamp - changedAt < REACTION_MS);
}

/** @param {MouseEvent} event */
function swallow(event) {
  const byKeyboard = event.type === "click" && event.detail === 0;
  if (!ignored || byKeyboard) return;
  event.stopPropagation();
  event.preventDefault();
}

export function ignoreSecondTaps() {
  for (const type of ["offer", "toggle", "close"]) addEventListener(type, (event) => (changedAt = event.timeStamp), { capture: true });
  addEventListener("pointerdown", judge, { capture: true });
  addEventListener("pointerup", (event) => {
    if (!ignored) first = event;
  }, { capture: true });
  for (const type of /** @type {const} */ (["pointerdown", "mousedown", "click"])) addEventListener(type, swallow, { capture: true });
}
