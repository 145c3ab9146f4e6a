// Whether this person has signed the programme off. It goes through the outbox, behind the marks that it vouches for.

import { byId, words } from "../shared/dom.js";
import { go, onOutcome, pending, send } from "../shared/outbox.js";
import { given, trackOf } from "./given.js";

const subject = `sign-off:${given.track}`;
const next = byId("next-programme")?.querySelector("button");

export const isSigned = () => !next.hidden;

function show(signed) {
  for (const part of document.querySelectorAll("[data-signed]")) part.hidden = part.dataset.signed !== String(signed);
}

export function setSigned(signed) {
  const route = `programmes/${given.programme}/sign-off/?track=${given.track}`;
  const said = [signed ? words.signed : words.withdrawn];
  send({ route, body: { fully_marked: signed }, subject, track: trackOf(given), said });
  show(signed);
  byId("signed-off").hidden = true;
  (signed ? next : byId("lines")).focus({ preventScroll: !signed });
}

if (next) {
  // Whoever goes on marking instead must not leave by an Enter or a Space.
  next.addEventListener("keydown", ({ key }) => {
    if (!["Enter", " ", "Tab", "Shift"].includes(key)) byId("lines").focus({ preventScroll: true });
  });
  onOutcome((entry, _, saved) => {
    if (entry.subject !== subject) return;
    if (!saved) return go();
    show(entry.body.fully_marked);
    byId("signed-off").hidden = !entry.body.fully_marked;
  });
  for (const entry of pending()) if (entry.subject === subject) show(entry.body.fully_marked);
}
