// Sends a form's media files in pieces before the form itself. The server knows how much of a file it has, so an upload
// goes on after a dropped connection, and after the same file is chosen on a new page.

import { showProblem } from "./page.js";
import { byId } from "./shared/dom.js";
import { pause, reasonOf, request, RETRY } from "./shared/requests.js";

const sending = byId("sending");
const [bar, status] = sending.children;
const isMedia = (file) => sending.dataset.kinds.split(" ").some((kind) => file.name.toLowerCase().endsWith(kind));

async function insist(method, route, body) {
  for (;;) {
    const answer = await request(method, route, body);
    if (answer.ok) return answer.data;
    if (answer.status && answer.status !== 401 && answer.status <= 500) throw new Error(reasonOf(answer));
    status.textContent = sending.dataset.waiting;
    await pause(RETRY);
  }
}

async function send(file, name, before) {
  let upload = await insist("POST", "uploads/", { name: name.slice(-300), size: file.size, version: file.lastModified });
  for (;;) {
    bar.value = before + upload.received;
    status.textContent = `${file.name} · ${Math.floor(100 * bar.position)}%`;
    if (upload.received === file.size) return upload.id;
    const piece = file.slice(upload.received, upload.received + upload.piece_size);
    upload = await insist("PUT", `uploads/${upload.id}/?offset=${upload.received}`, piece);
  }
}

/** `nameOf` gives a file's name with its folders. The input is left with the other files, and told so. */
export function sendMediaInPieces(form, input, nameOf = (file) => file.name) {
  const button = form.querySelector("button");
  addEventListener("pageshow", () => ([button.disabled, form.elements.uploads.value] = [false, ""]));
  form.addEventListener("submit", async (event) => {
    const media = [...input.files].filter((file) => file.size && isMedia(file));
    if (!media.length) return;
    event.preventDefault();
    button.disabled = true;
    [bar.max, sending.hidden] = [media.reduce((sum, file) => sum + file.size, 0), false];
    const ids = [];
    try {
      for (let [at, before] = [0, 0]; at < media.length; before += media[at++].size) {
        ids.push(await send(media[at], nameOf(media[at]), before));
      }
    } catch (error) {
      [button.disabled, sending.hidden] = [false, true];
      return showProblem(error.message);
    }
    const others = new DataTransfer();
    for (const file of input.files) if (!media.includes(file)) others.items.add(file);
    [input.files, form.elements.uploads.value] = [others.files, ids.join(" ")];
    input.dispatchEvent(new Event("change"));
    form.submit();
  });
}
