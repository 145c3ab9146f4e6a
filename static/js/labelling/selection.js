// The transcript's cursor: which sentences are selected, their key term, and the mark that a verdict changes.

import { Player } from "../player.js";
import { byId, element, same, words } from "../shared/dom.js";
import { kept } from "../shared/drafts.js";
import { given } from "./given.js";
import {
  draw,
  hintsHere,
  indexOf,
  landmarks,
  marks,
  marksHere,
  ownMarksHere,
  rangeOf,
  reveal,
  sentences,
  view,
} from "./lines.js";
import { showHistory } from "./notes.js";
import { selectedIn } from "./spans.js";
import { loadTerms, offer, termAt, termsOf } from "./terms.js";

const LONGEST = 30;
// Key terms are fetched for blocks of sentences, one block ahead of the cursor.
const BLOCK = 30;

export const player = new Player();
// `editing` and `mark` are ids. While `adding`, a verdict makes a new mark even within one of the person's own.
export const cursor = { editing: null, mark: null, adding: false, chosen: "", offered: [] };

const texts = (first, last) => sentences.slice(Math.max(first, 0), last + 1).map((sentence) => sentence.text);
export const selectedTexts = () => texts(view.first, view.last);

/** The person's own mark that is being edited, that is selected exactly, or that a plain cursor stands in. */
export function markInHand() {
  if (cursor.editing || cursor.adding) return marks.get(cursor.editing);
  const range = [view.first, view.last];
  const fitting = ownMarksHere().filter((mark) => view.first === view.last || same(rangeOf(mark), range));
  return fitting.find(({ key }) => key === cursor.chosen) ?? fitting.find(({ id }) => id === cursor.mark) ?? fitting[0];
}

/** The fields of a mark on the sentences from one to another. */
export function passageOf(from, to) {
  const [first, last] = [sentences[from], sentences[to]];
  return {
    programme: given.programme,
    track: given.track,
    category: view.category,
    first_cue: first.first_cue,
    start_offset: first.start_offset,
    last_cue: last.last_cue,
    end_offset: last.end_offset,
    extent: [first.extent[0], last.extent[1]],
    text: texts(from, to).join("\n"),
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
  kept.set(`cursor:${given.track}`, given.offset + view.first);
  if (given.writable) fetchTerms();
}

/** Change the ends of the selection, and keep its key term. */
export const resize = (first, last) => first <= last && select(first, last, cursor.chosen);

/** Select afresh, and leave any edit. */
export function moveTo(first, last = first, chosen = "", adding = false) {
  Object.assign(cursor, { editing: null, mark: null, adding });
  select(first, last, chosen);
}

const covers = (mark, [first, last]) => rangeOf(mark)?.[0] <= first && last <= rangeOf(mark)[1];

/** Select the nearest mark or hint in a direction, 1 or -1. */
export function jump(direction) {
  const ahead = landmarks()
    .map((landmark) => [rangeOf(landmark), landmark])
    .filter(([range]) => range && (range[0] - view.first) * direction > 0)
    .sort(([one], [other]) => (one[0] - other[0]) * direction);
  if (!ahead.length) return;
  const [[range, { key, own }]] = ahead;
  // A verdict on a hint is about its key term, and leaves alone a mark of another on the same sentence.
  moveTo(...range, key, !own && !landmarks().some((mark) => mark.own && mark.key === key && covers(mark, range)));
}

export function choose(term) {
  cursor.chosen = term || cursor.chosen;
  refresh();
}

export function refresh() {
  const [text, here, own, mark] = [selectedTexts().join("\n"), marksHere(), ownMarksHere(), markInHand()];
  const proposed = [...hintsHere().map((hint) => hint.key), ...(termsOf(view.category, selectedTexts()) ?? [])];
  const taken = own.map(({ key }) => key);
  // A plain cursor stands for the whole of its mark, whose key term may be in another sentence.
  const fits = (term) => term && (text.includes(term) || (!cursor.editing && mark?.text.includes(term)));
  const terms = [...proposed, ...taken].filter(fits);
  const unused = cursor.adding ? terms.filter((term) => !taken.includes(term)) : [];
  view.key = [cursor.chosen, mark?.key, ...unused, ...(mark?.key === "" ? [] : terms)].find(fits) ?? "";
  cursor.mark = mark?.id;
  if (given.writable) {
    cursor.offered = offer(terms, view.key);
    byId("editing").hidden = !cursor.editing;
    byId("adding").hidden = !cursor.adding || !own.length;
    byId("mark-actions").hidden = Boolean(cursor.editing) || cursor.adding || !own.length;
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

function fetchTerms() {
  const start = view.first - (view.first % BLOCK);
  loadTerms(view.category, texts(start, start + 2 * BLOCK - 1), refresh);
}

// A click selects a sentence; Shift or a drag, several; and a drag within a sentence, the key term.
// During an edit, a click brings the nearer end to the sentence.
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
  else if (!cursor.editing) moveTo(first, last, term || "");
  else if (first < last) resize(first, last);
  else if (first - view.first < view.last - first || first < view.first) resize(first, view.last);
  else resize(view.first, last);
});
