// A programme's timeline: play from a line, and tick the lines of an entry that the model missed.

import { Player } from "../player.js";
import "../shared/forms.js"; // which puts back a form that was left unfinished

const list = document.getElementById("lines");
const lines = [...(list?.children ?? [])];
const form = document.getElementById("addition");
const positionOf = (line) => Number(line.dataset.position);

function choose(first, last) {
  form.elements.first.value = first ?? "";
  form.elements.last.value = last ?? "";
  form.querySelector("fieldset").disabled = first === undefined;
  for (const line of lines) {
    line.querySelector("[type=checkbox]").checked = first <= positionOf(line) && positionOf(line) <= last;
  }
}

/** A tick stretches the passage to that line. Taking one away ends the passage before it, or starts it after. */
function toggle({ target }) {
  const position = positionOf(target.closest("li"));
  const [first, last] = [form.elements.first.value, form.elements.last.value].map((value) => parseInt(value, 10));
  if (Number.isNaN(first) || (target.checked && "oneLine" in form.dataset)) choose(position, position);
  else if (target.checked) choose(Math.min(first, position), Math.max(last, position));
  else if (first === last) choose();
  else if (position === first) choose(first + 1, last);
  else choose(first, position - 1);
}

if (list?.dataset.media) {
  const player = new Player();
  const goTo = (seconds) => player.follow(list.dataset.media, Number(seconds) || 0, null);
  const goToTarget = () => goTo(list.querySelector(":target")?.dataset.start);
  goTo(new URLSearchParams(location.search).get("t") ?? document.getElementById(location.hash.slice(1))?.dataset.start);
  addEventListener("hashchange", goToTarget);
  list.addEventListener("click", ({ target }) => {
    if (!target.matches("button.time")) return;
    goTo(target.closest("li").dataset.start);
    player.toggle();
  });
}

if (form) {
  list.addEventListener("change", (event) => {
    toggle(event);
    form.dispatchEvent(new Event("change"));
  });
  if (form.elements.first.value) choose(Number(form.elements.first.value), Number(form.elements.last.value));
}
