// Correcting an entry: its text follows the first and last sentence as they are chosen.

import { byId } from "../shared/dom.js";
import "../shared/forms.js"; // which puts back a form that was left unfinished
import { follow } from "./wording.js";

const { first, last, wording } = byId("correction").elements;
const texts = JSON.parse(byId("near").textContent);
let span = [first.selectedIndex, last.selectedIndex];

function move({ target }) {
  // One end pushes the other before it.
  if (first.selectedIndex > last.selectedIndex) first.selectedIndex = last.selectedIndex = target.selectedIndex;
  const moved = [first.selectedIndex, last.selectedIndex];
  const followed = follow(wording.value, texts, span, moved);
  [wording.value, span] = [followed.wording, moved];
  byId("reworded").hidden &&= followed.isWhole;
}

for (const end of [first, last]) end.addEventListener("change", move);
