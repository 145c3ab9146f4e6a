// Which words of the caption a sentence came from: the server's proposal, with the person's corrections.
//
// An item has `checks`, the server's links and hints by sentence, and `corrected`, the person's links by sentence.

// A sentence that shares this much of its words with another is that one, mended.
const ALIKE = 2 / 3;

const stems = (sentence) => new Set(sentence.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.map((word) => word.slice(0, 4)));

function likeness(one, other) {
  const [these, those] = [stems(one), stems(other)];
  return (2 * [...these].filter((stem) => those.has(stem)).length) / (these.size + those.size);
}

/** The corrected sentence, no longer among `sentences`, that this one is a mending of. */
function originOf(item, sentence, sentences) {
  return Object.keys(item.corrected)
    .filter((earlier) => !sentences.includes(earlier) && likeness(earlier, sentence) >= ALIKE)
    .sort((one, other) => likeness(other, sentence) - likeness(one, sentence))[0];
}

/** The sentences whose proposals `linksOf` needs. */
export const toCheck = (item, sentences) =>
  [...sentences, ...sentences.map((sentence) => originOf(item, sentence, sentences))].filter(Boolean);

/** A mended sentence gets its own proposal, with the words that the person had linked or unlinked. Null until known. */
export function linksOf(item, sentence, sentences) {
  if (item.corrected[sentence]) return item.corrected[sentence];
  const [proposed, origin] = [item.checks.get(sentence)?.links ?? null, originOf(item, sentence, sentences)];
  if (!proposed || !item.checks.has(origin)) return proposed;
  const spans = [];
  [...item.caption].forEach((_, at) => {
    const [now, before, wanted] = [proposed, item.checks.get(origin).links, item.corrected[origin]].map((links) =>
      links.some(([start, end]) => start <= at && at < end),
    );
    if (!(before === wanted ? now : wanted)) return;
    if (spans.at(-1)?.[1] === at) spans.at(-1)[1] += 1;
    else spans.push([at, at + 1]);
  });
  return spans.map((span) => trimmed(item.caption, span)).filter(([start, end]) => start < end);
}

function trimmed(caption, [start, end]) {
  const text = [...caption].slice(start, end).join("");
  return [start + text.length - text.trimStart().length, end - text.length + text.trimEnd().length];
}
