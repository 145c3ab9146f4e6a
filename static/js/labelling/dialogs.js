// The questions that a labelling page asks. Each gives a promise of the answer.

import { belongsToIme } from "./keys.js";
import { byId, element, kept, words } from "./given.js";
import { pointsBefore } from "./spans.js";

function ask(dialog, title) {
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

for (const field of document.querySelectorAll("dialog textarea")) {
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || belongsToIme(event)) return;
    event.preventDefault();
    field.form.requestSubmit(field.form.querySelector(".primary"));
  });
}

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
  field.value = kept.get(`note:${name}`) ?? "";
  field.oninput = () => (field.value ? kept.set(`note:${name}`, field.value) : kept.remove(`note:${name}`));
  byId("note-quote").textContent = quote;
  if ((await ask(byId("note"), title)) !== "yes") return null;
  kept.remove(`note:${name}`);
  return field.value.trim() || null;
}

export async function confirmed(title, text) {
  byId("confirm-text").textContent = text;
  return (await ask(byId("confirm"), title)) === "yes";
}

/** Show this page's version beside the stored one, or beside the reason that it was refused. True keeps this page's. */
export async function chooseVersion(quote, mine, theirs, reason) {
  const dialog = byId("versions");
  const list = (lines) => (lines.length ? lines : [words.none]).map((line) => element("p", "", line));
  byId("versions-quote").textContent = quote;
  byId("version-mine").replaceChildren(...list(mine));
  byId("version-theirs").replaceChildren(...list(theirs ?? []));
  byId("versions-reason").textContent = reason;
  for (const part of dialog.querySelectorAll("[data-case]")) part.hidden = (part.dataset.case === "stale") !== !!theirs;
  let answer;
  // Escape must not choose for them.
  while (!answer) answer = await ask(dialog, theirs ? words.stale : words.rejected);
  return answer === "mine";
}
