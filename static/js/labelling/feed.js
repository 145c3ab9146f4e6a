// The item on screen, and the one after it, which is leased and fetched ahead so that nobody waits for it.

import { byId } from "../shared/dom.js";
import { itemShown } from "../shared/keys.js";
import { allSent, checkGone, onGone, pending } from "../shared/outbox.js";
import { RETRY, reasonOf, request } from "../shared/requests.js";
import { given, trackOf } from "./given.js";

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
export async function hold(id, track, more = {}) {
  const answer = await request("POST", `leases/?task=${given.task}`, { id, ...more });
  if (answer.status === 404) checkGone(track);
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
  // The ids that have been in hand since the last request for an item went out.
  #met = new Set();
  #timer;

  /** `prepare(item)` may start to load what else it needs; `show(item)` draws it. */
  constructor({ ask = {}, prepare, show }) {
    Object.assign(this, { ask, prepare, show });
    whileActive(() => this.#renew());
    onGone((track) => this.#drop(track));
  }

  /** Begin with these items, if any, and go on with the queue. */
  async start(items = []) {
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

  /** Go back to an item, and take it again once it has been given up. The one on screen comes after it. */
  revisit(item) {
    clearTimeout(this.#timer);
    if (this.current) this.#upcoming.unshift(this.current);
    this.#put(item);
    allSent().then(async () => {
      const warning = item === this.current && (await hold(item.id, trackOf(item)));
      if (warning && item === this.current) warn(warning);
    });
  }

  #drop(track) {
    this.#upcoming = this.#upcoming.filter((item) => item.track !== track);
    if (this.current?.track === track) this.advance();
  }

  #put(item) {
    this.current = item;
    this.#met.add(item.id);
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
    return (this.#fetching ??= this.#fetchAnother().finally(() => (this.#fetching = null)));
  }

  async #fetchAnother() {
    const inHand = [this.current, ...this.#upcoming].map((item) => item?.id);
    this.#met = new Set([...inHand, ...pending().map((entry) => entry.item)].filter(Boolean));
    const answer = await request("POST", `next/?task=${given.task}`, { ...this.ask, besides: [...this.#met] });
    if (answer.status !== 200) return answer;
    // An undo frees its item for a moment, in which the server may hand it out again.
    if (this.#met.has(answer.data.id)) return this.#fetchAnother();
    this.prepare(answer.data);
    this.#upcoming.push(answer.data);
    return answer;
  }

  async #renew() {
    const [current, ...ahead] = [this.current, ...this.#upcoming];
    const warning = current && (await hold(current.id, trackOf(current)));
    if (warning && current === this.current) warn(warning);
    for (const item of ahead) {
      if (await hold(item.id, trackOf(item))) this.#upcoming = this.#upcoming.filter((other) => other !== item);
    }
  }

  #display(name) {
    for (const part of ["work", "waiting", "finished"]) byId(part).hidden = part !== name;
    itemShown(name === "work");
  }
}
