// The transcript's cursor: which sentences are selected, their key term, and the mark that is being edited.

import { Player } from "../player.js";
import { draw, hintsHere, indexOf, landmarks, marksHere, rangeOf, reveal, sentences, view } from "./lines.js";
import { showHistory } from "./notes.js";
import { byId, element, given, kept, words } from "./given.js";
import { selectedIn } from "./spans.js";
import { loadTerms, offer, termAt, termsOf } from "./terms.js";

const LONGEST = 30;
// Key terms are fetched for blocks of sentences, one block ahead of the cursor.
const BLOCK = 30;

export const player = new Player();
export const cursor = { editing: null, chosen: "", offered: [] };

const texts = (first, last) => sentences.slice(Math.max(first, 0), last + 1).map((sentence) => sentence.text);
export const selectedTexts = () => texts(view.first, view.last);

/** The fields of a mark on the selected sentences. */
export function selectedPassage() {
  const [first, last] = [sentences[view.first], sentences[view.last]];
  return {
    programme: given.programme,
    track: given.track,
    category: view.category,
    first_cue: first.first_cue,
    start_offset: first.start_offset,
    last_cue: last.last_cue,
    end_offset: last.end_offset,
    extent: [first.extent[0], last.extent[1]],
    text: selectedTexts().join("\n"),
  };
}

export function select(first, last = first, chosen = "") {
  const was = [view.first, view.last];
  view.first = Math.max(0, Math.min(first, sentences.length - 1));
  view.last = Math.max(view.first, Math.min(last, sentences.length - 1, view.first + LONGEST - 1));
  cursor.chosen = chosen;
  refresh();
  draw(was);
  reveal(view.first < was[0] ? view.first : view.last);
  player.follow(given.media, sentences[view.first].media_start, sentences[view.last].media_end);
  // A mark's history is filed under its first cue, which may lie above the cursor.
  const [earliest] = [sentences[view.first], ...marksHere()].sort((a, b) => a.extent[0][0] - b.extent[0][0]);
  showHistory(earliest.first_cue, sentences[view.last].last_cue);
  kept.set(`cursor:${given.programme}`, given.offset + view.first);
  if (given.writable) fetchTerms();
}

/** Change the ends of the selection, and keep its key term. */
export const resize = (first, last) => first <= last && select(first, last, cursor.chosen);

export function moveTo(index) {
  cursor.editing = null;
  select(index);
}

/** Select the nearest mark or hint in a direction, 1 or -1. */
export function jump(direction) {
  const ahead = landmarks()
    .map((landmark) => [rangeOf(landmark), landmark.key])
    .filter(([range]) => range && (range[0] - view.first) * direction > 0)
    .sort(([one], [other]) => (one[0] - other[0]) * direction);
  if (!ahead.length) return;
  cursor.editing = null;
  select(...ahead[0][0], ahead[0][1]);
}

export function choose(term) {
  cursor.chosen = term || cursor.chosen;
  refresh();
}

export function refresh() {
  const [text, here] = [selectedTexts().join("\n"), marksHere()];
  const proposed = [...hintsHere().map((hint) => hint.key), ...(termsOf(view.category, selectedTexts()) ?? [])];
  const terms = proposed.filter((term) => term && text.includes(term));
  const chosen = text.includes(cursor.chosen) && cursor.chosen;
  view.key = chosen || ((cursor.editing ?? here.find((mark) => mark.own))?.key ?? terms[0] ?? "");
  if (given.writable) {
    cursor.offered = offer(terms, view.key);
    byId("editing").hidden = !cursor.editing;
    byId("mark-actions").hidden = Boolean(cursor.editing) || !here.some((mark) => mark.own);
  }
  byId("spoken").textContent = text;
  byId("marks-here").replaceChildren(...here.filter((mark) => mark.url).map(linkTo));
  draw([view.first, view.last]);
}

function linkTo(mark) {
  const link = element("a", "", `${words[mark.label]} ${mark.key}`);
  link.href = mark.url;
  const disputed = mark.standing === "disputed";
  return element("p", "", link, disputed ? element("span", "badge warning", words.disputed) : "");
}

async function fetchTerms() {
  const [waiting, start] = [!termsOf(view.category, selectedTexts()), view.first - (view.first % BLOCK)];
  await loadTerms(view.category, texts(start, start + 2 * BLOCK - 1));
  if (waiting) refresh();
}

// A click selects a sentence; Shift or a drag, several; and a drag within a sentence, the key term.
byId("lines").addEventListener("click", (event) => {
  const { anchorNode, focusNode, isCollapsed } = getSelection();
  const ends = isCollapsed ? [] : [anchorNode, focusNode].map((node) => indexOf(node.parentElement));
  const clicked = ends.length && ends.every((end) => end >= 0) ? ends : [indexOf(event.target)];
  if (clicked[0] < 0) return;
  const [first, last] = [Math.min(...clicked), Math.max(...clicked)];
  const term = first === last && termAt(sentences[first].text, selectedIn(byId("lines").children[first].children[1]));
  getSelection().removeAllRanges();
  if (event.shiftKey) resize(Math.min(view.first, indexOf(event.target)), Math.max(view.first, indexOf(event.target)));
  else if (term && view.first <= first && last <= view.last) choose(term);
  else {
    cursor.editing = null;
    select(first, last, term || "");
  }
});
