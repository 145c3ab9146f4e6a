// Quick mode: one candidate at a time, for one key.

import { byId, fill, words } from "../shared/dom.js";
import { bindKeys, onceSeen } from "../shared/keys.js";
import { onGone, onOutcome } from "../shared/outbox.js";
import { say } from "../shared/status.js";
import { player, showCard } from "./card.js";
import { showHelp } from "./dialogs.js";
import { Feed } from "./feed.js";
import { given, trackOf } from "./given.js";
import { nameOfMark, removeMark, saveMark } from "./marks.js";
import { comment, skip } from "./notes.js";
import { find, paint, selectedIn } from "./spans.js";
import { loadTerms, offer, selectTerm, termAt, termsOf } from "./terms.js";

const passage = byId("caption");
let done = [];
let offered = [];

const feed = new Feed({
  ask: { category: given.category },
  prepare(item) {
    item.proposed = item.key;
    loadTerms(item.category, item.text.split("\n"), () => feed.current && choose());
  },
  show(item) {
    showCard(item, item.first_cue, item.last_cue);
    choose(item.key);
  },
});

function choose(key) {
  const item = feed.current;
  item.key = key || item.key;
  paint(passage, item.text, [[find(item.text, item.key), "key"]]);
  offered = offer([item.proposed, ...(termsOf(item.category, item.text.split("\n")) ?? [])], item.key);
}

function finish(mark) {
  const what = mark ? nameOfMark(mark) : words.skipped;
  done.push({ item: feed.current, mark, what });
  say(what);
  feed.advance();
}

function label(verdict) {
  const { id, ...candidate } = feed.current;
  finish(saveMark({ ...candidate, label: verdict }, null, { item: id, track: trackOf(candidate) }));
}

function undo() {
  if (!done.length) return say(words.nothingToUndo);
  const { item, mark, what } = done.pop();
  if (mark) removeMark(mark, { track: trackOf(item), takesBack: true });
  feed.revisit(item);
  say(fill(words.undone, { what }));
}

const commands = {
  positive: () => label("positive"),
  negative: () => label("negative"),
  unsure: () => label("unsure"),
  term: (digit) => choose(offered[(digit ?? 1) - 1]),
  "select-term": async () => choose(await selectTerm(feed.current.text, feed.current.key)),
  play: () => player.toggle(),
  comment: () => comment(feed.current.first_cue, feed.current.text, trackOf(feed.current)),
  async skip() {
    const item = feed.current;
    if ((await skip(item.id, item.text, trackOf(item))) && item === feed.current) finish(null);
  },
};
bindKeys({ ...onceSeen(commands), undo, help: showHelp });

passage.addEventListener("pointerup", () => choose(termAt(feed.current.text, selectedIn(passage))));
onOutcome((entry, stored, saved) => {
  const step = done.find(({ mark }) => mark?.id === entry.subject);
  // A mark that was there already is not this page's to take back.
  if (step && (!saved || stored?.id !== entry.subject)) done = done.filter((other) => other !== step);
});
onGone((track) => (done = done.filter(({ item }) => item.track !== track)));
feed.start();
