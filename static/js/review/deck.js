// The cards that the page holds. The next few are always here already, so a decision waits for nothing.

import { showProblem } from "../page.js";
import { Card } from "./card.js";
import { request } from "./server.js";

const CARDS_AHEAD = 3;

export class Deck {
  #cards = [];
  #index = 0;
  #isLoading = false;
  /** The ids of cards that were decided here, which the server may not know yet. */
  leaving = new Set();
  isComplete = false;

  constructor(holder, moreUrl, onChange) {
    Object.assign(this, { holder, moreUrl, onChange });
    this.#cards = [...holder.querySelectorAll(".suggestion")].map((element) => new Card(element));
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

  /** Put a card back on screen or, so as not to swap what is being read, just after that. */
  putBack(card, { now }) {
    this.leaving.delete(card.id);
    if (this.#cards.some(({ id }) => id === card.id)) return;
    this.#cards.splice(this.#index + (now || !this.current ? 0 : 1), 0, card);
    this.holder.append(card.element);
    this.step(0);
  }

  async #load() {
    if (this.#isLoading || this.isComplete || this.#cards.length - this.#index > CARDS_AHEAD) return;
    this.#isLoading = true;
    try {
      const skip = [...this.#cards.map(({ id }) => id), ...this.leaving].join(",");
      const response = await request("POST", this.moreUrl, new URLSearchParams({ skip }));
      const page = document.createElement("template");
      page.innerHTML = await response.text();
      const elements = [...page.content.querySelectorAll(".suggestion")];
      this.isComplete = !elements.length;
      for (const element of elements) {
        if (this.#cards.some(({ id }) => id === element.dataset.id)) continue;
        this.holder.append(element);
        this.#cards.push(new Card(element));
      }
    } catch (error) {
      return showProblem(error.message); // the next key press tries again
    } finally {
      this.#isLoading = false;
    }
    this.step(0);
  }
}
