// Comments, skips, and the history beside the work.

import { askNote } from "./dialogs.js";
import { send } from "./outbox.js";
import { byId, given, newId, words } from "./given.js";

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
  const response = await fetch(address, { redirect: "error" }).catch(() => null);
  const html = response?.ok && (await response.text().catch(() => ""));
  if (html && address === shown && load === loads) byId("history").innerHTML = html;
}

/** Says whether a comment was written. */
export async function comment(cue, quote) {
  const text = await askNote(`comment:${cue}`, words.comment, quote);
  if (!text) return false;
  send({ route: "comments/", body: { cue, text }, subject: newId(), quote, said: [text] }).then(
    () => shown && loadHistory(),
  );
  return true;
}

/** Says whether the item was skipped. */
export async function skip(id, quote, more = {}) {
  const reason = await askNote(`skip:${id}`, words.skip, quote);
  if (reason)
    send({ route: `skips/?task=${given.task}`, body: { id, reason, ...more }, subject: newId(), item: id, quote, said: [reason] });
  return Boolean(reason);
}
