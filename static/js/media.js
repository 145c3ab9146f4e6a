// A programme's media page: play a shot, and send a file.

import { sendMediaInPieces } from "./pieces.js";
import { Player } from "./player.js";
import { byId } from "./shared/dom.js";

sendMediaInPieces(byId("upload"), byId("file"));

const { source } = byId("media").dataset;
if (source) {
  const player = new Player();
  player.follow(source, null, null);
  for (const shot of document.querySelectorAll(".shots button")) {
    shot.addEventListener("click", () => player.follow(source, Number(shot.dataset.start), Number(shot.dataset.end)));
  }
}
