"""What a mark must be, and what marks and sign-offs do to the queues."""

import unicodedata
from collections.abc import Sequence

from annotator.accounts.models import User
from annotator.corpus.models import Track
from annotator.labelling.leases import end_turn, item_of, withdraw_turn
from annotator.labelling.models import Item, Label, Mark, Origin, Turn
from annotator.labelling.queues import segment_of_item
from annotator.labelling.settling import marks_in, rival_marks
from annotator.labelling.sign_offs import update_sign_off
from annotator.text.messages import InputError

PLACE = ("first_cue", "start_offset", "last_cue", "end_offset")


def checked_key(text: str, key: str, label: str) -> str:
    """The key term as the passage spells it. One typed at another width is found too."""
    if label not in Label.values:
        raise InputError("The label must be one of: %(known)s.", known=", ".join(Label.values))
    spellings = (key.strip(), unicodedata.normalize("NFKC", key).strip())
    found = next((spelling for spelling in spellings if spelling in text and "\n" not in spelling), None)
    if found is None:
        raise InputError("The key term “%(key)s” is not in the passage.", key=key)
    if not found and label == Label.POSITIVE:
        raise InputError("A positive mark needs a key term.")
    return found


def candidates_under(mark: Mark) -> list[Item]:
    items = Item.objects.filter(
        track=mark.track_id,
        queue__category=mark.category_id,
        cue__position__lte=mark.last_cue.position,
        last_cue__position__gte=mark.first_cue.position,
    )
    return [item for item in items.select_related("cue", "last_cue") if segment_of_item(item).overlaps(mark)]


def serve_again(items: Sequence[Item], mark: Mark, user: User) -> None:
    """Give back the candidates that a mark has left, unless another of the user's marks covers them."""
    marks = marks_in(mark.track_id, mark.category_id) if items else []
    own = [other for other in marks if other.author_id == user.pk and other.origin == Origin.ANNOTATED]
    for item in items:
        if not any(map(segment_of_item(item).overlaps, own)):
            withdraw_turn(item, user)


def rivals_of(mark: Mark) -> list[Mark]:
    """Every mark on the same subject, this one included."""
    groups = rival_marks(marks_in(mark.track_id, mark.category_id))
    return next((group for group in groups if mark in group), [])


def reopen(track: Track) -> None:
    """Take back the turns of those who signed a track off, once their `SignOff`s are gone. Needs the track's lock."""
    signers = track.sign_offs.exclude(reader=None).values("reader")
    for turn in Turn.objects.filter(item__track=track, item__cue=None, state=Turn.State.DONE).exclude(user__in=signers):
        withdraw_turn(turn.item, turn.user)
    update_sign_off(track)


def close_again(track: Track) -> None:
    """The reverse of `reopen`, once the `SignOff`s are back. Needs the track's lock."""
    for reader in User.objects.filter(pk__in=track.sign_offs.values("reader")):
        if item := item_of(track):
            end_turn(item, reader)
    update_sign_off(track)
