// The review queue. A decision shows the next card at once, and comes back with its cause if the server refuses it.

import { belongsToIme, nameOf } from "../labelling/keys.js";
import { showProblem } from "../page.js";
import { Player } from "../player.js";
import { Deck } from "./deck.js";
import { inTurn, request } from "./server.js";

const byId = (id) => document.getElementById(id);
const queue = byId("queue");
const reasons = byId("reasons");
const button = (action) => queue.querySelector(`[data-do=${action}]`);
const mayDecide = Boolean(button("accept"));
const player = new Player();
const deck = new Deck(byId("cards"), queue.dataset.more, draw);
const decided = []; // { card, id }, the newest last
let takenByOthers = 0;
let shown;

function draw() {
  const card = deck.current;
  const [count, most] = [Number(queue.dataset.count), Number(queue.dataset.mostCounted)];
  const left = Math.max(Math.min(count, most) - decided.length - takenByOthers, card ? 1 : 0);
  byId("waiting").textContent = left.toLocaleString("en") + (count > most ? "+" : "");
  byId("loading").hidden = Boolean(card) || deck.isComplete;
  byId("finished").hidden = Boolean(card) || !deck.isComplete;
  button("previous").disabled = !deck.hasPrevious;
  button("next").disabled = !card;
  if (mayDecide) {
    for (const action of ["accept", "edit", "reject"]) button(action).disabled = !card;
    button("undo").disabled = !decided.length;
    byId("decided").textContent = decided.length;
    card?.element.querySelector(".context:not(.neighbours)")?.classList.add("movable");
  }
  if (card && card !== shown) {
    reasons.close("");
    card.element.focus({ preventScroll: true });
    if (queue.getBoundingClientRect().top < 0) scrollTo(0, 0);
  }
  shown = card;
  follow();
}

function follow() {
  player.follow(shown?.element.dataset.media ?? "", ...(shown?.times ?? [null, null]));
}

function decide(action, body = {}) {
  const record = { card: deck.take() };
  decided.push(record);
  byId("announcement").textContent = byId("announcement").dataset[action];
  draw();
  inTurn(async () => {
    const url = `${queue.dataset.api}${record.card.id}/${action}/`;
    try {
      const response = await request("POST", url, JSON.stringify(body), { "Content-Type": "application/json" });
      record.id = (await response.json()).id;
      deck.leaving.delete(record.card.id);
    } catch (error) {
      showProblem(error.message);
      if (decided.includes(record)) decided.splice(decided.indexOf(record), 1);
      if ([404, 409].includes(error.status)) takenByOthers += 1;
      else deck.putBack(record.card, { now: error.status === 400 });
      draw();
    }
  });
}

function undo() {
  const record = decided.pop();
  if (!record) return;
  deck.putBack(record.card, { now: true });
  inTurn(async () => {
    if (!record.id) return;
    await request("DELETE", `${queue.dataset.decisions}${record.id}/`).catch((error) => {
      if (error.status === 404) return; // someone else has undone it
      showProblem(error.message);
      if (deck.current === record.card) deck.take();
      decided.push(record);
      draw();
    });
  });
}

function askReason() {
  reasons.querySelector("form").reset();
  reasons.showModal();
}

const LOOKING = { next: () => deck.step(1), previous: () => deck.step(-1), play: () => player.toggle() };
const DECIDING = {
  accept: (card) => (card.edits ? decide("edit", card.edits) : decide("accept")),
  edit: (card) => card.edit(),
  reject: askReason,
  reset: (card) => card.reset(),
  startEarlier: (card) => card.move(0, -1),
  startLater: (card) => card.move(0, 1),
  endEarlier: (card) => card.move(1, -1),
  endLater: (card) => card.move(1, 1),
};
const KEYS = {
  A: "accept", "Ctrl+Enter": "accept", E: "edit", R: "reject", U: "undo", "Ctrl+Z": "undo", Esc: "reset",
  J: "next", "→": "next", K: "previous", "←": "previous", Space: "play",
  Q: "startEarlier", W: "startLater", O: "endEarlier", P: "endLater",
};

function perform(action) {
  if (action in LOOKING) LOOKING[action]();
  else if (mayDecide && action === "undo") undo();
  else if (mayDecide && deck.current) DECIDING[action]?.(deck.current);
  follow();
}

const isTyping = ({ target }) => target.matches("textarea, select, input:not([type=checkbox])");

function actionOf(event, key) {
  if (key === "Enter" && event.target.matches(".edits input")) return "accept";
  if (isTyping(event) && key !== "Ctrl+Enter") return undefined;
  return key === "Space" && event.target.matches("button, summary, video, audio") ? undefined : KEYS[key];
}

document.addEventListener("keydown", (event) => {
  if (isTyping(event) && belongsToIme(event)) return;
  const key = nameOf(event);
  if (reasons.open) {
    const choice = [...reasons.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
    if (!choice || isTyping(event)) return;
    event.preventDefault();
    choice.click();
  } else if (key === "Esc" && event.target.closest(".edits")) {
    deck.current.element.focus({ preventScroll: true });
  } else if (actionOf(event, key)) {
    event.preventDefault();
    // A key that is held down must not accept a row of suggestions unread.
    if (!event.repeat) perform(actionOf(event, key));
  }
});

queue.addEventListener("click", ({ target }) => {
  const line = target.closest(".movable li");
  if (line && getSelection().isCollapsed) deck.current.reach(line);
  perform(target.closest("[data-do]")?.dataset.do);
});
queue.addEventListener("submit", (event) => event.preventDefault());
reasons.addEventListener("submit", ({ submitter, target }) => {
  if (submitter.value) decide("reject", { reason: submitter.value, note: target.elements.note.value });
});

deck.step(0);
