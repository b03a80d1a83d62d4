// The ways in which a board or a record gets into the page: a file that is picked or dropped, and pasted text.

import { go } from "../common/address.js";
import { button, byId, dialog, field, onSubmit, takesText } from "../common/dom.js";
import { Status } from "../common/status.js";

const section = byId("territory-view");

/**
 * @typedef {object} Reader
 * @property {Status} status
 * @property {(source: Blob, name: string) => Promise<void>} open
 * @property {() => void} cancel Gives up what is being opened.
 * @property {() => string} currentText The board on show, which the dialog starts with.
 */

/** @param {Reader} reader */
export function listenForSources(reader) {
  /** @type {(source: Blob, name: string) => void} */
  const open = (source, name) => reader.status.attempt(`Opening ${name}`, () => reader.open(source, name));
  listenToDialog(reader);
  document.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text");
    if (section.hidden || dialog("paste-dialog").open || takesText(event.target) || !text) return;
    open(new Blob([text]), "the pasted text");
  });

  const picker = field("territory-file");
  button("territory-open").onclick = () => picker.click();
  picker.onchange = () => {
    const file = picker.files?.[0];
    if (file) open(file, file.name);
    picker.value = "";
  };

  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    section.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => section.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    section.classList.remove("dropping");
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    go("territory");
    open(file, file.name);
  });
}

/** @param {Reader} reader */
function listenToDialog({ open, cancel, currentText }) {
  const text = byId("paste-text", HTMLTextAreaElement);
  const status = new Status("paste-status");
  button("territory-paste").onclick = () => {
    text.value = currentText();
    status.clear();
    dialog("paste-dialog").showModal();
    text.select();
  };
  dialog("paste-dialog").oncancel = cancel;
  onSubmit("paste-form", () => status.attempt("Reading", async () => {
    // The rows alone would lose the rules, komi and result of the game on show.
    if (text.value.trim() !== currentText()) await open(new Blob([text.value]), "the pasted text");
    dialog("paste-dialog").close();
  }));
}
