// The page for marking a whole programme.

import { showProblem } from "../page.js";
import { confirmed, pickIn } from "./dialogs.js";
import { hold, warn, whileActive } from "./feed.js";
import { bindKeys } from "./keys.js";
import {
  commented,
  draw,
  drawAll,
  marks,
  marksHere,
  rangeOf,
  replaceSentences,
  reveal,
  sentences,
  view,
} from "./lines.js";
import { removeMark, sameMark, saveMark } from "./marks.js";
import { comment, skip } from "./notes.js";
import { flush, onSaved, pending, setTyping } from "./outbox.js";
import { byId, given, kept, same, words } from "./given.js";
import {
  choose,
  cursor,
  jump,
  moveTo,
  player,
  refresh,
  resize,
  select,
  selectedPassage,
  selectedTexts,
} from "./selection.js";
import { reasonOf, request } from "./server.js";
import { loadTerms, selectTerm, termsOf } from "./terms.js";

const WHOLE = { whole_programme: true, track: given.track };
const categories = [...byId("categories").children].map((button) => button.value);
const undos = [];
let holding = given.holding;
let begun = false;

function put(id, mark) {
  const earlier = marks.get(id);
  if (mark) marks.set(id, mark);
  else marks.delete(id);
  for (const changed of [earlier, mark]) if (changed) draw(rangeOf(changed));
}

/** Make a mark what `fields` say, or with null remove it. Returns its id. */
function write(id, fields) {
  const earlier = marks.get(id);
  const mark = fields && saveMark({ ...fields, id }, earlier);
  if (!mark && earlier) removeMark(earlier);
  put(mark?.id ?? id, mark);
  return mark?.id ?? id;
}

function change(earlier, fields) {
  if (earlier && fields && sameMark(earlier, fields)) return;
  const id = write(earlier?.id, fields);
  undos.push(() => {
    write(id, earlier ?? null);
    const undone = earlier ?? fields;
    setCategory(undone.category);
    select(...rangeOf(undone), undone.key);
  });
  // The first mark claims the programme, so that nobody else starts on it.
  if (!begun) flush().then(renew);
  begun = holding = true;
}

async function label(verdict) {
  const [passage, texts, { first, last }, editing] = [selectedPassage(), selectedTexts(), view, cursor.editing];
  const own = marksHere().filter((mark) => mark.own);
  let key = view.key;
  const waiting = !key && !editing && !own.length && !termsOf(passage.category, texts);
  if (waiting) {
    // A quick hand can outrun the proposed terms. The cursor moves on, and the mark follows when they come.
    moveTo(last + 1);
    setTyping(true);
    await loadTerms(passage.category, texts);
    setTyping(false);
    key = termsOf(passage.category, texts)?.[0] ?? "";
  }
  const earlier = editing ? marks.get(editing.id) : own.find((mark) => mark.key === key);
  // A plain cursor within a mark changes its label. Only an edit or a selection moves its ends.
  const stays =
    earlier && (editing ? same([first, last], rangeOf(earlier)) : first === last) && earlier.text.includes(key);
  const place = stays ? earlier : passage;
  if (!place.text.includes(key)) key = "";
  if (!key && verdict === "positive") key = await selectTerm(place.text, "");
  if (!key && verdict === "positive") return;
  change(earlier, { ...place, key, label: verdict });
  if (!waiting) moveTo(rangeOf(place)[1] + 1);
}

function ownMarkHere() {
  const own = marksHere().filter((mark) => mark.own);
  if (!own.length && marksHere().length) showProblem(words.notYours);
  return own.find((mark) => mark.key === view.key) ?? own[0];
}

function edit() {
  if (cursor.editing) return label(cursor.editing.label);
  cursor.editing = ownMarkHere() ?? null;
  if (cursor.editing) select(...rangeOf(cursor.editing), cursor.editing.key);
}

function remove() {
  const mark = cursor.editing ?? ownMarkHere();
  if (!mark) return;
  change(mark, null);
  moveTo(view.first);
}

/** Split a sentence before code point `at`, or without it join the next. Says whether that was done. */
async function correct(index, at) {
  await flush();
  const body = { position: given.offset + index, text: sentences[index].text, at };
  const answer = await request("POST", `programmes/${given.programme}/${at ? "split" : "join"}/?track=${given.track}`, body);
  if (!answer.ok) return void showProblem(reasonOf(answer));
  replaceSentences(index, at ? 1 : 2, answer.data);
  moveTo(index);
  return true;
}

async function split() {
  const [index, { text }] = [view.first, sentences[view.first]];
  const likely = [...text].slice(0, -1).findIndex((letter) => /[。!?、\s]/.test(letter)) + 1;
  const [at] = (await pickIn(text, words.split, words.splitAdvice, [likely, likely])) ?? [];
  if (at && (await correct(index, at))) undos.push(() => correct(index));
}

async function join() {
  const [index, at] = [view.first, [...sentences[view.first].text].length];
  if (sentences[index + 1] && (await correct(index))) undos.push(() => correct(index, at));
}

function setCategory(name) {
  if (name === view.category) return;
  kept.set("category", name);
  showCategory(name);
  moveTo(view.first);
}

function showCategory(name) {
  view.category = name;
  for (const button of byId("categories").children) button.ariaPressed = button.value === name;
  drawAll();
}

async function renew() {
  if (holding) warn(await hold(given.programme, WHOLE));
}

/** Leave the page by a form, once the server has every change. */
async function leaveBy(form) {
  await flush();
  if (pending().length) showProblem();
  else byId(form).requestSubmit();
}

const reading = {
  down: () => moveTo(view.last + 1),
  up: () => moveTo(view.first - 1),
  extend: () => void resize(view.first, view.last + 1),
  "extend-up": () => void resize(view.first - 1, view.last),
  shrink: () => void resize(view.first, view.last - 1),
  forward: () => jump(1),
  back: () => jump(-1),
  first: () => moveTo(0),
  last: () => moveTo(sentences.length - 1),
  cancel: () => moveTo(view.first),
  category: () => setCategory(categories[(categories.indexOf(view.category) + 1) % categories.length]),
  play: () => player.toggle(),
  async comment() {
    const [index, sentence] = [view.first, sentences[view.first]];
    if (await comment(sentence.first_cue, sentence.text)) commented.add(sentence.extent[0][0]);
    draw([index, index]);
  },
};
const writing = {
  positive: () => label("positive"),
  negative: () => label("negative"),
  unsure: () => label("unsure"),
  term: (digit) => choose(cursor.offered[(digit ?? 1) - 1]),
  "select-term": async () => choose(await selectTerm(selectedTexts().join("\n"), view.key)),
  edit,
  remove,
  undo: () => undos.pop()?.(),
  split,
  join,
  skip: async () => (await skip(given.programme, given.title, WHOLE)) && leaveBy("next-programme"),
  "sign-off": async () =>
    byId("sign-off") && (await confirmed(words.signOff, words.signOffAdvice)) && leaveBy("sign-off"),
};
bindKeys(given.writable ? { ...reading, ...writing } : reading);
byId("categories").addEventListener("click", ({ target, detail }) => {
  if (target.value) setCategory(target.value);
  if (detail) target.blur();
});

onSaved((entry, stored) => {
  if (entry.mark?.programme !== given.programme) return;
  // A refused change that is discarded leaves a mark that only the server still knows.
  if (!stored && entry.method === "POST" && entry.body.version) return location.reload();
  put(entry.subject, null);
  if (stored) put(stored.id, { ...stored, own: true });
  refresh();
});

// Changes that the last visit could not send are not among the server's marks yet.
for (const { mark, method } of pending()) {
  if (mark?.programme === given.programme) put(mark.id, method === "DELETE" ? null : mark);
}
showCategory(!given.asked && categories.includes(kept.get("category")) ? kept.get("category") : given.category);
select(given.asked ? given.cursor : (kept.get(`cursor:${given.programme}`) ?? 0) - given.offset);
if (view.first) reveal(view.first, "center");
byId("lines").focus({ preventScroll: true });
whileActive(renew);
flush();
