// Sends changes to marks. A mark's id is made here and its version foreseen, so that work goes on without the server.

import { send } from "./outbox.js";
import { newId, same, words } from "./given.js";

const SENT = ["first_cue", "start_offset", "last_cue", "end_offset", "category", "key", "label"];

const sentPart = (mark) => Object.fromEntries(SENT.map((name) => [name, mark[name]]));
export const sameMark = (one, other) => same(sentPart(one), sentPart(other));

/** Save `fields` as a new mark, or in place of `earlier`. Returns the mark as it will be. */
export function saveMark(fields, earlier, item) {
  if (earlier && sameMark(fields, earlier)) return earlier;
  const version = earlier?.version ?? null;
  const mark = { ...fields, id: earlier?.id ?? fields.id ?? newId(), version: (version ?? 0) + 1, own: true };
  const said = [`${words[mark.label]} ${mark.key}`, mark.text];
  const body = { ...sentPart(mark), id: mark.id, version };
  send({ route: "marks/", body, subject: mark.id, item, mark, quote: "", said });
  return mark;
}

export function removeMark(mark) {
  const body = { version: mark.version };
  const entry = { method: "DELETE", route: `marks/${mark.id}/`, body, subject: mark.id, mark };
  return send({ ...entry, quote: mark.text, said: [words.removed] });
}
