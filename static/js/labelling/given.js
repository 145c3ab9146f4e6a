// What the server told this labelling page.

import { byId } from "../shared/dom.js";

export const given = JSON.parse(byId("given").textContent);

/** The track of a queue's item or of the transcript, as the outbox names it. */
export const trackOf = ({ track, programme, title }) => ({ id: track, programme, title });
