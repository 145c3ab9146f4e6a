// A programme's media page: show what is there, and refuse an oversized file before it is sent.

import { Player } from "../player.js";

new Player().follow(document.getElementById("media").dataset.source, null, null);

const input = document.getElementById("file");
input.addEventListener("change", () => {
  input.setCustomValidity(input.files[0]?.size > input.dataset.limit * 1e9 ? input.dataset.tooLarge : "");
  input.reportValidity();
});
