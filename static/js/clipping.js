// Puts hits into a clip list. The same button or key takes one out again.

import { byId, newId } from "./shared/dom.js";
import { bindKeys } from "./shared/keys.js";
import { go, onOutcome, pending, send } from "./shared/outbox.js";

const bar = byId("clipping");
const buttons = [...document.querySelectorAll("button.clip")];
const placeOf = ({ programme, start, end }) => [programme, start, end].map(Number).join(" ");
const stored = JSON.parse(byId("clipped").textContent);
// The id of the clip at each place.
const clips = new Map(stored.map((clip) => [placeOf(clip), clip.uuid]));
const doubles = stored.length - clips.size;

function draw() {
  for (const button of buttons) button.ariaPressed = clips.has(placeOf(button.dataset));
  byId("clip-count").textContent = clips.size + doubles;
}

function follow({ place, subject, method }, happened) {
  if (!place) return;
  if ((method === "DELETE") === happened) clips.delete(place);
  else clips.set(place, subject);
  draw();
}

function toggle(button) {
  const { programme, start, end, name, text } = button.dataset;
  const place = placeOf(button.dataset);
  const id = clips.get(place) ?? newId();
  const body = { id, clip_list: bar.dataset.list || undefined, programme, start, end, name, text };
  const request = clips.has(place) ? { method: "DELETE", route: `clips/${id}/`, takesBack: true } : { route: "clips/", body };
  const entry = { ...request, subject: id, place, quote: text, said: [name] };
  send(entry);
  follow(entry, true);
}

const currentHit = () => document.activeElement.closest(".hit") ?? document.querySelector(".hit:hover");

function move(step) {
  const hits = [...document.querySelectorAll(".hit")];
  const at = hits.indexOf(document.activeElement.closest(".hit"));
  hits[at < 0 ? 0 : at + step]?.querySelector("a").focus();
}

for (const button of buttons) button.addEventListener("click", ({ detail }) => detail < 2 && toggle(button));
bindKeys({
  clip: () => {
    const button = currentHit()?.querySelector("button.clip");
    return button ? toggle(button) : false;
  },
  next: () => move(1),
  previous: () => move(-1),
});
bar.querySelector("select")?.addEventListener("change", ({ target }) =>
  send({ method: "PATCH", route: `clip-lists/${target.value}/`, body: {}, subject: "chosen-list", quote: "", said: [] }),
);
onOutcome((entry, now, saved) => {
  if (entry.subject === "chosen-list") return go();
  if (saved && now?.clip_list) bar.querySelector("a").href = `${bar.dataset.lists}${now.clip_list}/`;
  follow(entry, saved);
});
for (const entry of pending()) follow(entry, true);
draw();
