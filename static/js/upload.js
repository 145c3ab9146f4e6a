// Lets files and whole folders be dropped anywhere on the import page, and lists what was chosen.

import { showProblem } from "./page.js";
import { sendMediaInPieces } from "./pieces.js";

const MOST_FILES = 2000;
const MOST_LISTED = 12;
// What Finder, Explorer and Excel leave behind in a folder.
const LITTER = /^(\.|~\$|(thumbs\.db|desktop\.ini|__macosx)$)/i;

const form = document.getElementById("upload");
const input = form.elements.files;
const list = document.getElementById("chosen");
const button = form.querySelector("button");

function listChosen() {
  const folders = [...input.files].map((file) => folderOf.get(file) ?? "");
  const names = [...input.files].map((file, index) => folders[index] + file.name);
  form.elements.folders.value = folders.join("|");
  if (names.length > MOST_FILES) {
    input.value = "";
    names.length = 0;
    showProblem(form.dataset.tooMany);
  }
  const shown = names.slice(0, MOST_LISTED);
  if (names.length > shown.length) shown.push(`+${names.length - shown.length}`);
  const item = (name) => Object.assign(document.createElement("li"), { className: "badge", textContent: name });
  list.replaceChildren(...shown.map(item));
  list.hidden = !shown.length;
}

// A file that is dropped within a folder does not say which.
const folderOf = new WeakMap();

async function filesIn(entry) {
  if (LITTER.test(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    folderOf.set(file, entry.fullPath.slice(1, -entry.name.length).replaceAll("|", "_"));
    return [file];
  }
  const reader = entry.createReader();
  const files = [];
  // A folder gives its entries a hundred at a time.
  while (files.length <= MOST_FILES) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) break;
    for (const child of entries) files.push(...(await filesIn(child)));
  }
  return files;
}

input.addEventListener("change", listChosen);

document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("dragging");
});
document.addEventListener("dragleave", () => form.classList.remove("dragging"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  form.classList.remove("dragging");
  // The items are readable only until this handler first waits.
  const dropped = [...event.dataTransfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => (item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : [item.getAsFile()]));
  const chosen = new DataTransfer();
  for (const file of [...input.files, ...(await Promise.all(dropped)).flat()]) chosen.items.add(file);
  input.files = chosen.files;
  listChosen();
  button.focus();
});

sendMediaInPieces(form, input, (file) => (folderOf.get(file) ?? "") + file.name);
