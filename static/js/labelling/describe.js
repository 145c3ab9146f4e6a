// The page for writing descriptions.

import { player, showCard } from "./card.js";
import { check, correctLinks, field, linksOf, open, replaceText, sentencesOf } from "./editor.js";
import { Feed } from "./feed.js";
import { bindKeys } from "./keys.js";
import { comment, skip } from "./notes.js";
import { flush, onSaved, send, setTyping } from "./outbox.js";
import { byId, element, given, kept, same, words } from "./given.js";
import { RETRY, request } from "./server.js";

// A server that has just started may take a while over its first draft.
const DRAFT_ATTEMPTS = 5;

const done = [];
const feed = new Feed({ prepare, show });
const lines = (sentences) => sentences.map((sentence) => `${sentence}\n`).join("");
const savedText = (item) => lines(item.description?.sentences ?? []);

async function prepare(item) {
  // Sentences are the keys of `corrected`, and one may be "constructor".
  Object.assign(item, { checks: new Map(), corrected: Object.create(null), draft: null, draftShown: null });
  let answer;
  for (let attempt = 0; attempt < DRAFT_ATTEMPTS && !answer?.ok && !done.includes(item); attempt++) {
    if (attempt) await new Promise((resolve) => setTimeout(resolve, RETRY));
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
  if (links) sentences.forEach((sentence, index) => (item.corrected[sentence] ??= links[index]));
  Object.assign(item.corrected, typed?.corrected);
  item.draftShown ??= typed?.draft ?? null;
  // Text that was typed over an older version must still meet the newer one as a conflict.
  item.base = typed ? typed.base : (item.description?.version ?? null);
  open(item, typed?.text ?? savedText(item));
  showDraft(item);
  setTyping(Boolean(typed));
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

function keepTyping() {
  const item = feed.current;
  const typing = field.value.trim() !== "";
  if (typing)
    kept.set(`typed:${item.id}`, {
      text: field.value,
      corrected: item.corrected,
      base: item.base,
      draft: item.draftShown,
    });
  else kept.remove(`typed:${item.id}`);
  setTyping(typing);
  showDraft(item);
}

function submit(item, sentences, version) {
  const links = sentences.map((sentence) => linksOf(item, sentence));
  const whole = links.every(Boolean);
  const body = { cue: item.id, sentences, version, draft: item.draftShown };
  body.links = links.some(Boolean) ? links.map((spans) => spans ?? []) : null;
  send({
    route: "descriptions/",
    body,
    subject: `cue:${item.id}`,
    item: item.id,
    quote: item.caption,
    said: sentences,
  });
  return whole;
}

async function save(written) {
  const item = feed.current;
  const sentences = /^none\.*$/i.test(written.join("\n")) ? [] : written;
  const unchanged = same(sentences, item.description?.sentences);
  const linked = submit(item, sentences, item.base);
  item.description = { sentences, version: unchanged ? item.description.version : (item.base ?? 0) + 1 };
  leave(item);
  if (linked) return;
  // Saving never waits for the proposed links; they follow when they come.
  await check(item, sentences);
  const arrived = sentences.every((sentence) => linksOf(item, sentence));
  if (arrived && same(item.description?.sentences, sentences)) submit(item, sentences, null);
}

function leave(item) {
  kept.remove(`typed:${item.id}`);
  setTyping(false);
  done.push(item);
  feed.advance();
}

function acceptDraft() {
  const item = feed.current;
  if (!item.draft) return;
  item.draftShown = item.draft;
  replaceText(lines(item.draft.length ? item.draft : ["None"]));
}

/** An arrow is a command only while there is no text for it to move through. */
const whenEmpty = (run) => (key) => (/^[←→↓]$/.test(key ?? "") && field.value.trim() ? false : void run());

const commands = {
  save: () => void (sentencesOf(field.value).length && save(sentencesOf(field.value))),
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
  comment: () => comment(feed.current.id, feed.current.caption).then(() => field.focus()),
  async skip() {
    const item = feed.current;
    if (await skip(item.id, item.caption)) leave(item);
    else field.focus();
  },
};
bindKeys({
  ...Object.fromEntries(Object.entries(commands).map(([name, run]) => [name, (key) => feed.current && run(key)])),
  undo: () => done.length && feed.revisit(done.pop()),
});

field.addEventListener("input", keepTyping);
onSaved((entry, description) => {
  const item = [feed.current, ...done].find((one) => entry.subject === `cue:${one?.id}`);
  if (item) item.description = description;
});
// Two tabs on one caption show one text, so neither can write over what was typed in the other.
kept.watch((name) => name === `typed:${feed.current?.id}` && kept.get(name) && show(feed.current));

// Unfinished text comes first, even if its lease has passed to someone else in the meantime.
const resumed = new Set([given.cue, ...kept.names("typed:").map((name) => Number(name.split(":")[1]))].filter(Boolean));
if (resumed.size) await flush();
const answers = await Promise.all([...resumed].map((id) => request("GET", `captions/${id}/`)));
feed.start(answers.filter((answer) => answer.ok).map((answer) => answer.data));
