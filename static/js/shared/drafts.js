// This person's part of the browser's storage, for this project. It outlives a reload and is shared between tabs.

import { site } from "./dom.js";

export const prefix = `togaki:${site.scope}:`;

export const kept = {
  get: (name) => JSON.parse(localStorage.getItem(prefix + name)),
  /** An empty value removes the name. */
  set: (name, value) => (value ? localStorage.setItem(prefix + name, JSON.stringify(value)) : kept.remove(name)),
  remove: (name) => localStorage.removeItem(prefix + name),
  names: (start) =>
    Object.keys(localStorage)
      .filter((key) => key.startsWith(prefix + start))
      .map((key) => key.slice(prefix.length))
      .sort(),
  /** Hear of changes that other tabs make. */
  watch: (listener) =>
    addEventListener("storage", ({ key }) => key?.startsWith(prefix) && listener(key.slice(prefix.length))),
};

/** Fill a field with the text that is kept under `name`, and keep what is typed in it from now on. */
export function keepText(field, name) {
  field.value = kept.get(name) ?? "";
  field.oninput = () => kept.set(name, field.value);
}
