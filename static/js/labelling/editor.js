// The sentences of one description, a line each, with their links to the caption and their hints.

import { byId, element, words } from "../shared/dom.js";
import { request } from "../shared/requests.js";
import { pickIn } from "./dialogs.js";
import { linksOf, toCheck } from "./links.js";
import { paint, selectedIn, slice, toggle, wholeWords } from "./spans.js";

const CHECK_DELAY = 250;

export const field = byId("sentences");
const caption = byId("caption");
let item;
let timer;

export const isNone = (line) => /^none\.*$/i.test(line.trim());

/** As the server stores them. The word None is no sentence. */
export const sentencesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " "))
    .filter((line) => line && !isNone(line));

export const withinLimits = (sentences) =>
  sentences.length <= field.dataset.most && sentences.every((one) => [...one].length <= field.dataset.longest);

export function open(next, text) {
  item = next;
  field.value = text;
  field.focus();
  field.setSelectionRange(text.length, text.length);
  refresh(0);
}

export function replaceText(text) {
  field.focus();
  field.select();
  // Unlike setting `value`, this leaves Ctrl+Z working.
  document.execCommand("insertText", false, text);
}

/** Ask the server for the links and hints of sentences that it has not seen. */
export async function check(of, sentences) {
  const unseen = toCheck(of, sentences).filter((sentence) => !of.checks.has(sentence) && withinLimits([sentence]));
  if (!unseen.length) return;
  const { ok, data } = await request("POST", `captions/${of.id}/check/`, { sentences: unseen });
  if (!ok) return;
  unseen.forEach((sentence, index) => of.checks.set(sentence, { links: data.links[index], hints: data.hints[index] }));
  if (of === item) draw();
}

function refresh(delay) {
  draw();
  clearTimeout(timer);
  timer = setTimeout(() => check(item, sentencesOf(field.value)), delay);
}

/** The sentence that the caret is in or, on an empty line, the one above. */
function activeIndex() {
  const lineEnd = (field.value + "\n").indexOf("\n", field.selectionStart);
  return Math.max(0, sentencesOf(field.value.slice(0, lineEnd)).length - 1);
}

function draw() {
  const [sentences, active] = [sentencesOf(field.value), activeIndex()];
  const spans = sentences.map((sentence) => linksOf(item, sentence, sentences) ?? []);
  const styles = spans.flatMap((links, index) => links.map((span) => [span, index === active ? "linked" : "used"]));
  paint(caption, item.caption, styles);
  byId("checks").replaceChildren(
    ...sentences.map((sentence, index) => {
      const quotes = spans[index].map((span) => element("span", "quote", slice(item.caption, span)));
      const hints = (item.checks.get(sentence)?.hints ?? []).map((hint) => element("span", "hint", hint));
      const row = element("li", index === active ? "active" : "", ...quotes, ...hints);
      row.addEventListener("click", () => moveTo(index));
      return row;
    }),
  );
}

function moveTo(index) {
  const line = [...field.value.matchAll(/^.*\S.*$/gm)].filter(([text]) => !isNone(text))[index];
  field.focus();
  field.setSelectionRange(line.index + line[0].length, line.index + line[0].length);
  draw();
}

function toggleLink(span) {
  const sentences = sentencesOf(field.value);
  const sentence = sentences[activeIndex()];
  const chosen = span && wholeWords(item.caption, span);
  if (!sentence || !chosen) return;
  item.corrected[sentence] = toggle(item.caption, linksOf(item, sentence, sentences) ?? [], chosen);
  field.focus();
  field.dispatchEvent(new Event("input"));
}

export async function correctLinks() {
  if (sentencesOf(field.value).length) toggleLink(await pickIn(item.caption, words.link, words.linkAdvice));
}

field.addEventListener("input", () => refresh(CHECK_DELAY));
for (const type of ["keyup", "click"]) field.addEventListener(type, () => item && draw());
caption.addEventListener("pointerdown", () =>
  addEventListener("pointerup", () => toggleLink(selectedIn(caption)), { once: true }),
);
