// Finds, makes and listens to elements. Text only ever enters the page as text.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 */
export function byId(id, type = /** @type {new () => T} */ (HTMLElement)) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`#${id} is not a ${type.name}`);
  return found;
}

/** @param {string} id */
export const field = (id) => byId(id, HTMLInputElement);

/** @param {string} id */
export const button = (id) => byId(id, HTMLButtonElement);

/** @param {string} id */
export const dialog = (id) => byId(id, HTMLDialogElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(Node | string)} children
 */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * Sets the text only if it differs, which keeps a selection and stops a screen reader from repeating it.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  const target = byId(id);
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Whether an element takes text, and so has its own use for pasting and undoing.
 * @param {EventTarget | null} target
 */
export const takesText = (target) => target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && target.type === "text");

/**
 * The value of the checked radio button in a group.
 * @param {string} id
 */
export const chosen = (id) => [...byId(id).querySelectorAll("input")].find((radio) => radio.checked)?.value;

/**
 * Checks the radio button of a group that has a value.
 * @param {string} id
 * @param {string} value
 */
export function choose(id, value) {
  for (const radio of byId(id).querySelectorAll("input")) radio.checked = radio.value === value;
}

/**
 * @param {string} id
 * @param {() => void} action
 */
export function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/**
 * Opens a dialog, and tells whether its form was then submitted, rather than cancelled.
 * @param {string} id
 * @returns {Promise<boolean>}
 */
export function submitted(id) {
  const box = dialog(id);
  box.showModal();
  return new Promise((resolve) => {
    box.onsubmit = (event) => {
      event.preventDefault();
      resolve(true);
      box.close();
    };
    box.onclose = () => {
      if (!box.open) resolve(false); // The event comes late, and the dialog may have been opened again.
    };
  });
}

/**
 * Calls action with the value of whichever button of a group is pressed.
 * @param {string} id
 * @param {(value: string) => void} action
 */
export function onPress(id, action) {
  for (const each of byId(id).querySelectorAll("button")) {
    each.addEventListener("click", () => action(each.value));
  }
}

/**
 * @param {Blob} content
 * @param {string} name
 */
export function download(content, name) {
  const link = Object.assign(element("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
