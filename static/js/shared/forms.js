// The ordinary forms of a page that saves. Each waits for the outbox, the connection and the sign-in before it is sent,
// and one with `data-draft` keeps its fields in the browser until the server has taken them.

import { SENT_DRAFT, holdForms, showProblem } from "../page.js";
import { site, words } from "./dom.js";
import { kept, prefix } from "./drafts.js";
import { allSent, go } from "./outbox.js";
import { RETRY, pause, request } from "./requests.js";
import { showState } from "./status.js";

const SLOW = 3000;

let attempts = 0;

/** Gives false if the person has typed on or pressed another button in the meantime. */
async function whenReady() {
  const attempt = ++attempts;
  const slow = setTimeout(() => attempt === attempts && showProblem(words.formWaits), SLOW);
  await allSent();
  while (attempt === attempts) {
    const { status } = await request("GET", "");
    if (status && status !== 401 && status < 500) break;
    if (status === 401) clearTimeout(slow);
    await pause(RETRY);
  }
  clearTimeout(slow);
  return attempt === attempts;
}

function keepDraft(form) {
  const name = `form:${form.dataset.draft}`;
  const fields = [...form.querySelectorAll("input[name], textarea, select")].filter(
    (field) => field.name !== "csrfmiddlewaretoken",
  );
  const keep = () => {
    kept.set(name, Object.fromEntries(fields.map((field) => [field.name, field.value])));
    showState({ typing: true });
  };
  const draft = kept.get(name);
  // A form that the server has sent back already holds the text, and knows better which version it meets.
  if (draft && site.method === "GET") for (const field of fields) field.value = draft[field.name] ?? field.value;
  if (draft) keep();
  for (const type of ["input", "change"]) form.addEventListener(type, keep);
  for (const link of document.querySelectorAll("[data-drop-draft]"))
    link.addEventListener("click", () => kept.remove(name));
  addEventListener("submit", ({ target, defaultPrevented }) => {
    if (target === form && !defaultPrevented) sessionStorage.setItem(SENT_DRAFT, prefix + name);
  });
}

holdForms(whenReady);
document.addEventListener("input", () => attempts++);
document.querySelectorAll("form[data-draft]").forEach(keepDraft);

// Back shows the browser's copy of a page, from before the work that was done on it.
addEventListener("pageshow", ({ persisted }) => {
  const [{ type, transferSize }] = performance.getEntriesByType("navigation");
  const isCopy = persisted || (type === "back_forward" && !transferSize);
  if (isCopy && site.method === "GET" && navigator.onLine) go();
});
