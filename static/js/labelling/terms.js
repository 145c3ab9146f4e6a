// Key terms: fetching the proposed ones, and offering them under the keys 1 to 9.

import { byId, element, words } from "../shared/dom.js";
import { pause, request } from "../shared/requests.js";
import { pickIn } from "./dialogs.js";
import { find, slice } from "./spans.js";

const MOST = 9;
const LONGEST = 200;
// Keys that wait for the terms are not in the outbox yet, so they wait no longer than this.
const PATIENCE = 8000;

const known = new Map();
const asked = new Map();
const nameOf = (category, sentence) => `${category}\n${sentence}`;

/** The terms proposed so far for these sentences, or null while some have not arrived. */
export function termsOf(category, sentences) {
  const lists = sentences.map((sentence) => known.get(nameOf(category, sentence)));
  return lists.every(Boolean) ? lists.flat() : null;
}

/** `arrived()` is called when new terms have come, which may be after the promise has given up on them. */
export async function loadTerms(category, sentences, arrived = () => {}) {
  const missing = [...new Set(sentences)].filter((sentence) => !asked.has(nameOf(category, sentence)));
  if (missing.length) {
    const loading = request("POST", "key-terms/", { category, sentences: missing }).then(({ ok, data }) => {
      missing.forEach((sentence, index) =>
        ok ? known.set(nameOf(category, sentence), data.terms[index]) : asked.delete(nameOf(category, sentence)),
      );
      if (ok) arrived();
    });
    const waited = Promise.race([loading, pause(PATIENCE)]);
    for (const sentence of missing) asked.set(nameOf(category, sentence), waited);
  }
  await Promise.all(sentences.map((sentence) => asked.get(nameOf(category, sentence))));
}

/** Draw the choice, with the chosen term among it, and return it in the order of its keys. */
export function offer(terms, chosen) {
  const offered = [...new Set(terms)].slice(0, MOST);
  if (chosen && !offered.includes(chosen)) offered.splice(MOST - 1, 1, chosen);
  byId("terms").replaceChildren(
    ...offered.map((term, index) => {
      const button = element("button", "button small term", element("kbd", "", index + 1), term);
      Object.assign(button.dataset, { command: "term", argument: index + 1 });
      button.ariaPressed = term === chosen;
      return button;
    }),
  );
  return offered;
}

/** The text of a selection if it can be a key term, which lies within one sentence. */
export function termAt(text, span) {
  const term = span ? slice(text, span).trim() : "";
  return term.includes("\n") || term.length > LONGEST ? "" : term;
}

export async function selectTerm(text, chosen) {
  return termAt(text, await pickIn(text, words.term, words.termAdvice, find(text, chosen) ?? [0, 0]));
}
