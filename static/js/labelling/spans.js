// Stretches of text. They count code points, as the server does; JavaScript's own indices count UTF-16 units.

import { element } from "../shared/dom.js";

export const pointsBefore = (text, index) => [...text.slice(0, index)].length;
export const slice = (text, [start, end]) => [...text].slice(start, end).join("");

export function find(text, part) {
  const index = part ? text.indexOf(part) : -1;
  return index < 0 ? null : [pointsBefore(text, index), pointsBefore(text, index + part.length)];
}

/** Fill a node with text, giving each `[span, className]` its class. Spans may overlap, or be null. */
export function paint(node, text, styles) {
  const letters = [...text];
  const present = styles.filter(([span]) => span);
  const cuts = [...new Set([0, letters.length, ...present.flatMap(([span]) => span)])].sort((a, b) => a - b);
  const painted = node.cloneNode();
  painted.append(
    ...cuts.slice(1).map((end, index) => {
      const piece = letters.slice(cuts[index], end).join("");
      const names = present.filter(([span]) => span[0] < end && end <= span[1]).map(([, name]) => name);
      return names.length ? element("span", names.join(" "), piece) : piece;
    }),
  );
  // Answers arrive at any moment, and drawing the same again would drop what the mouse is selecting.
  if (!painted.isEqualNode(node)) node.replaceChildren(...painted.childNodes);
}

/** The part of a node's text that the mouse has selected, which is empty after a plain click, or null. */
export function selectedIn(node) {
  const selection = getSelection();
  if (!selection.rangeCount || !node.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const upTo = (container, offset) => {
    const before = new Range();
    before.selectNodeContents(node);
    before.setEnd(container, offset);
    return pointsBefore(node.textContent, before.toString().length);
  };
  return [upTo(range.startContainer, range.startOffset), upTo(range.endContainer, range.endOffset)];
}

/** Widen a span to whole words, and drop the spaces at its ends. Null if it touches no word. */
export function wholeWords(text, [start, end]) {
  const touched = [...text.matchAll(/\S+/g)]
    .map(({ 0: word, index }) => [pointsBefore(text, index), pointsBefore(text, index + word.length)])
    .filter(([from, to]) => (start === end ? from <= start && start <= to : from < end && start < to));
  return touched.length ? [touched[0][0], touched.at(-1)[1]] : null;
}

/** Add a span to a list of them or, if it lies within one already, cut it out. */
export function toggle(text, spans, [start, end]) {
  const apart = spans.filter(([from, to]) => to <= start || end <= from);
  const touched = spans.filter((span) => !apart.includes(span));
  const [from, to] = [
    Math.min(start, ...touched.map((span) => span[0])),
    Math.max(end, ...touched.map((span) => span[1])),
  ];
  const within = touched.length === 1 && touched[0][0] === from && touched[0][1] === to;
  const rest = [
    [from, start],
    [end, to],
  ]
    .filter(([a, b]) => a < b)
    .map((span) => wholeWords(text, span));
  return [...apart, ...(within ? rest.filter(Boolean) : [[from, to]])].sort((a, b) => a[0] - b[0]);
}
