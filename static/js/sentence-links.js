// Draws the links between two columns of sentences, and again whenever the text wraps differently.

export function sidesOf(board) {
  return ["references", "candidates"].map((side) => [...board.querySelector(`[data-side="${side}"]`).children]);
}

export function drawLinks(board) {
  const canvas = board.querySelector(":scope > svg");
  const { top, width } = canvas.getBoundingClientRect();
  const [references, candidates] = sidesOf(board);
  const middle = (element) => {
    const box = element.getBoundingClientRect();
    return box.top + box.height / 2 - top;
  };
  const lines = JSON.parse(board.dataset.links ?? "[]").map(([row, column]) => {
    const [from, to] = [middle(references[row]), middle(candidates[column])];
    const line = document.createElementNS(canvas.namespaceURI, "path");
    line.setAttribute("d", `M0 ${from}C${width / 2} ${from} ${width / 2} ${to} ${width} ${to}`);
    // An aligner has a threshold for each side, so a link may be good enough for only one of its ends.
    line.classList.toggle("one-sided", references[row].matches(".missed") || candidates[column].matches(".surplus"));
    return line;
  });
  canvas.replaceChildren(...lines);
}

const observer = new ResizeObserver((entries) => entries.forEach(({ target }) => drawLinks(target)));
document.querySelectorAll(".sentence-links").forEach((board) => observer.observe(board));
