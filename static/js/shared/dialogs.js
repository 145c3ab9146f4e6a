// Questions. Each gives a promise of the answer.

import { byId, element, words } from "./dom.js";
import { belongsToIme, isTyping, nameOf } from "./keys.js";

function answerByKey(event) {
  const [dialog, name] = [event.target.closest("dialog"), nameOf(event)];
  if (!dialog || (isTyping(event) && (belongsToIme(event) || !["Enter", "Ctrl+Enter"].includes(name)))) return;
  const buttons = [...dialog.querySelectorAll("button")];
  const button = buttons.find((one) => (isTyping(event) ? one.matches(".primary") : one.dataset.key === name));
  if (!button && !isTyping(event)) return;
  event.preventDefault();
  // Where no answer is the usual one, Enter only leaves the field.
  if (!button) buttons[0].focus();
  else if (!event.repeat) button.click();
}
document.addEventListener("keydown", answerByKey, true);

/** Gives the value of the button that was pressed, or "" for Escape. A button's `data-key` presses it too. */
export function ask(dialog, title) {
  if (title) dialog.querySelector("h2").textContent = title;
  dialog.showModal();
  return new Promise((resolve) => {
    // The close event comes a frame later, and so after the next key of a quick hand.
    dialog.onsubmit = dialog.oncancel = (event) => {
      event.preventDefault();
      dialog.close();
      resolve(event.submitter?.value ?? "");
    };
    dialog.onclose = () => dialog.open || resolve("");
  });
}

/**
 * Show this page's version beside `theirs`, or beside the `reason` that it was refused. `parts` are the `data-part`s of
 * the dialog to show. Gives "mine", "theirs" or "correct".
 */
export function showVersions({ title, parts, quote = "", mine, theirs = [], author, reason = "" }) {
  const dialog = byId("versions");
  const list = (lines) => (lines.length ? lines : [words.none]).map((line) => element("p", "", line));
  byId("versions-quote").textContent = quote;
  byId("version-mine").replaceChildren(...list(mine));
  byId("version-theirs").replaceChildren(...list(theirs));
  byId("version-author").textContent = author ?? "";
  byId("versions-reason").textContent = reason;
  for (const part of dialog.querySelectorAll("[data-part]")) part.hidden = !parts.includes(part.dataset.part);
  return ask(dialog, title);
}
