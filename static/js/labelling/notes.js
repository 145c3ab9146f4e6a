// Comments, skips, and the history beside the work.

import { byId, newId, words } from "../shared/dom.js";
import { allSent, send } from "../shared/outbox.js";
import { request } from "../shared/requests.js";
import { askNote } from "./dialogs.js";
import { given } from "./given.js";

// Passing over a line does not fetch its history.
const DELAY = 400;

let timer;
let shown = "";
let loads = 0;

/** Show the history of what lies from one cue to another. */
export function showHistory(first, last = first) {
  const address = first ? `${given.history}?first=${first}&last=${last}` : "";
  if (address !== shown) byId("history").replaceChildren();
  shown = address;
  clearTimeout(timer);
  if (address) timer = setTimeout(loadHistory, DELAY);
}

async function loadHistory() {
  const [address, load] = [shown, ++loads];
  const { data: html } = await request("GET", address);
  if (html && address === shown && load === loads) byId("history").innerHTML = html;
}

/** Says whether a comment was written. */
export async function comment(cue, quote, track) {
  const text = await askNote(`comment:${cue}`, words.comment, quote);
  if (!text) return false;
  send({ route: "comments/", body: { cue, text }, subject: newId(), track, quote, said: [text] });
  allSent().then(() => shown && loadHistory());
  return true;
}

/** Says whether the item was skipped. */
export async function skip(id, quote, track, more = {}) {
  const reason = await askNote(`skip:${id}`, words.skip, quote);
  const [route, body] = [`skips/?task=${given.task}`, { id, reason, ...more }];
  if (reason) send({ route, body, subject: newId(), item: id, track, quote, said: [reason] });
  return Boolean(reason);
}
