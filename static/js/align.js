// The alignment queue: links sentences by key or click, and keeps the tally and the form up to date.

import { drawLinks, sidesOf } from "./sentence-links.js";
import { byId, same, words } from "./shared/dom.js";
import { kept } from "./shared/drafts.js";
import { bindKeys, itemShown, onceSeen } from "./shared/keys.js";
import { go, onOutcome, pending, send } from "./shared/outbox.js";
import { say, showState } from "./shared/status.js";

const page = byId("align");
const { item, next, version } = page.dataset;
const subject = `links:${item}`;
const board = page.querySelector(".sentence-links");
const [references, candidates] = sidesOf(board);
const known = JSON.parse(byId("known-links").textContent);
const history = [];
// The links that are on their way to the server. The next rewrite depends on them, so it waits until they are there.
let submitted = pending().findLast((entry) => entry.subject === subject)?.body.links;
let links = kept.get(subject)?.links ?? submitted ?? known;
let current = Math.max(0, nextUnlinked(-1));

function nextUnlinked(after) {
  return references.findIndex((_, row) => row > after && !links.some((link) => link[0] === row));
}

function change(newLinks) {
  history.push({ links, current });
  links = newLinks;
}

function toggle(column) {
  if (column >= candidates.length) return;
  const others = links.filter((link) => link[0] !== current || link[1] !== column);
  const adding = others.length === links.length;
  change(adding ? [...links, [current, column]] : others);
  if (adding) current = Math.max(current, nextUnlinked(current));
}

function linkInOrder() {
  change(references.slice(0, candidates.length).map((_, position) => [position, position]));
}

function undo() {
  if (history.length) ({ links, current } = history.pop());
  else say(words.nothingToUndo);
}

function move(step) {
  current = Math.min(Math.max(current + step, 0), references.length - 1);
}

function save() {
  if (same(links, submitted)) return;
  submitted = links;
  const text = (side, position) => side[position].querySelector("[lang]").textContent;
  const said = links.map(([row, column]) => `${text(references, row)} ↔ ${text(candidates, column)}`);
  const quote = page.querySelector(".caption").textContent;
  const body = { item, links, version: kept.get(subject)?.version ?? version };
  send({ route: "alignments/", body, subject, quote, said: said.length ? said : [words.noLinks] });
}

function show() {
  const [missed, surplus] = [references, candidates].map((side, end) => {
    const linked = new Set(links.map((link) => link[end]));
    side.forEach((item, position) => item.classList.toggle("linked", linked.has(position)));
    return side.length - linked.size;
  });
  references.forEach((item, row) => item.firstElementChild.setAttribute("aria-current", row === current));
  candidates.forEach((item, column) => {
    const pressed = links.some((link) => link[0] === current && link[1] === column);
    item.firstElementChild.setAttribute("aria-pressed", pressed);
  });
  byId("missed").value = missed;
  byId("surplus").value = surplus;
  byId("ae").value = ((1 - missed / references.length) * (1 - surplus / candidates.length)).toFixed(2);
  byId("undo").disabled = !history.length;
  board.dataset.links = JSON.stringify(links);
  drawLinks(board);
  const typing = !same(links, submitted ?? known);
  kept.set(subject, typing && { version, ...kept.get(subject), links });
  showState({ typing });
}

const commands = {
  reference: (row) => (current = Number(row)),
  link: (number) => toggle(number - 1),
  "in-order": linkInOrder,
  undo,
  up: () => move(-1),
  down: () => move(1),
  // A second Enter from the page before must not save this rewrite unread, with nothing linked.
  save: (...press) => (history.length ? save() : onceSeen({ save }).save(...press)),
};
const drawn = ([name, command]) => [name, (...press) => void (command(...press), show())];
bindKeys({ ...Object.fromEntries(Object.entries(commands).map(drawn)), previous: () => byId("previous")?.click() });

onOutcome((entry, _, saved) => {
  if (entry.subject !== subject || !submitted || !same(links, submitted)) return;
  if (saved) go(next);
  else go();
});
itemShown(true, { midBurst: true });
show();
