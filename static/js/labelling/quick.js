// Quick mode: one candidate at a time, for one key.

import { player, showCard } from "./card.js";
import { Feed, hold } from "./feed.js";
import { bindKeys } from "./keys.js";
import { removeMark, saveMark } from "./marks.js";
import { comment, skip } from "./notes.js";
import { onSaved } from "./outbox.js";
import { byId, given } from "./given.js";
import { find, paint, selectedIn } from "./spans.js";
import { loadTerms, offer, selectTerm, termAt, termsOf } from "./terms.js";

const passage = byId("caption");
const done = [];
let offered = [];

const feed = new Feed({
  ask: { category: given.category },
  async prepare(item) {
    item.proposed = item.key;
    await loadTerms(item.category, item.text.split("\n"));
    if (item === feed.current) choose(item.key);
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

function label(verdict) {
  const { id, ...candidate } = feed.current;
  const fields = { ...candidate, label: verdict };
  done.push({ item: feed.current, mark: saveMark(fields, null, id) });
  feed.advance();
}

function undo() {
  if (!done.length) return;
  const { item, mark } = done.pop();
  feed.revisit(item);
  (mark ? removeMark(mark) : Promise.resolve()).then(() => hold(item.id));
}

const commands = {
  positive: () => label("positive"),
  negative: () => label("negative"),
  unsure: () => label("unsure"),
  term: (digit) => choose(offered[(digit ?? 1) - 1]),
  "select-term": async () => choose(await selectTerm(feed.current.text, feed.current.key)),
  play: () => player.toggle(),
  comment: () => comment(feed.current.first_cue, feed.current.text),
  async skip() {
    if (!(await skip(feed.current.id, feed.current.text))) return;
    done.push({ item: feed.current, mark: null });
    feed.advance();
  },
};
bindKeys({
  ...Object.fromEntries(Object.entries(commands).map(([name, run]) => [name, (key) => feed.current && run(key)])),
  undo,
});

passage.addEventListener("pointerup", () => choose(termAt(feed.current.text, selectedIn(passage))));
onSaved((entry, stored) => {
  const step = done.find(({ mark }) => mark?.id === entry.subject);
  if (step) step.mark = stored;
});
feed.start();
