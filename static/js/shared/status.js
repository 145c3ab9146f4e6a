// What a page says about the work: whether it is saved, and what the last key did.

import { byId, words } from "./dom.js";

const now = { unsent: 0, trouble: "", typing: false };

/** Change any of: how many changes are `unsent`, the `trouble` with them, and whether the page holds `typing`. */
export function showState(changes) {
  const { unsent, trouble, typing } = Object.assign(now, changes);
  const state = unsent ? trouble || "saving" : typing ? "typing" : "saved";
  const [badge, text] = [byId("save-state"), words[state] + (unsent && trouble ? ` (${unsent})` : "")];
  if (!badge || badge.textContent === text) return;
  badge.dataset.state = state;
  badge.textContent = text;
}

export function say(text) {
  const line = byId("said");
  if (line) line.textContent = line.title = text;
}
