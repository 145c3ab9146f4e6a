// The questions that a labelling page asks. Each gives a promise of the answer.

import { ask } from "../shared/dialogs.js";
import { byId } from "../shared/dom.js";
import { keepText, kept } from "../shared/drafts.js";
import { pointsBefore } from "./spans.js";

export const showHelp = () => byId("help").showModal();

/** Let the person place the caret, or select, in a text that they cannot alter. Gives a span, or null. */
export async function pickIn(text, title, advice, [start, end] = [0, 0]) {
  const field = byId("pick-text");
  const index = (points) => [...text].slice(0, points).join("").length;
  // A read-only field would show no caret.
  field.onbeforeinput = (event) => event.preventDefault();
  field.oninput = () => (field.value = text);
  field.value = text;
  byId("pick-advice").textContent = advice;
  const answer = ask(byId("pick"), title);
  field.setSelectionRange(index(start), index(end));
  if ((await answer) !== "yes") return null;
  return [pointsBefore(text, field.selectionStart), pointsBefore(text, field.selectionEnd)];
}

/** Ask for a comment or a reason. Until it is sent, the text is kept under `name`. */
export async function askNote(name, title, quote) {
  const field = byId("note-text");
  keepText(field, `note:${name}`);
  byId("note-quote").textContent = quote;
  if ((await ask(byId("note"), title)) !== "yes") return null;
  kept.remove(`note:${name}`);
  return field.value.trim() || null;
}

export async function confirmed(title, text) {
  byId("confirm-text").textContent = text;
  return (await ask(byId("confirm"), title)) === "yes";
}

/** A new mark touches `earlier`, and has its key term. Gives "both", "change", or anything else for neither. */
export function askAboutOverlap(earlier) {
  byId("overlap-text").textContent = earlier.text;
  return ask(byId("overlap"));
}
