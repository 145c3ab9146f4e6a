// The alignment queue: links sentences by key or click, and keeps the tally and the form up to date.

import { drawLinks, sidesOf } from "./sentence-links.js";

const form = document.getElementById("align");
const board = form.querySelector(".sentence-links");
const [references, candidates] = sidesOf(board);
const history = [];
let links = JSON.parse(document.getElementById("known-links").textContent);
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
}

function move(step) {
  current = Math.min(Math.max(current + step, 0), references.length - 1);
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
  form.elements.missed.value = missed;
  form.elements.surplus.value = surplus;
  form.elements.ae.value = ((1 - missed / references.length) * (1 - surplus / candidates.length)).toFixed(2);
  form.elements.undo.disabled = !history.length;
  form.elements.links.value = board.dataset.links = JSON.stringify(links);
  drawLinks(board);
}

function onClick(element, action) {
  // A click leaves the focus where it was, so that Enter still saves.
  element.addEventListener("mousedown", (event) => event.preventDefault());
  element.addEventListener("click", () => {
    action();
    show();
  });
}

const KEYS = {
  a: linkInOrder,
  u: undo,
  b: () => document.getElementById("previous")?.click(),
  arrowup: () => move(-1),
  arrowdown: () => move(1),
  k: () => move(-1),
  j: () => move(1),
  enter: () => form.requestSubmit(),
};

function actionFor(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey ? undo : null;
  if (event.altKey || (key === "enter" && event.target.closest("a, button"))) return null;
  return /^[1-9]$/.test(key) ? () => toggle(key - 1) : KEYS[key];
}

document.addEventListener("keydown", (event) => {
  // A held Enter would save the next rewrites unseen.
  const action = event.isComposing || (event.repeat && event.key === "Enter") ? null : actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
  show();
});
references.forEach((item, row) => onClick(item, () => (current = row)));
candidates.forEach((item, column) => onClick(item, () => toggle(column)));
onClick(form.elements["in-order"], linkInOrder);
onClick(form.elements.undo, undo);
show();
