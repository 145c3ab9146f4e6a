// Small helpers for drawing, and what the server wrote into the page for its scripts.

export const byId = (id) => document.getElementById(id);

/** The project's `api`, the `user`'s id, and the `scope` of their part of the browser's storage. */
export const site = byId("site").dataset;

/** The translated texts: the `data-` attributes of every element of the class `words`. */
export const words = Object.assign({}, ...[...document.querySelectorAll(".words")].map(({ dataset }) => dataset));

export const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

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
