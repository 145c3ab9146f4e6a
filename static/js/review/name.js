// The name on a card: the proposed one, until the editor chooses another.

import { chooseName, readLabel, showLabel } from "../names/chooser.js";

export class CardName {
  /** What the chooser gave, or null. */
  choice = null;

  constructor(element, keyField) {
    Object.assign(this, { element, keyField, proposed: readLabel(element) });
  }

  /** The fields that an edit sends for it. */
  get fields() {
    const { label, ...fields } = this.choice ?? {};
    return fields;
  }

  /** Promises whether a name was chosen. */
  async choose() {
    const address = new URL(this.element.dataset.options, location);
    address.searchParams.set("key", this.keyField.value);
    const choice = await chooseName(address);
    this.choice = choice ?? this.choice;
    return Boolean(choice);
  }

  /** `earlier` is what was chosen for the same key term and proposal in this track, which the server will keep to. */
  draw(earlier) {
    const isKnown = Boolean(this.choice) || this.keyField.value === this.keyField.defaultValue;
    const choice = this.choice ?? earlier;
    const shown = { known: isKnown, unknown: !isKnown, proposed: !choice };
    for (const part of this.element.querySelectorAll("[data-name-state]")) part.hidden = !shown[part.dataset.nameState];
    showLabel(this.element, choice?.label ?? this.proposed);
  }
}
