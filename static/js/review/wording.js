// An entry's text follows its passage.

/**
 * Move a passage of `texts` from one `[first, last]` to another. Sentences come and go at the ends of the `wording`, so
 * whatever was typed between them stays. `isWhole` is false if one that left had been reworded, and so is still there.
 */
export function follow(wording, texts, [first, last], [newFirst, newLast]) {
  const lines = wording.split("\n").filter((line) => line.trim());
  const between = (from, to) => texts.slice(from, Math.max(from, to));
  const leaving = [
    ...between(first, Math.min(newFirst, last + 1)).map((text) => () => lines.indexOf(text)),
    ...between(Math.max(newLast + 1, first), last + 1).map((text) => () => lines.lastIndexOf(text)),
  ];
  let isWhole = true;
  for (const find of leaving) {
    if (find() >= 0) lines.splice(find(), 1);
    else isWhole = false;
  }
  const before = between(newFirst, Math.min(first, newLast + 1));
  const after = between(Math.max(last + 1, newFirst), newLast + 1);
  return { wording: [...before, ...lines, ...after].join("\n"), isWhole };
}
