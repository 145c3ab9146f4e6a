// One suggestion on screen: its boundaries, and the edits that go with accepting it.

import { kept } from "../shared/drafts.js";
import { CardName } from "./name.js";
import { follow } from "./wording.js";

const LINES_AROUND = 2;

export class Card {
  constructor(element) {
    this.element = element;
    this.id = element.dataset.id;
    this.form = element.querySelector(".edits");
    this.lines = [...element.querySelectorAll(".context [data-position]")];
    const inside = this.lines.map((line) => line.classList.contains("inside"));
    this.suggested = [inside.indexOf(true), inside.lastIndexOf(true)];
    const { track, programme, title } = element.dataset;
    this.track = { id: Number(track), programme, title };
    const name = element.querySelector(".card-name");
    this.name = name && new CardName(name, this.form.elements.key);
    this.draftName = `edits:${this.id}`;
    this.#fill(kept.get(this.draftName));
    this.form.addEventListener("input", () => this.#keep());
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
    const edits = { ...this.name?.fields };
    if (this.hasMoved) edits.span = this.span.map((index) => Number(this.lines[index].dataset.position));
    if (key && key.value !== key.defaultValue) edits.key = key.value;
    if (this.hasMoved || wording.value !== wording.defaultValue) edits.sentences = wording.value.split("\n");
    return Object.keys(edits).length ? edits : null;
  }

  /** What it takes to put the edits back as they are, or null without any. */
  get draft() {
    const { key, wording } = this.form.elements;
    return this.edits && { key: key?.value, wording: wording.value, span: this.span, name: this.name?.choice };
  }

  set draft(draft) {
    this.#fill(draft);
    this.#keep();
  }

  #fill(draft) {
    const { key, wording } = this.form.elements;
    if (key) key.value = draft?.key ?? key.defaultValue;
    wording.value = draft?.wording ?? wording.defaultValue;
    this.span = draft && draft.span[1] < this.lines.length ? draft.span : this.suggested;
    if (this.name) this.name.choice = draft?.name ?? null;
    this.form.hidden = !draft;
    this.#draw();
  }

  #keep() {
    kept.set(this.draftName, this.draft);
  }

  edit() {
    this.form.hidden = false;
    const field = this.form.elements[0];
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }

  async chooseName() {
    if (await this.name?.choose()) this.#keep();
  }

  /** Move the start (0) or the end (1) by so many sentences. */
  move(end, steps) {
    const span = [...this.span];
    span[end] += steps;
    if (!this.hasPassage || span[0] < 0 || span[0] > span[1] || span[1] >= this.lines.length) return;
    const texts = this.lines.map((line) => line.querySelector(".caption").textContent);
    const { wording, isWhole } = follow(this.form.elements.wording.value, texts, this.span, span);
    this.form.elements.wording.value = wording;
    if (!isWhole) this.form.hidden = false;
    this.span = span;
    this.#draw();
    this.#keep();
  }

  /** Bring the nearer end to a sentence that was clicked. */
  reach(line) {
    const index = this.lines.indexOf(line);
    const end = index - this.span[0] < this.span[1] - index ? 0 : 1;
    this.move(end, index - this.span[end]);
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
