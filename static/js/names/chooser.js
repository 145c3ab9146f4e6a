// The dialog that chooses a name, and the form fields that open it. A choice is the fields that a request sends for it,
// with a `label` to show.

import { belongsToIme } from "../shared/keys.js";

const [dialog, field, list, problem] = ["", "-text", "-options", "-problem"].map((part) =>
  document.getElementById(`chooser${part}`),
);
const options = () => [...list.querySelectorAll("[role=option]")];
const active = () => list.querySelector("[aria-selected=true]");

let address;
let answer;
let asking;
// Whatever acts on the list waits for the list of what has been typed, so a quick hand gets the result of a slow one.
let listed = Promise.resolve();

function activate(option) {
  for (const one of options()) one.setAttribute("aria-selected", one === option);
  if (option) field.setAttribute("aria-activedescendant", option.id);
  else field.removeAttribute("aria-activedescendant");
  option?.scrollIntoView({ block: "nearest" });
}

async function fetchOptions(signal) {
  const url = new URL(address, location);
  url.searchParams.set("q", field.value);
  try {
    const response = await fetch(url, { signal, redirect: "error" });
    if (!response.ok) throw new Error(response.statusText);
    list.innerHTML = await response.text();
    problem.hidden = true;
  } catch {
    if (signal.aborted) return;
    list.replaceChildren();
    [problem.textContent, problem.hidden] = [dialog.dataset.failed, false];
  }
  activate(options()[0]);
}

function refresh() {
  asking?.abort();
  asking = new AbortController();
  listed = fetchOptions(asking.signal);
}

function finish(option) {
  dialog.close();
  answer(option ? JSON.parse(option.dataset.value) : null);
}

/** Promises the choice, or null for Escape. `from` is the address of the options. */
export function chooseName(from) {
  [address, field.value] = [from, ""];
  list.replaceChildren();
  dialog.showModal();
  refresh();
  return new Promise((resolve) => (answer = resolve));
}

const partsOf = (element) => [...element.querySelectorAll("[data-label] [data-part]")];

export function readLabel(element) {
  const value = (part) => (part.dataset.part === "is_new" ? !part.hidden : part.textContent);
  return Object.fromEntries(partsOf(element).map((part) => [part.dataset.part, value(part)]));
}

/** Fill in the label inside an element. */
export function showLabel(element, label = {}) {
  for (const part of partsOf(element)) {
    if (part.dataset.part === "is_new") part.hidden = !label.is_new;
    else part.textContent = label[part.dataset.part] ?? "";
  }
}

field.addEventListener("input", refresh);
field.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter" && belongsToIme(event) && !event.isComposing) event.preventDefault();
  if (!step || belongsToIme(event)) return;
  event.preventDefault();
  listed = listed.then(() => activate(options().at((options().indexOf(active()) + step) % options().length)));
});
list.addEventListener("click", ({ target }) => {
  const option = target.closest("[role=option]");
  if (option) finish(option);
});
dialog.addEventListener("cancel", () => answer(null));
dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!event.submitter?.value) return finish(null);
  await listed;
  if (dialog.open && active()) finish(active());
  else if (!problem.hidden) refresh();
});

function bindField(chooser) {
  const input = chooser.querySelector("input");
  const draw = () => input.value && showLabel(chooser, JSON.parse(input.value).label);
  const set = (choice) => {
    if (!choice) return;
    input.value = JSON.stringify(choice);
    input.dispatchEvent(new Event("change", { bubbles: true }));
    draw();
  };
  chooser.querySelector("[data-choose]").addEventListener("click", () => chooseName(chooser.dataset.chooser).then(set));
  chooser.querySelector("[data-clear]")?.addEventListener("click", () => set({}));
  // By then another script may have put a draft back.
  addEventListener("pageshow", draw);
}

document.querySelectorAll("[data-chooser]").forEach(bindField);
