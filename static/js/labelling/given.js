// What the server told this page, and small helpers for drawing and remembering.

export const byId = (id) => document.getElementById(id);
export const given = JSON.parse(byId("given").textContent);
export const words = byId("words").dataset;

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** `crypto.randomUUID` is missing on the plain HTTP of a closed network. */
export function newId() {
  const digits = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0"));
  return digits.join("").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

const prefix = `togaki:${given.scope}:`;

/** This person's part of the browser's storage, for this project. It outlives a reload and is shared between tabs. */
export const kept = {
  get: (name) => JSON.parse(localStorage.getItem(prefix + name)),
  set: (name, value) => localStorage.setItem(prefix + name, JSON.stringify(value)),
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
