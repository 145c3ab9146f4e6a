// Every change waits here, in the browser's storage, until the server has it. Changes go in order, from any page of the
// project, and are sent again after a reload, a dropped connection or a new sign-in. The server saves a repeat once.
//
// An entry has:
//   method, route, body   the request
//   subject               the same for all changes to one thing
//   track                 the `id` of the track that it is in, and its `programme` and `title`
//   quote, said           the text that it is about and its own lines, to show if it cannot be saved
//   takesBack             true if it only undoes the entry before it
//   draft                 the `name` and `value` that put its text back in the fields of a `page`, to be corrected

import { showVersions } from "./dialogs.js";
import { byId, fill, newId, words } from "./dom.js";
import { kept, prefix } from "./drafts.js";
import { RETRY, reasonOf, request } from "./requests.js";
import { say, showState } from "./status.js";

// A change that has waited this long is in trouble, even if its request still hangs.
const OVERDUE = 3000;
const REFUSALS = [400, 403, 404, 409, 413];
// A change that the server fails on this often is put to the person, or it would hold up all the others for ever.
const MOST_FAULTS = 3;

const tabs = new BroadcastChannel(prefix);
const listeners = { outcome: [], gone: [] };
let whenEmpty = [];
let trouble = "";
let faults = 0;
let running = null;
let asking = "";
let leaving = false;
let retryTimer;
let overdueTimer;

const names = () => kept.names("outbox:");
const timeOf = (name) => Number(name.split(":")[1]);
// Another tab may finish an entry between the two reads.
export const pending = () => names().map((name) => ({ ...kept.get(name), name })).filter((entry) => entry.route);
const relatedTo = (entry) => pending().filter((other) => other.subject === entry.subject);
const store = ({ name, ...entry }) => kept.set(name, entry);

/**
 * Hear, in every tab, how the last change to a subject ended: `listen(entry, stored, saved)`. `stored` is what the
 * server now holds, if it said, and `saved` is false if the change was given up.
 */
export const onOutcome = (listen) => listeners.outcome.push(listen);

/** Hear that a track has been deleted, once the person has been told: `listen(id)`. */
export const onGone = (listen) => listeners.gone.push(listen);

function hear([kind, ...news]) {
  for (const listen of listeners[kind]) listen(...news);
  document.body.dispatchEvent(new Event("saved"));
}

function tell(...news) {
  tabs.postMessage(news);
  hear(news);
}

export function send(entry) {
  const time = Math.max(Date.now(), timeOf(names().at(-1) ?? ":0") + 1);
  store({ method: "POST", ...entry, name: `outbox:${time}:${newId()}` });
  update();
  flush();
}

/** Resolves when the outbox is empty, however long that takes. */
export const allSent = () => new Promise((resolve) => (names().length ? whenEmpty.push(resolve) : resolve()));

/** Open another page, or without an address this one afresh. It goes on sending, so there is nothing to warn of. */
export function go(address) {
  leaving = true;
  if (address) location.assign(address);
  else location.reload();
}

/** Resolves when all is sent, or sending has stalled. Where the browser has locks, one tab sends at a time. */
export function flush() {
  clearTimeout(retryTimer);
  running ??= (navigator.locks?.request(prefix, sendAll) ?? sendAll()).finally(() => {
    running = null;
    update();
    const [first] = pending();
    if (!first || first.refusal) return;
    // Without trouble, this is a change that came just as the sending ended.
    if (!trouble) return flush();
    retryTimer = setTimeout(flush, RETRY);
  });
  return running;
}

async function sendAll() {
  for (let entry; (entry = pending()[0]) && !entry.refusal;) {
    const answer = await request(entry.method, entry.route, entry.body);
    faults = answer.status === 500 ? faults + 1 : 0;
    const isRefused = REFUSALS.includes(answer.status) || faults >= MOST_FAULTS;
    const gone = isRefused && answer.status !== 409 && (await isGone(entry.track));
    trouble = answer.ok || isRefused ? "" : answer.status === 401 ? "signedOut" : "offline";
    if (!kept.get(entry.name)) continue; // another tab has dealt with it
    if (trouble) return;
    const [next, conflict] = [relatedTo(entry)[1], answer.status === 409 ? answer.data : {}];
    if (answer.ok) finish([entry], answer.data, true);
    else if (conflict.is_repeat) finish([entry], conflict.current, true);
    else if (answer.status === 404 && entry.method === "DELETE" && !gone) finish([entry], null, true);
    else if (next?.takesBack && !gone) finish([entry, next], conflict.current, false);
    else store({ ...entry, refusal: { ...conflict, reason: reasonOf(answer), gone } });
    update();
  }
}

function finish(entries, stored, saved) {
  for (const entry of entries) kept.remove(entry.name);
  if (!relatedTo(entries[0]).length) tell("outcome", entries.at(-1), stored ?? null, saved);
}

/** The server will not take an entry as it is, so the person sees what they wrote and decides. Any tab may answer. */
async function resolve(entry) {
  const { current, version, author, lines: theirs, reason, gone } = entry.refusal;
  if (gone) return tellGone(entry.track);
  const { quote, said, draft } = relatedTo(entry).at(-1);
  const parts = ["mine", ...(current ? ["stale"] : ["reason", "refused", draft && "correct"])];
  const title = current ? words.stale : words.rejected;
  const choice = await showVersions({ title, parts, quote, mine: said, theirs, author, reason });
  // Escape must not choose for them.
  if (!choice || !kept.get(entry.name)?.refusal) return;
  const entries = relatedTo(entry);
  if (choice === "mine") {
    const { refusal, ...last } = entries.at(-1);
    for (const earlier of entries.slice(0, -1)) kept.remove(earlier.name);
    // What stands in the way of a new mark has an id of its own.
    const replacing = current && { version, ...(last.body?.id && { id: current.id }) };
    return store({ ...last, body: current ? { ...last.body, ...replacing } : last.body });
  }
  finish(entries, current, false);
  say(current ? words.keptTheirs : words.notSaved);
  if (choice !== "correct") return;
  kept.set(draft.name, draft.value);
  go(draft.page);
}

async function isGone(track) {
  if (!track) return false;
  const { ok, status, data } = await request("GET", `programmes/${track.programme}/tracks/`);
  if (ok) return !data.results.some(({ id }) => id === track.id);
  // Whoever has been taken out of the project gets 404 for everything.
  return status === 404 && (await request("GET", "")).ok;
}

async function tellGone({ id, title }) {
  const inIt = () => pending().filter(({ track }) => track?.id === id);
  const mine = inIt().flatMap(({ said }) => said);
  const parts = ["gone", ...(mine.length ? ["mine", "reason"] : [])];
  await showVersions({ title: fill(words.gone, { title }), parts, mine, reason: words.goneUnsaved });
  for (const { name } of inIt()) kept.remove(name);
  say("");
  tell("gone", id);
}

/** For a 404 to a request of the page's own: if the track has been deleted, say so. Gives whether it has. */
export async function checkGone(track) {
  if (!(await isGone(track))) return false;
  alone("gone", () => tellGone(track));
  return true;
}

async function alone(name, question) {
  if (asking || leaving) return;
  asking = name;
  await question();
  asking = "";
  flush();
}

function troubleNow() {
  const [first] = names();
  if (!first) return "";
  if (kept.get(first)?.refusal) return "refused";
  return trouble || (Date.now() - timeOf(first) >= OVERDUE ? "offline" : "");
}

function update() {
  const [unsent, now] = [names(), troubleNow()];
  showState({ unsent: unsent.length, trouble: now });
  clearTimeout(overdueTimer);
  if (unsent.length && !now) overdueTimer = setTimeout(update, OVERDUE / 3);
  if (now === "refused") alone(unsent[0], () => resolve(pending()[0]));
  if (unsent.length) return;
  trouble = "";
  for (const wake of whenEmpty) wake();
  whenEmpty = [];
}

tabs.onmessage = ({ data }) => hear(data);
addEventListener("online", flush);
addEventListener("focus", flush);
addEventListener("beforeunload", (event) => !leaving && troubleNow() && event.preventDefault());
kept.watch((name) => {
  if (!name.startsWith("outbox:")) return;
  if (name === asking && !kept.get(name)?.refusal) byId("versions").close();
  update();
  // If the tab that wrote it is closed, this one sends it.
  clearTimeout(retryTimer);
  retryTimer = setTimeout(flush, RETRY);
});
update();
flush();
