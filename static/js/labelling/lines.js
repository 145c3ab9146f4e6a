// Draws a transcript. A key press redraws only the lines that it touches, however long the programme is.

import { shownTimes } from "../player.js";
import { byId, element, words } from "../shared/dom.js";
import { given } from "./given.js";
import { find, paint } from "./spans.js";

const list = byId("lines");
const rows = list.children;

export const sentences = given.sentences;
export const marks = new Map(given.marks.map((mark) => [mark.id, mark]));
export const commented = new Set(given.commented);
export const view = { category: given.category, first: 0, last: 0, key: "" };

const before = ([cue, offset], [otherCue, otherOffset]) => cue < otherCue || (cue === otherCue && offset < otherOffset);
const overlap = (one, other) => before(one.extent[0], other.extent[1]) && before(other.extent[0], one.extent[1]);
const inCategory = (things) => [...things].filter((thing) => thing.category === view.category);

/** The first and last sentences that a mark or a hint touches, or null if they are on another page. */
export function rangeOf(segment) {
  const first = sentences.findIndex((sentence) => overlap(sentence, segment));
  return first < 0 ? null : [first, sentences.findLastIndex((sentence) => overlap(sentence, segment))];
}

const selection = () => ({ extent: [sentences[view.first].extent[0], sentences[view.last].extent[1]] });
export const marksHere = () => inCategory(marks.values()).filter((mark) => overlap(mark, selection()));
export const ownMarksHere = () => marksHere().filter((mark) => mark.own);
export const hintsHere = () => inCategory(given.hints).filter((hint) => overlap(hint, selection()));
export const landmarks = () => inCategory([...marks.values(), ...given.hints]);
export const indexOf = (node) => Array.prototype.indexOf.call(rows, node?.closest?.("#lines > li") ?? null);

/** After sentences are joined, a mark may cover only part of one. */
function coveredPart(sentence, mark) {
  const whole = !before(sentence.extent[0], mark.extent[0]) && !before(mark.extent[1], sentence.extent[1]);
  const parts = whole
    ? []
    : mark.text
        .split("\n")
        .map((line) => find(sentence.text, line))
        .filter(Boolean);
  if (!parts.length) return [0, [...sentence.text].length];
  return [Math.min(...parts.map((part) => part[0])), Math.max(...parts.map((part) => part[1]))];
}

function tag(className, ...parts) {
  return element("span", `badge ${className}`, parts.filter(Boolean).join(" · "));
}

function drawLine(index, shownMarks, shownHints) {
  const [sentence, row] = [sentences[index], rows[index]];
  const over = shownMarks.filter((mark) => overlap(mark, sentence));
  const hints = shownHints.filter((hint) => overlap(hint, sentence));
  const begins = (segment) => !before(segment.extent[0], sentence.extent[0]);
  const selected = view.first <= index && index <= view.last;
  row.className = [selected && "selected", hints.length && "hinted"].filter(Boolean).join(" ");
  row.ariaCurrent = selected ? "true" : null;
  paint(row.children[1], sentence.text, [
    ...over.map((mark) => [coveredPart(sentence, mark), `marked ${mark.label}`]),
    ...over.map((mark) => [find(sentence.text, mark.key), "named"]),
    [selected ? find(sentence.text, view.key) : null, "key"],
  ]);
  const source = (mark) => (mark.own ? "" : (words[mark.origin] ?? mark.author));
  const [[firstCue], [lastCue]] = sentence.extent;
  row.children[2].replaceChildren(
    ...over.filter(begins).map((mark) => tag(mark.label, words[mark.label], mark.key, source(mark))),
    ...hints
      .filter((hint) => begins(hint) && !over.length)
      .map((hint) => tag("suggested", hint.key, `${Math.round(hint.score * 100)}%`)),
    ...([...commented].some((cue) => firstCue <= cue && cue <= lastCue) ? [tag("accent", words.note)] : []),
  );
}

export function draw(range) {
  const [shownMarks, shownHints] = [inCategory(marks.values()), inCategory(given.hints)];
  for (let index = range?.[0]; index <= range?.[1] && index < rows.length; index++)
    drawLine(index, shownMarks, shownHints);
}

export const drawAll = () => draw([0, sentences.length - 1]);

function newRow(sentence) {
  const { speaker, narration } = sentence;
  const voice = element("span", narration ? "speaker narration" : "speaker", narration ? words.narration : speaker);
  voice.title = speaker;
  const time = element("span", "time", shownTimes(sentence)[0]);
  return element("li", "", time, element("span", "caption"), element("span", "tags"), voice);
}

/** Put corrected sentences in the place of `count` old ones. */
export function replaceSentences(index, count, corrected) {
  const old = Array.from({ length: count }, (_, step) => rows[index + step]);
  old[0].before(...corrected.map(newRow));
  for (const row of old) row.remove();
  sentences.splice(index, count, ...corrected);
  draw([index, index + corrected.length - 1]);
}

export function reveal(index, block = "nearest") {
  rows[index].scrollIntoView({ block });
}

list.classList.toggle("voiced", sentences.some(({ speaker, narration }) => speaker || narration));
list.append(...sentences.map(newRow));
