// Sends changes to marks. A mark's id is made here and its version foreseen, so that work goes on without the server.

import { newId, same, words } from "../shared/dom.js";
import { send } from "../shared/outbox.js";

const SENT = ["first_cue", "start_offset", "last_cue", "end_offset", "category", "key", "label"];

const sentPart = (mark) => Object.fromEntries(SENT.map((name) => [name, mark[name]]));
export const sameMark = (one, other) => same(sentPart(one), sentPart(other));

export const nameOfMark = (mark) => [words[mark.label], mark.key].filter(Boolean).join(" · ");

/** Save `fields` as a new mark, or in place of `earlier`. `more` goes into the outbox's entry. Gives the mark to be. */
export function saveMark(fields, earlier, more) {
  if (earlier && sameMark(fields, earlier)) return earlier;
  const version = earlier?.version ?? null;
  const mark = { ...fields, id: earlier?.id ?? fields.id ?? newId(), version: (version ?? 0) + 1, own: true };
  const body = { ...sentPart(mark), id: mark.id, version };
  send({ route: "marks/", body, subject: mark.id, mark, said: [nameOfMark(mark), mark.text], ...more });
  return mark;
}

export function removeMark(mark, more) {
  const body = { version: mark.version };
  const entry = { method: "DELETE", route: `marks/${mark.id}/`, body, subject: mark.id, mark };
  send({ ...entry, quote: mark.text, said: [words.removed], ...more });
}
