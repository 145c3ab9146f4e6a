// One suggestion on screen: its boundaries, and the edits that go with accepting it.

const LINES_AROUND = 2;

export class Card {
  constructor(element) {
    this.element = element;
    this.id = element.dataset.id;
    this.form = element.querySelector(".edits");
    this.lines = [...element.querySelectorAll(".context [data-position]")];
    const inside = this.lines.map((line) => line.classList.contains("inside"));
    this.suggested = [inside.indexOf(true), inside.lastIndexOf(true)];
    this.reset();
  }

  get hasPassage() {
    return this.span[0] >= 0;
  }

  get hasMoved() {
    return this.span.some((end, index) => end !== this.suggested[index]);
  }

  get #ends() {
    return this.hasMoved ? this.span.map((index) => this.lines[index].dataset) : Array(2).fill(this.element.dataset);
  }

  /** The start and end, in seconds into the media. Text without times gives null. */
  get times() {
    return [this.#ends[0].start, this.#ends[1].end].map((time) => (time ? Number(time) : null));
  }

  /** The body of an edit, or nothing when the suggestion stands as it came. */
  get edits() {
    const { key, wording } = this.form.elements;
    const edits = {};
    if (this.hasMoved) edits.span = this.span.map((index) => Number(this.lines[index].dataset.position));
    if (key && key.value !== key.defaultValue) edits.key = key.value;
    if (this.hasMoved || wording.value !== wording.defaultValue) edits.sentences = wording.value.split("\n");
    return Object.keys(edits).length ? edits : null;
  }

  reset() {
    this.form.reset();
    this.form.hidden = true;
    this.span = this.suggested;
    this.#draw();
  }

  edit() {
    this.form.hidden = false;
    const field = this.form.elements[0];
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }

  /** Move the start (0) or the end (1) by so many sentences. */
  move(end, steps) {
    const span = [...this.span];
    span[end] += steps;
    if (!this.hasPassage || span[0] < 0 || span[0] > span[1] || span[1] >= this.lines.length) return;
    this.#rewrite(this.span, span);
    this.span = span;
    this.#draw();
  }

  /** Bring the nearer end to a sentence that was clicked. */
  reach(line) {
    const index = this.lines.indexOf(line);
    const end = index - this.span[0] < this.span[1] - index ? 0 : 1;
    this.move(end, index - this.span[end]);
  }

  // Sentences come and go at the ends of the text, so whatever was typed between them stays.
  #rewrite([first, last], [newFirst, newLast]) {
    const { wording } = this.form.elements;
    const texts = (from, to) => this.lines.slice(from, to).map((line) => line.querySelector(".caption").textContent);
    const dropped = [...texts(first, newFirst), ...texts(newLast + 1, last + 1)];
    const kept = wording.value.split("\n");
    for (const text of dropped) {
      const index = newFirst > first ? kept.indexOf(text) : kept.lastIndexOf(text);
      if (index >= 0) kept.splice(index, 1);
      else this.form.hidden = false; // it was reworded, so the editor must see what remains of it
    }
    wording.value = [...texts(newFirst, first), ...kept, ...texts(last + 1, newLast + 1)].join("\n");
  }

  #draw() {
    const [first, last] = this.span;
    this.lines.forEach((line, index) => {
      line.classList.toggle("inside", first <= index && index <= last);
      line.hidden = index < first - LINES_AROUND || index > last + LINES_AROUND;
    });
    const times = this.element.querySelector(".times");
    if (times) times.textContent = `${this.#ends[0].from}–${this.#ends[1].to}`;
  }
}
