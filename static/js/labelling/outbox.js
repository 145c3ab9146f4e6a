// Every change waits here, in the browser's storage, until the server has it. Changes go in order, and are sent again
// after a reload, a dropped connection or a new sign-in. The server saves a repeated one only once.
//
// An entry has `method`, `route` and `body`; `subject`, which is the same for all changes to one label; `item`, the id
// that it finishes; and `quote` and `said`, which show it to the person if it cannot be saved.

import { chooseVersion } from "./dialogs.js";
import { byId, given, kept, newId, words } from "./given.js";
import { RETRY, reasonOf, request } from "./server.js";

let trouble = "";
let typing = false;
let running = null;
let timer;
let listener = () => {};

export const pending = () => kept.names("outbox:").map((name) => ({ ...kept.get(name), name }));

/** `listen(entry, label)` hears what the server holds once it has had the last change to a subject. */
export function onSaved(listen) {
  listener = listen;
}

export function send(entry) {
  const last = Number(kept.names("outbox:").at(-1)?.split(":")[1] ?? 0);
  kept.set(`outbox:${Math.max(Date.now(), last + 1)}:${newId()}`, { method: "POST", ...entry });
  showState();
  return flush();
}

/** Say whether the page holds work that has not been submitted. */
export function setTyping(value) {
  typing = value;
  showState();
}

/** Resolves when all is sent, or sending has stalled. Where the browser has locks, one tab sends at a time. */
export function flush() {
  clearTimeout(timer);
  running ??= (navigator.locks?.request(`togaki:${given.scope}`, sendAll) ?? sendAll()).finally(() => {
    running = null;
    showState();
    if (!pending().length) return;
    // Without trouble, this is a change that came just as the sending ended.
    if (!trouble) return flush();
    timer = setTimeout(flush, RETRY);
  });
  return running;
}

async function sendAll() {
  trouble = pending().length ? trouble : "";
  for (let entry; (entry = pending()[0]);) {
    const query = entry.method === "DELETE" ? `?version=${entry.body.version}` : "";
    const answer = await request(entry.method, entry.route + query, entry.body);
    trouble = "";
    if (!kept.get(entry.name)) continue; // another tab has dealt with it
    if (answer.ok || (answer.status === 404 && entry.method === "DELETE"))
      finish([entry], answer.ok ? answer.data : null);
    else if ([400, 404, 409].includes(answer.status)) await resolve(entry, answer);
    else {
      trouble = { 401: "signedOut", 403: "refused" }[answer.status] ?? "offline";
      return;
    }
  }
}

function finish(entries, label) {
  for (const entry of entries) kept.remove(entry.name);
  const last = entries.at(-1);
  if (!pending().some((other) => other.subject === last.subject)) listener(last, label);
  document.body.dispatchEvent(new Event("saved"));
}

/** The server will not take an entry as it is, so the person sees what they wrote and decides. */
async function resolve(entry, answer) {
  const current = answer.data?.current ?? null;
  const related = () => pending().filter((other) => other.subject === entry.subject);
  const theirs = current && (current.sentences ?? [`${words[current.label]} ${current.key}`, current.text]);
  const mine = related().at(-1);
  const keepMine = await chooseVersion(mine.quote, mine.said, theirs, current ? "" : reasonOf(answer));
  const entries = related();
  if (!entries.length) return;
  if (!keepMine) return finish(entries, current);
  const { name, ...last } = entries.at(-1);
  for (const earlier of entries) kept.remove(earlier.name);
  if (current) last.body = { ...last.body, version: current.version, id: current.id };
  kept.set(name, last);
}

function showState() {
  const count = kept.names("outbox:").length;
  const state = count ? trouble || "saving" : typing ? "typing" : "saved";
  const badge = byId("save-state");
  if (badge.dataset.state === state && !trouble) return;
  badge.dataset.state = state;
  badge.textContent = words[state] + (count && trouble ? ` (${count})` : "");
  showSignIn(state === "signedOut");
}

export function showSignIn(needed) {
  byId("signed-out").hidden = !needed;
}

addEventListener("online", flush);
addEventListener("focus", flush);
addEventListener("beforeunload", (event) => trouble && pending().length && event.preventDefault());
kept.watch((name) => {
  if (!name.startsWith("outbox:")) return;
  showState();
  // If the tab that wrote it is closed, this one sends it.
  clearTimeout(timer);
  timer = setTimeout(flush, RETRY);
});
