// What the two queues draw alike: where an item comes from, and the text around it.

import { Player, shownTimes } from "../player.js";
import { byId, element } from "../shared/dom.js";
import { showHistory } from "./notes.js";

export const player = new Player();

export function showCard(item, firstCue, lastCue) {
  byId("source").textContent = item.title;
  byId("time").textContent = item.start === null ? "" : shownTimes(item).join(" – ");
  for (const side of ["before", "after"])
    byId(side).replaceChildren(...item[side].map((text) => element("p", "", text)));
  byId("play").hidden = !item.media;
  player.follow(item.media, item.media_start, item.media_end);
  showHistory(firstCue, lastCue);
}
