// The review queue. A decision shows the next card at once, and goes to the server through the outbox.

import { Player } from "../player.js";
import { ask } from "../shared/dialogs.js";
import { byId, fill, same, words } from "../shared/dom.js";
import { keepText, kept } from "../shared/drafts.js";
import { bindKeys, isTyping, itemShown, onceSeen } from "../shared/keys.js";
import { onGone, onOutcome, pending, send } from "../shared/outbox.js";
import { say, showState } from "../shared/status.js";
import { Deck } from "./deck.js";

const queue = byId("queue");
const button = (command) => queue.querySelector(`button[data-command=${command}]`);
const mayDecide = Boolean(button("accept"));
const player = new Player();
// The last word on each suggestion, from before this page was opened.
const unsent = new Map(pending().map((entry) => [entry.suggestion, !entry.takesBack]));
const deck = new Deck(byId("cards"), queue.dataset.more, [...unsent.keys()].filter((id) => unsent.get(id)), draw);
// What Undo takes back, the newest last. Each has a `card`, its `draft` and `what` was done; a decision, `isDecision`.
let steps = [];
let decidedElsewhere = 0;
let shown;

function draw() {
  const [card, decided] = [deck.current, steps.filter((step) => step.isDecision).length];
  const [count, most] = [Number(queue.dataset.count), Number(queue.dataset.mostCounted)];
  const left = Math.max(Math.min(count, most) - decided - decidedElsewhere, card ? 1 : 0);
  byId("waiting").textContent = left.toLocaleString("en") + (count > most ? "+" : "");
  byId("loading").hidden = Boolean(card) || deck.isComplete;
  byId("loading").textContent = deck.hasStalled ? byId("toast").dataset.offline : words.loading;
  byId("finished").hidden = Boolean(card) || !deck.isComplete;
  button("previous").disabled = !deck.hasPrevious;
  button("next").disabled = !card;
  if (mayDecide) {
    for (const command of ["accept", "edit", "reject"]) button(command).disabled = !card;
    button("undo").disabled = !steps.length;
    byId("decided").textContent = decided;
    card?.element.querySelector(".context:not(.neighbours)")?.classList.add("movable");
  }
  if (card !== shown) {
    byId("reasons").close();
    itemShown(Boolean(card));
    card?.element.focus({ preventScroll: true });
    if (queue.getBoundingClientRect().top < 0) scrollTo(0, 0);
  }
  shown = card;
  card?.name?.draw(steps.findLast((step) => namesAlike(step, card))?.draft.name);
  showState({ typing: Boolean(card?.edits) });
  player.follow(card?.element.dataset.media ?? "", ...(card?.times ?? [null, null]));
}

/** Whether a step chose a name for the key term and proposal that this card has too. */
function namesAlike({ card: other, draft, isDecision }, card) {
  const isAlike = other.track.id === card.track.id && draft?.key === card.form.elements.key.defaultValue;
  return isDecision && isAlike && draft.name && same(other.name.proposed, card.name.proposed);
}

function entryAbout({ id, track, element }) {
  return { subject: `suggestion:${id}`, suggestion: id, track, quote: element.dataset.text };
}

function decide(action, body, details) {
  const card = deck.current;
  const what = [words[action], details[0]].filter(Boolean).join(" · ");
  const page = new URL(location);
  page.searchParams.set("suggestion", card.id);
  const draft = card.draft && { name: card.draftName, value: card.draft, page: page.href };
  const route = `suggestions/${card.id}/${action}/`;
  send({ ...entryAbout(card), route, body, said: [words[action], ...details], draft });
  kept.remove(card.draftName);
  steps.push({ card, draft: card.draft, what, isDecision: true });
  say(what);
  deck.take();
}

function accept() {
  const { edits, form } = deck.current;
  const lines = [form.elements.key?.value, ...form.elements.wording.value.split("\n")].filter(Boolean);
  decide(edits ? "edit" : "accept", edits ?? {}, lines.length ? lines : [words.none]);
}

async function reject() {
  const [card, dialog, field] = [deck.current, byId("reasons"), byId("reason-note")];
  keepText(field, `note:reject:${card.id}`);
  const reason = await ask(dialog);
  if (!reason || card !== deck.current) return;
  const note = field.value;
  kept.remove(`note:reject:${card.id}`);
  const { label } = dialog.querySelector(`button[value=${reason}]`).dataset;
  decide("reject", { reason, note }, [label, note].filter(Boolean));
  steps.at(-1).note = note;
}

async function chooseName() {
  const card = deck.current;
  await card.chooseName();
  card.element.focus({ preventScroll: true });
  draw();
}

/** Leave the field or, from outside it, drop the edits. */
function reset(_, event) {
  const card = deck.current;
  if (isTyping(event)) return card.element.focus({ preventScroll: true });
  if (card.draft) {
    steps.push({ card, draft: card.draft, what: words.dropped });
    say(words.dropped);
  }
  card.draft = null;
  draw();
}

function undo() {
  const step = steps.pop();
  if (!step) return say(words.nothingToUndo);
  const { card, isDecision } = step;
  const said = [fill(words.undone, step)];
  if (isDecision) send({ ...entryAbout(card), route: `suggestions/${card.id}/undo/`, said, takesBack: true });
  card.draft = step.draft;
  kept.set(`note:reject:${card.id}`, step.note);
  deck.putBack(card);
  say(said[0]);
}

function move(end, by) {
  deck.current.move(end, by);
  draw();
}

const looking = { next: () => deck.step(1), previous: () => deck.step(-1), play: () => player.toggle() };
const deciding = onceSeen({
  accept,
  "accept-field": (_, event) => isTyping(event) && accept(),
  edit: () => deck.current.edit(),
  name: chooseName,
  reject,
  reset,
  "start-earlier": () => move(0, -1),
  "start-later": () => move(0, 1),
  "end-earlier": () => move(1, -1),
  "end-later": () => move(1, 1),
});
bindKeys(mayDecide ? { ...looking, ...deciding, undo } : looking);

queue.addEventListener("click", ({ target, detail }) => {
  const line = target.closest(".movable li");
  if (!line || detail > 1 || !getSelection().isCollapsed) return;
  deck.current.reach(line);
  draw();
});
queue.addEventListener("input", draw);
queue.addEventListener("submit", (event) => event.preventDefault());

onOutcome(({ suggestion: id, takesBack }, stored, saved) => {
  if (!id) return;
  const step = steps.findLast(({ card, isDecision }) => isDecision && card.id === id);
  deck.leaving.delete(id);
  if (step && saved && stored) return;
  // Another tab has decided or undone it, or this page's decision was given up.
  if (step || stored) steps = steps.filter(({ card }) => card.id !== id);
  if (stored) {
    decidedElsewhere += 1;
    deck.drop((card) => card.id === id);
  } else if (!saved || takesBack) deck.lookAgain();
});
onGone((track) => {
  steps = steps.filter(({ card }) => card.track.id !== track);
  deck.drop((card) => card.track.id === track);
});

deck.step(0);
