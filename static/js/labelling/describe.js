// The page for writing descriptions.

import { showProblem } from "../page.js";
import { byId, element, fill, same, words } from "../shared/dom.js";
import { kept } from "../shared/drafts.js";
import { bindKeys, onceSeen } from "../shared/keys.js";
import { flush, onGone, onOutcome, send } from "../shared/outbox.js";
import { RETRY, pause, request } from "../shared/requests.js";
import { say, showState } from "../shared/status.js";
import { player, showCard } from "./card.js";
import { showHelp } from "./dialogs.js";
import { check, correctLinks, field, open, replaceText, sentencesOf, withinLimits } from "./editor.js";
import { Feed } from "./feed.js";
import { given, trackOf } from "./given.js";
import { linksOf } from "./links.js";
import { comment, skip } from "./notes.js";

// A server that has just started may take a while over its first draft.
const DRAFT_ATTEMPTS = 5;

let done = [];
const feed = new Feed({ prepare, show });
const isDone = (item) => done.some((step) => step.item === item);
const lines = (sentences) => sentences.map((sentence) => `${sentence}\n`).join("");
const savedText = (item) => lines(item.description?.sentences ?? []);

async function prepare(item) {
  // Sentences are the keys of `corrected`, and one may be "constructor".
  Object.assign(item, { checks: new Map(), corrected: Object.create(null), draft: null, draftShown: null });
  let answer;
  for (let attempt = 0; attempt < DRAFT_ATTEMPTS && !answer?.ok && !isDone(item); attempt++) {
    if (attempt) await pause(RETRY);
    answer = await request("GET", `captions/${item.id}/draft/`);
  }
  item.draft = answer?.data?.sentences ?? null;
  if (item === feed.current) showDraft(item);
  if (item.draft) check(item, item.draft);
}

function show(item) {
  showCard(item, item.id);
  byId("action").textContent = item.action;
  byId("action").hidden = !item.action;
  byId("was-none").hidden = item.description?.sentences.length !== 0;
  const typed = kept.get(`typed:${item.id}`);
  const { sentences = [], links } = item.description ?? {};
  if (links) sentences.forEach((sentence, index) => links[index] && (item.corrected[sentence] ??= links[index]));
  Object.assign(item.corrected, typed?.corrected);
  item.draftShown ??= typed?.draft ?? null;
  // Text that was typed over an older version must still meet the newer one as a conflict.
  item.base = typed ? typed.base : (item.description?.version ?? null);
  open(item, typed?.text ?? savedText(item));
  showDraft(item);
  showState({ typing: Boolean(typed) });
}

/** Once something is written, the draft gives its place to the links and hints. */
function showDraft(item) {
  byId("draft").hidden = !item.draft || field.value.trim() !== "";
  if (byId("draft").hidden) return;
  item.draftShown = item.draft;
  byId("draft-text").replaceChildren(
    ...(item.draft.length ? item.draft : [words.none]).map((line) => element("p", "", line)),
  );
}

/** What it takes to put the box back as it is, or null if it is empty. */
function typingIn(item) {
  if (!field.value.trim()) return null;
  return { text: field.value, corrected: item.corrected, base: item.base, draft: item.draftShown };
}

function keepTyping() {
  const typed = typingIn(feed.current);
  kept.set(`typed:${feed.current.id}`, typed);
  showState({ typing: Boolean(typed) });
  showDraft(feed.current);
}

/** Give an item this `description`, or with null none. Its version is foreseen, so that nothing waits. */
function store(item, description, version, more) {
  const entry = { subject: `cue:${item.id}`, track: trackOf(item), quote: item.caption, ...more };
  if (description) {
    const { sentences, links } = description;
    const body = { cue: item.id, sentences, links, version, draft: item.draftShown };
    const isSame = same(sentences, item.description?.sentences);
    item.description = { sentences, links, version: isSame ? item.description.version : (version ?? 0) + 1 };
    send({ route: "descriptions/", body, item: item.id, said: sentences, ...entry });
  } else {
    item.description = null;
    const route = `captions/${item.id}/description/`;
    send({ method: "DELETE", route, body: { version }, said: [words.removed], ...entry });
  }
}

function save(sentences) {
  if (!withinLimits(sentences)) return showProblem(field.dataset.tooLong);
  const [item, typed, name] = [feed.current, typingIn(feed.current), `typed:${feed.current.id}`];
  const earlier = item.description ?? null;
  // Saving never waits for the proposed links. The server fills in those that have not come.
  const links = sentences.map((sentence) => linksOf(item, sentence, sentences));
  const draft = typed && { name, value: typed, page: pageOf(item) };
  store(item, { sentences, links }, item.base, { draft });
  kept.remove(name);
  const takeBack = () => store(item, earlier, item.description.version, { takesBack: true });
  leave({ item, typed, takeBack, what: sentences.join(" ") || words.none });
}

function pageOf(item) {
  const page = new URL(location);
  page.searchParams.set("cue", item.id);
  return page.href;
}

function leave(step) {
  showState({ typing: false });
  done.push(step);
  say(step.what);
  feed.advance();
}

/** What was saved is taken back, and is in the box again. */
function undo() {
  if (!done.length) return say(words.nothingToUndo);
  const { item, typed, takeBack, what } = done.pop();
  takeBack?.();
  kept.set(`typed:${item.id}`, typed && { ...typed, base: item.description?.version ?? null });
  feed.revisit(item);
  say(fill(words.undone, { what }));
}

function acceptDraft() {
  const item = feed.current;
  if (!item.draft) return;
  item.draftShown = item.draft;
  replaceText(lines(item.draft.length ? item.draft : ["None"]));
}

/** An arrow or a question mark is a command only while there is no text for it to act on. */
const whenEmpty = (run) => (key) => (/^[←→↓?]$/.test(key ?? "") && field.value.trim() ? false : void run());

const commands = {
  save: () => void (field.value.trim() && save(sentencesOf(field.value))),
  enter(key) {
    const onEmptyLastLine = /\n\s*$/.test(field.value.slice(0, field.selectionStart));
    if (key && field.value.trim() && !(onEmptyLastLine && !field.value.slice(field.selectionStart).trim()))
      return false;
    commands.save();
  },
  none: whenEmpty(() => save([])),
  draft: whenEmpty(acceptDraft),
  copy: whenEmpty(() => replaceText(feed.current.caption)),
  link: correctLinks,
  play: () => player.toggle(),
  comment: () => comment(feed.current.id, feed.current.caption, trackOf(feed.current)).then(() => field.focus()),
  async skip() {
    const [item, typed] = [feed.current, typingIn(feed.current)];
    if (!(await skip(item.id, item.caption, trackOf(item))) || item !== feed.current) return field.focus();
    kept.set(`typed:${item.id}`, typed && { ...typed, skipped: true });
    leave({ item, typed, what: words.skipped });
  },
};
bindKeys({ ...onceSeen(commands), undo, help: (key) => (feed.current ? whenEmpty(showHelp)(key) : showHelp()) });

field.addEventListener("input", keepTyping);
onOutcome((entry, description, saved) => {
  const item = [feed.current, ...done.map((step) => step.item)].find((one) => entry.subject === `cue:${one?.id}`);
  if (item) item.description = description;
  // What was given up, or removed in another tab, is not this page's to take back.
  if (!saved || !description) done = done.filter((step) => step.item !== item || !step.takeBack);
});
onGone((track) => (done = done.filter(({ item }) => item.track !== track)));
// Two tabs on one caption show one text, so neither can write over what was typed in the other.
kept.watch((name) => name === `typed:${feed.current?.id}` && kept.get(name) && show(feed.current));

// Unfinished text comes first, even if its lease has passed to someone else in the meantime.
const unfinished = kept.names("typed:").filter((name) => !kept.get(name).skipped);
const resumed = new Set([given.cue, ...unfinished.map((name) => Number(name.split(":")[1]))].filter(Boolean));
if (resumed.size) await Promise.race([flush(), pause(RETRY)]);
const answers = await Promise.all([...resumed].map((id) => request("GET", `captions/${id}/`)));
feed.start(answers.filter((answer) => answer.ok).map((answer) => answer.data));
