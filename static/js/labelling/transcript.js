// The page for marking a whole programme.

import { showProblem } from "../page.js";
import { byId, fill, same, words } from "../shared/dom.js";
import { kept } from "../shared/drafts.js";
import { bindKeys } from "../shared/keys.js";
import { allSent, checkGone, flush, go, onGone, onOutcome, pending } from "../shared/outbox.js";
import { reasonOf, request } from "../shared/requests.js";
import { say, showState } from "../shared/status.js";
import { askAboutOverlap, confirmed, pickIn, showHelp } from "./dialogs.js";
import { hold, warn, whileActive } from "./feed.js";
import { given, trackOf } from "./given.js";
import {
  commented,
  draw,
  drawAll,
  marks,
  marksHere,
  ownMarksHere,
  rangeOf,
  replaceSentences,
  reveal,
  sentences,
  view,
} from "./lines.js";
import { nameOfMark, removeMark, sameMark, saveMark } from "./marks.js";
import { comment, skip } from "./notes.js";
import {
  choose,
  cursor,
  jump,
  markInHand,
  moveTo,
  passageOf,
  player,
  refresh,
  resize,
  select,
  selectedTexts,
} from "./selection.js";
import { isSigned, setSigned } from "./sign-off.js";
import { loadTerms, selectTerm, termsOf } from "./terms.js";

const WHOLE = { whole_programme: true, track: given.track };
const track = trackOf(given);
const categories = [...byId("categories").children].map((button) => button.value);
// Each has `what` was done, its `subject`, and `undo()`, which gives false if it failed.
let steps = [];
let holding = given.holding;
let begun = false;

function did(what, undo, subject) {
  steps.push({ what, undo, subject });
  say(what);
}

async function undo() {
  const step = steps.pop();
  if (!step) say(words.nothingToUndo);
  else if ((await step.undo()) === false) steps.push(step);
  else say(fill(words.undone, step));
}

function put(id, mark) {
  const earlier = marks.get(id);
  if (mark) marks.set(id, mark);
  else marks.delete(id);
  for (const changed of [earlier, mark]) if (changed) draw(rangeOf(changed));
}

/** Make a mark what `fields` say, or with null remove it. Returns its id. */
function write(id, fields, takesBack = false) {
  const earlier = marks.get(id);
  const mark = fields && saveMark({ ...fields, id }, earlier, { track });
  if (!mark && earlier) removeMark(earlier, { track, takesBack });
  put(mark?.id ?? id, mark);
  return mark?.id ?? id;
}

function change(earlier, fields) {
  if (earlier && fields && sameMark(earlier, fields)) return say(words.unchanged);
  const id = write(earlier?.id, fields);
  const [was, now] = [earlier, fields].map((mark) => mark && nameOfMark(mark));
  const text = !earlier ? words.marked : !fields ? words.unmarked : was === now ? words.moved : words.changed;
  const takeBack = () => {
    write(id, earlier ?? null, !earlier);
    const undone = earlier ?? fields;
    setCategory(undone.category);
    moveTo(...rangeOf(undone), undone.key, !earlier);
  };
  did(fill(text, { was, now }), takeBack, id);
  // The first mark claims the programme, so that nobody else starts on it.
  if (!begun) allSent().then(renew);
  begun = holding = true;
}

async function label(verdict) {
  const [range, texts, own, { category }] = [[view.first, view.last], selectedTexts(), ownMarksHere(), view];
  let [earlier, key, place] = [markInHand(), view.key, passageOf(...range)];
  const waiting = !key && !earlier && !termsOf(category, texts);
  if (waiting) {
    // A quick hand can outrun the proposed terms. The cursor moves on, and the mark follows when they come.
    moveTo(range[1] + 1);
    showState({ typing: true });
    await loadTerms(category, texts, refresh);
    showState({ typing: false });
    key = termsOf(category, texts)?.[0] ?? "";
  }
  // Only an edit moves a mark's ends.
  if (earlier && (!cursor.editing || same(range, rangeOf(earlier))))
    place = earlier.text.includes(key) ? earlier : passageOf(...rangeOf(earlier));
  if (!key && verdict === "positive") key = await selectTerm(place.text, "");
  if (!key && verdict === "positive") return;
  const twin = !earlier && own.find((mark) => mark.key === key);
  if (twin) {
    const choice = same(place.extent, twin.extent) ? "change" : await askAboutOverlap(twin);
    if (choice === "change") earlier = twin;
    else if (choice !== "both") return;
  }
  change(earlier, { ...place, key, label: verdict });
  if (!waiting) moveTo(rangeOf(place)[1] + 1);
}

function ownMarkHere() {
  const own = ownMarksHere();
  if (!own.length && marksHere().length) showProblem(words.notYours);
  return markInHand() ?? own.find((mark) => mark.key === view.key) ?? own[0];
}

function edit() {
  const mark = ownMarkHere();
  if (!mark) return;
  if (cursor.editing) return label(mark.label);
  Object.assign(cursor, { editing: mark.id, adding: false });
  select(...rangeOf(mark), view.key);
}

function remove() {
  const mark = ownMarkHere();
  if (!mark) return;
  change(mark, null);
  moveTo(view.first);
}

/** Split a sentence before code point `at`, or without it join the next. Says whether that was done. */
async function correct(index, at) {
  await flush();
  const body = { position: given.offset + index, text: sentences[index].text, at };
  const route = `programmes/${given.programme}/${at ? "split" : "join"}/?track=${given.track}`;
  const answer = await request("POST", route, body);
  if (answer.ok) {
    replaceSentences(index, at ? 1 : 2, answer.data);
    moveTo(index);
  } else if (answer.status !== 404 || !(await checkGone(track))) showProblem(reasonOf(answer));
  return answer.ok;
}

async function split() {
  const [index, { text }] = [view.first, sentences[view.first]];
  const likely = [...text].slice(0, -1).findIndex((letter) => /[。!?、\s]/.test(letter)) + 1;
  const [at] = (await pickIn(text, words.split, words.splitAdvice, [likely, likely])) ?? [];
  if (at && (await correct(index, at))) did(words.wasSplit, () => correct(index));
}

async function join() {
  const [index, at] = [view.first, [...sentences[view.first].text].length];
  if (sentences[index + 1] && (await correct(index))) did(words.joined, () => correct(index, at));
}

async function signOff() {
  const was = isSigned();
  if (!byId("sign-off") || !(was || (await confirmed(words.signOff, words.signOffAdvice)))) return;
  setSigned(!was);
  did(was ? words.withdrawn : words.signed, () => setSigned(was), "sign-off");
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
  if (holding) warn(await hold(given.programme, track, WHOLE));
}

const nextProgramme = () => byId("next-programme")?.requestSubmit();

const reading = {
  down: () => moveTo(view.last + 1),
  up: () => moveTo(view.first - 1),
  extend: () => void resize(view.first, view.last + 1),
  "extend-up": () => void resize(view.first - 1, view.last),
  shrink: () => void resize(view.first, view.last - 1),
  "shrink-down": () => void resize(view.first + 1, view.last),
  forward: () => jump(1),
  back: () => jump(-1),
  first: () => moveTo(0),
  last: () => moveTo(sentences.length - 1),
  cancel: () => moveTo(view.first),
  category: () => setCategory(categories[(categories.indexOf(view.category) + 1) % categories.length]),
  play: () => player.toggle(),
  help: showHelp,
  async comment() {
    const [index, sentence] = [view.first, sentences[view.first]];
    if (await comment(sentence.first_cue, sentence.text, track)) commented.add(sentence.extent[0][0]);
    draw([index, index]);
  },
};
const writing = {
  positive: () => label("positive"),
  negative: () => label("negative"),
  unsure: () => label("unsure"),
  term: (digit) => choose(cursor.offered[(digit ?? 1) - 1]),
  "select-term": async () => choose(await selectTerm(selectedTexts().join("\n"), view.key)),
  another: () => moveTo(view.first, view.last, view.key === markInHand()?.key ? "" : cursor.chosen, true),
  edit,
  remove,
  undo,
  split,
  join,
  skip: async () => void ((await skip(given.programme, given.title, track, WHOLE)) && nextProgramme()),
  "sign-off": signOff,
};
bindKeys(given.writable ? { ...reading, ...writing } : reading);
byId("categories").addEventListener("click", ({ target, detail }) => {
  if (target.value) setCategory(target.value);
  if (detail) target.blur();
});

onOutcome((entry, stored, saved) => {
  if (entry.mark?.track !== given.track) return;
  // After a refusal only the server knows what stands: the mark as it was, or a programme with other text.
  if (!saved && !stored && !entry.takesBack) return go();
  if (!saved || (stored && stored.id !== entry.subject))
    steps = steps.filter(({ subject }) => subject !== entry.subject);
  put(entry.subject, null);
  if (stored) put(stored.id, { ...stored, own: true });
  if (!marks.has(cursor.editing)) cursor.editing = null;
  refresh();
});
onGone((id) => id === given.track && nextProgramme());

// Changes that the last visit could not send are not among the server's marks yet.
for (const { mark, method } of pending()) {
  if (mark?.track === given.track) put(mark.id, method === "DELETE" ? null : mark);
}
showCategory(!given.asked && categories.includes(kept.get("category")) ? kept.get("category") : given.category);
const asked = given.asked && marks.get(given.mark);
if (asked && rangeOf(asked)) moveTo(...rangeOf(asked), asked.key);
else select(given.asked ? given.cursor : (kept.get(`cursor:${given.track}`) ?? 0) - given.offset);
if (view.first) reveal(view.first, "center");
byId("lines").focus({ preventScroll: true });
whileActive(renew);
