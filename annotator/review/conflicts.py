"""Decisions and entries as they are shown to an editor whose change they stand in the way of."""

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from annotator.pages.stale import Stale
from annotator.review.models import Decision, Entry
from annotator.text.messages import Message


def _lines(entry: Entry) -> list[str]:
    return [entry.key, *entry.wording.splitlines()]


def _with_name(entry: Entry) -> list[str]:
    name = f"{pgettext('subject', 'Name')}: {entry.name}" if entry.name else ""
    return [*_lines(entry), name]


def _said_by(decision: Decision, entry: Entry | None) -> list[str]:
    """All that an editor chose."""
    lines = [decision.get_verdict_display(), decision.get_reason_display(), decision.note]
    return [line for line in lines + (_lines(entry) if entry else []) if line]


def _stored(decision: Decision) -> list[str]:
    return _said_by(decision, Entry.objects.filter(decision=decision).first())


class AlreadyDecided(Stale):
    """Someone was there first. If it was the same editor, saying the same, only the answer was lost."""

    def __init__(self, earlier: Decision, decision: Decision, entry: Entry | None) -> None:
        super().__init__(earlier, earlier.version, earlier.by, theirs=_stored(earlier), mine=_said_by(decision, entry))
        is_own = (earlier.suggestion_id, earlier.by_id) == (decision.suggestion_id, decision.by_id)
        self.is_repeat = is_own and self.theirs == self.mine
        if self.author:
            self.message = Message("%(name)s has already decided this item.", {"name": self.author})
        else:
            self.message = Message("This item has already been decided.")
        self.args = (str(self.message),)


def stale_undo(decision: Decision) -> Stale:
    return Stale(decision, decision.version, decision.by, theirs=_stored(decision), mine=[_("Undo")])


def stale_entry(entry: Entry, mine: Entry) -> Stale:
    return Stale(entry, entry.version, entry.approver, theirs=_with_name(entry), mine=_with_name(mine))
