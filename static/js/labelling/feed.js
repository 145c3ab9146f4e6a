// The item on screen, and the one after it, which is leased and fetched ahead so that nobody waits for it.

import { flush, pending, showSignIn } from "./outbox.js";
import { byId, given } from "./given.js";
import { RETRY, reasonOf, request } from "./server.js";

const LOOK_AGAIN = 15_000;
const RENEW_AFTER = 60_000;

/** Renew a lease while the person is at work, and not while a forgotten tab lies open. */
export function whileActive(renew) {
  let last = Date.now();
  const check = () => {
    if (Date.now() - last < RENEW_AFTER) return;
    last = Date.now();
    renew();
  };
  for (const type of ["keydown", "pointerdown", "focus"]) addEventListener(type, check);
}

/** Take or renew a lease. Gives the warning to show if the item is in other hands. */
export async function hold(id, more = {}) {
  const answer = await request("POST", `leases/?task=${given.task}`, { id, ...more });
  return answer.status === 409 ? answer.data.detail : "";
}

export function warn(text) {
  byId("warning").textContent = text;
  byId("warning").hidden = !text;
}

export class Feed {
  current = null;
  #upcoming = [];
  #fetching = null;
  #timer;

  /** `prepare(item)` may start to load what else it needs; `show(item)` draws it. */
  constructor({ ask = {}, prepare, show }) {
    Object.assign(this, { ask, prepare, show });
    whileActive(() => this.#renew());
  }

  /** Begin with these items, if any, and go on with the queue. */
  async start(items = []) {
    flush();
    for (const item of items) this.prepare(item);
    this.#upcoming = items;
    await this.advance();
    if (items.length) this.#renew();
  }

  async advance() {
    this.current = null;
    clearTimeout(this.#timer);
    if (!this.#upcoming.length) {
      this.#display("waiting");
      await this.#fetching;
      const answer = this.#upcoming.length ? null : await this.#fetch();
      if (this.current) return;
      if (!this.#upcoming.length) return this.#stall(answer);
    }
    this.#put(this.#upcoming.shift());
    if (!this.#upcoming.length) this.#fetch();
  }

  /** Go back to an item. The one on screen comes after it. */
  revisit(item) {
    clearTimeout(this.#timer);
    if (this.current) this.#upcoming.unshift(this.current);
    this.#put(item);
  }

  #put(item) {
    this.current = item;
    warn("");
    this.#display("work");
    this.show(item);
  }

  #stall(answer) {
    this.#display(answer.status === 204 ? "finished" : "waiting");
    if (answer.status !== 204) warn(answer.status === 401 ? "" : reasonOf(answer) || byId("toast").dataset.offline);
    this.#timer = setTimeout(() => this.#lookAgain(), answer.status === 204 ? LOOK_AGAIN : RETRY);
  }

  async #lookAgain() {
    const answer = await this.#fetch();
    if (this.current) return;
    if (this.#upcoming.length) this.advance();
    else this.#stall(answer);
  }

  #fetch() {
    const inHand = () => [this.current, ...this.#upcoming].filter(Boolean).map((item) => item.id);
    const besides = [
      ...new Set([
        ...inHand(),
        ...pending()
          .map((entry) => entry.item)
          .filter(Boolean),
      ]),
    ];
    this.#fetching ??= request("POST", `next/?task=${given.task}`, { ...this.ask, besides }).then((answer) => {
      this.#fetching = null;
      if (answer.status) showSignIn(answer.status === 401);
      if (answer.status === 200 && !inHand().includes(answer.data.id)) {
        this.prepare(answer.data);
        this.#upcoming.push(answer.data);
      }
      return answer;
    });
    return this.#fetching;
  }

  async #renew() {
    const [current, ...ahead] = [this.current, ...this.#upcoming];
    const warning = current && (await hold(current.id));
    if (warning && current === this.current) warn(warning);
    for (const item of ahead) {
      if (await hold(item.id)) this.#upcoming = this.#upcoming.filter((other) => other !== item);
    }
  }

  #display(name) {
    for (const part of ["work", "waiting", "finished"]) byId(part).hidden = part !== name;
  }
}
