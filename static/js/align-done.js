// The alignment queue when it is empty: the last rewrite can still be opened by its key.

import { byId } from "./shared/dom.js";
import { bindKeys } from "./shared/keys.js";

bindKeys({ previous: () => byId("previous")?.click() });
