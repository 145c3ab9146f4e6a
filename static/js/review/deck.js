// The cards that the page holds. The next few are always here already, so a decision waits for nothing.

import { RETRY, request } from "../shared/requests.js";
import { Card } from "./card.js";

const CARDS_AHEAD = 3;

export class Deck {
  #cards = [];
  #index = 0;
  #isLoading = false;
  #timer;
  /** The ids of cards that were decided here, which the server may not know yet. */
  leaving;
  isComplete = false;
  hasStalled = false;

  constructor(holder, moreUrl, leaving, onChange) {
    Object.assign(this, { holder, moreUrl, leaving: new Set(leaving), onChange });
    this.#add(holder);
  }

  get current() {
    return this.#cards[this.#index];
  }

  get hasPrevious() {
    return this.#index > 0;
  }

  step(steps) {
    this.#index = Math.max(0, Math.min(this.#index + steps, this.#cards.length));
    this.#cards.forEach((card) => (card.element.hidden = card !== this.current));
    this.onChange();
    this.#load();
  }

  take() {
    const [card] = this.#cards.splice(this.#index, 1);
    card.element.remove();
    this.leaving.add(card.id);
    this.step(0);
    return card;
  }

  /** Put a card back on screen. */
  putBack(card) {
    this.leaving.delete(card.id);
    this.#remove((other) => other.id === card.id);
    this.#cards.splice(this.#index, 0, card);
    this.holder.append(card.element);
    this.step(0);
  }

  drop(isUnwanted) {
    this.#remove(isUnwanted);
    this.step(0);
  }

  /** Ask the server again, even if it had no more. */
  lookAgain() {
    this.isComplete = false;
    this.step(0);
  }

  #remove(isUnwanted) {
    this.#index -= this.#cards.slice(0, this.#index).filter(isUnwanted).length;
    for (const card of this.#cards.filter(isUnwanted)) card.element.remove();
    this.#cards = this.#cards.filter((card) => !isUnwanted(card));
  }

  /** Take in the cards below a node, and say how many there were. */
  #add(node) {
    const elements = [...node.querySelectorAll(".suggestion")];
    for (const element of elements) {
      element.remove();
      if (this.leaving.has(element.dataset.id) || this.#cards.some(({ id }) => id === element.dataset.id)) continue;
      this.holder.append(element);
      this.#cards.push(new Card(element));
    }
    return elements.length;
  }

  async #load() {
    if (this.#isLoading || this.isComplete || this.#cards.length - this.#index > CARDS_AHEAD) return;
    clearTimeout(this.#timer);
    this.#isLoading = true;
    const skip = [...this.#cards.map(({ id }) => id), ...this.leaving].join(",");
    const { ok, data } = await request("POST", this.moreUrl, { skip });
    this.#isLoading = false;
    this.hasStalled = !ok;
    if (!ok) {
      this.#timer = setTimeout(() => this.#load(), RETRY);
      return this.onChange();
    }
    const page = document.createElement("template");
    page.innerHTML = data;
    this.isComplete = !this.#add(page.content);
    this.step(0);
  }
}
