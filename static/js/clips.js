// Plays a clip list: one clip, or each in turn. A clip with no media is passed over.

import { Player } from "./player.js";
import { byId } from "./shared/dom.js";
import { bindKeys } from "./shared/keys.js";

// A video stops within a frame or two of where it was told to.
const NEAR = 0.1;

const rows = [...document.querySelectorAll(".clips > li")];
const player = new Player();
const video = document.querySelector("#player video");
let current = null;
let goesOn = false;

const playableFrom = (at) => rows.slice(at).find((row) => row.dataset.media);

function show(row) {
  for (const each of rows) each.ariaCurrent = each === row ? "true" : null;
  current = row;
  player.follow(row.dataset.media, Number(row.dataset.start), Number(row.dataset.end));
}

function play(row, thenTheRest) {
  goesOn = thenTheRest;
  show(row);
  player.toggle();
}

video.addEventListener("pause", () => {
  const isOver = video.paused && (video.ended || video.currentTime >= current.dataset.end - NEAR);
  const next = playableFrom(rows.indexOf(current) + 1);
  if (goesOn && isOver && next) play(next, true);
});

for (const row of rows) {
  row.querySelector("details")?.addEventListener("toggle", ({ target }) => target.open && row.dataset.media && show(row));
  for (const button of row.querySelectorAll("[data-playhead]")) {
    button.addEventListener("click", () => {
      if (row.dataset.media !== current.dataset.media) return show(row);
      const field = button.form.elements[button.dataset.playhead];
      field.value = video.currentTime.toFixed(3);
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
}

if (playableFrom(0)) {
  byId("play-all").hidden = false;
  show(document.querySelector(".clips > li:target:not([data-media=''])") ?? playableFrom(0));
  bindKeys({
    all: () => (video.paused ? play(playableFrom(0), true) : video.pause()),
    one: (at) => play(rows[at], false),
  });
}
