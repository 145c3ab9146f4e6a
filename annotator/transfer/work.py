"""People's work on a track's text: where each piece stands, where it would stand in another text, and moving it.

Work is never deleted here. What has no place moves to a hidden copy of the text that it was made on.
"""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from django.db.models import F

from annotator.corpus.models import Track
from annotator.labelling.models import Activity, Description, Item, Mark, Origin
from annotator.labelling.queues import queue_again
from annotator.labelling.settling import weigh_descriptions, weigh_marks
from annotator.projects.models import Task
from annotator.review import overlaps
from annotator.review.entries import save_entry
from annotator.review.kinds import entry_kind
from annotator.review.models import Decision, Entry
from annotator.transfer.alignment import Alignment, follow_links, follow_range
from annotator.transfer.anchors import Span, Transcript, as_spelt, words_only
from annotator.transfer.models import Import, UnplacedWork

Work = Mark | Description | Decision | Entry | Activity
KINDS: dict[type[Work], str] = {Mark: "mark", Description: "description", Decision: "decision", Activity: "comment"}
LABELS: dict[str, type[Mark | Description]] = {"mark": Mark, "description": Description}
# A key term that keeps less of its letters than this is another name.
ALIKE_KEYS = 0.5


class Place(NamedTuple):
    """All of a piece of work that depends on the text."""

    span: Span
    text: str = ""
    key: str = ""
    wording: str = ""
    links: Any = None

    @classmethod
    def from_json(cls, values: list[Any]) -> "Place":
        return cls(Span(*map(tuple, values[0])), *values[1:])


class Move(NamedTuple):
    """`before` is in `source`. `after` is in the text that the work moves to, or None if it has no place there."""

    row: Work
    source: Transcript
    before: Place
    after: Place | None


def name_of(row: Work) -> str:
    return f"{row._meta.model_name} {row.pk}"


def is_listed(row: Work) -> bool:
    """Whether it counts as a piece of work. An entry goes with its decision, and history is no work."""
    return row.action == Activity.Action.COMMENTED if isinstance(row, Activity) else not isinstance(row, Entry)


def is_imported(row: Work) -> bool:
    return isinstance(row, Mark | Description) and row.origin == Origin.IMPORTED


def verdict_of(label: Mark | Description) -> Any:
    return label.label if isinstance(label, Mark) else label.sentences


def work_in(transcript: Transcript) -> list[Work]:
    rows: list[Any] = [
        row for model in (Entry, *KINDS) for row in model._default_manager.filter(track=transcript.track_id)
    ]
    return readable(rows, transcript)


def readable(rows: Iterable[Work], transcript: Transcript) -> list[Work]:
    """Those that stand on cues of this text. A preview takes no lock, so there may be newer ones."""
    return [row for row in rows if all(cue_id in transcript.index_of for cue_id in _cues_of(row))]


def with_entry(row: Work) -> list[Work]:
    return [row, *Entry.objects.filter(decision=row)] if isinstance(row, Decision) else [row]


def _cues_of(row: Work) -> tuple[int | None, int | None]:
    return (row.cue_id, row.cue_id) if isinstance(row, Description | Activity) else (row.first_cue_id, row.last_cue_id)


def place_of(row: Work, transcript: Transcript) -> Place:
    first, last = (transcript.index_of[cue_id] for cue_id in _cues_of(row))
    if isinstance(row, Description | Activity):
        return Place(transcript.whole_cues(first, last), transcript.cues[first].text, links=getattr(row, "links", None))
    span = Span((first, row.start_offset), (last, row.end_offset))
    return Place(span, row.text, row.key, getattr(row, "wording", ""))


def staying(rows: Iterable[Work], source: Transcript) -> list[Move]:
    """Moves to a text that is the same as `source`."""
    return [Move(row, source, place, place) for row in rows for place in [place_of(row, source)]]


def follow(rows: Iterable[Work], alignment: Alignment) -> list[Move]:
    """Where each row would stand in the new text."""
    places = ((row, place_of(row, alignment.old)) for row in rows)
    return in_step([Move(row, alignment.old, place, _follow(row, place, alignment)) for row, place in places])


def in_step(moves: list[Move]) -> list[Move]:
    """A decision and its entry stay together. An editor may have moved the entry, so that decides for both."""
    entries = {move.row.decision_id: move.after for move in moves if isinstance(move.row, Entry)}
    for at, move in enumerate(moves):
        if isinstance(move.row, Decision) and move.row.pk in entries:
            entry = entries[move.row.pk]
            moves[at] = move._replace(after=entry and (move.after or entry._replace(wording="")))
    return moves


def is_on_a_caption(row: Work) -> bool:
    return isinstance(row, Description | Activity) or entry_kind(Task.of(row.category_id)).is_one_caption


def _follow(row: Work, place: Place, alignment: Alignment) -> Place | None:
    new, cue = alignment.new, place.span.start[0]
    if isinstance(row, Activity):
        unplaced = is_listed(row) and place.text and cue not in alignment.pairs and not alignment.cleaned
        found = alignment.follow(place.span) if unplaced else None
        at = found.start[0] if found else alignment.cue_near(cue)
        return None if unplaced and not found else place_at(place, new, new.whole_cues(at, at))
    if is_on_a_caption(row):
        paired = alignment.pairs.get(cue)
        if paired is None:
            return None
        whole = new.whole_cues(paired, paired)
        return place._replace(span=whole) if cue in alignment.kept else place_at(place, new, whole)
    if (span := alignment.follow(place.span)) is None:
        return None
    if new.text(span) == alignment.old.text(place.span) and not alignment.cleaned:
        return place._replace(span=span)
    moved = place_at(place, new, span)
    key = _key_in(moved.text, place, alignment.cleaned)
    if key and isinstance(row, Mark):
        key = (as_spelt(key, moved.text) or key)[:200]
    return None if key is None else moved._replace(key=key)


def place_at(place: Place, transcript: Transcript, span: Span) -> Place:
    """Wording that is the passage's own follows it, and wording that an editor wrote stays."""
    text = transcript.quote(span)
    links = place.links and follow_links(place.text, text, place.links)
    return Place(span, text, place.key, text if place.wording == place.text != "" else place.wording, links)


def _key_in(text: str, place: Place, cleaned: bool) -> str | None:
    """The key term as the new text has it, or None if that has another name. One that an editor typed stays."""
    if place.key not in place.text:
        return place.key
    if (spelt := as_spelt(place.key, text)) is not None:
        return spelt[:200]
    at = place.text.index(place.key)
    key = text[slice(*follow_range(place.text, text, at, at + len(place.key)))].replace("\n", "").strip()[:200]
    if cleaned:
        return key or place.key
    return key if SequenceMatcher(None, words_only(place.key), words_only(key)).ratio() >= ALIKE_KEYS else None


def doubles(move: Move, other: Move) -> bool:
    """Whether both say the same thing in the new text, as when someone has done unplaced work again."""
    (row, place), (rival, there) = (move.row, move.after), (other.row, other.after)
    if not place or not there or type(row) is not type(rival) or isinstance(row, Activity):
        return False
    if any(getattr(row, name, None) != getattr(rival, name, None) for name in ("author_id", "origin", "category_id")):
        return False
    return place.key == there.key and place.span.start < there.span.end and there.span.start < place.span.end


def without_doubles(arriving: list[Move], present: Sequence[Move]) -> list[Move]:
    """Of work that comes from another text, what the track already has is given no place."""
    doubled = {name_of(move.row) for move in arriving if any(doubles(move, other) for other in present)}
    entries = [move.row for move in arriving if isinstance(move.row, Entry)]
    for entry in entries:
        if doubled & (both := {name_of(entry), f"decision {entry.decision_id}"}):
            doubled |= both
    return [move._replace(after=None) if name_of(move.row) in doubled else move for move in arriving]


def carry(moves: Sequence[Move], target: Transcript, *, shown: bool = True) -> None:
    """Put each piece of work at its `after` in a stored text, which is a hidden one unless `shown`.

    Needs the tracks' locks. Call `weigh` for each track that work has left or reached.
    """
    changes = [(move.row, _changes(move.row, move.after, target)) for move in moves if move.after]
    for row, fields in changes:
        for name, value in fields.items():
            setattr(row, name, value)
        if isinstance(row, Mark | Description) and fields.keys() - {"start", "end"}:
            fields["version"] = F("version") + 1  # so that an edit from a page that is still open is noticed
        if fields and isinstance(row, Entry):
            save_entry(row)
        elif fields:
            type(row)._default_manager.filter(pk=row.pk).update(**fields)
    if shown:
        arrived = [move.row for move in moves if move.after and move.source.track_id != target.track_id]
        _take_up(arrived)


def _changes(row: Work, place: Place, target: Transcript) -> dict[str, Any]:
    if isinstance(row, Description | Activity):
        fields = {"track_id": target.track_id, "cue_id": target.ids[place.span.start[0]], "links": place.links}
    else:
        fields = target.segment_fields(place.span) | {"text": place.text, "key": place.key, "wording": place.wording}
    return {name: value for name, value in fields.items() if getattr(row, name, value) != value}


def strike_off(rows: Sequence[Work]) -> None:
    """Take work off the unplaced list."""
    for model, kind in KINDS.items():
        if pks := [row.pk for row in rows if isinstance(row, model)]:
            UnplacedWork.objects.filter(**{f"{kind}__in": pks}).delete()


def _take_up(rows: Sequence[Work]) -> None:
    """What arriving work answers leaves the queues."""
    strike_off(rows)
    if described := [row.cue_id for row in rows if isinstance(row, Description)]:
        Item.objects.filter(cue__in=described).update(wanted=0, vacancies=0)
    for row in rows:
        if isinstance(row, Decision | Entry):
            overlaps.close([row], row.category_id)


def weigh(track: Track) -> None:
    """Settle a track's labels afresh, and queue what has lost its label."""
    for category_id in set(Mark.objects.filter(track=track).values_list("category", flat=True)):
        weigh_marks(track.pk, category_id)
    weigh_descriptions(list(track.descriptions.all()))
    track.items.filter(wanted=0, last_cue=None, cue__isnull=False, cue__descriptions=None).delete()
    queue_again(track.project_id, [track.pk])


def list_unplaced(moves: Sequence[Move], track: Track, record: Import) -> None:
    entries = {move.row.decision_id: move.before for move in moves if isinstance(move.row, Entry)}
    lines = []
    for row, source, place, _ in (move for move in moves if is_listed(move.row)):
        line = UnplacedWork(import_record=record, track=track, kind=KINDS[type(row)], **{KINDS[type(row)]: row})
        if isinstance(row, Decision):
            place = entries.get(row.pk, place)
            line.verdict, line.detail = row.verdict, "\n".join(filter(None, [place.key, place.wording]))
        elif isinstance(row, Mark):
            line.verdict, line.detail = row.label, row.key
        else:
            line.detail = "\n".join(row.sentences) if isinstance(row, Description) else getattr(row, "note", "")
        line.author_id = getattr(row, "author_id" if isinstance(row, Mark | Description) else "by_id")
        line.start, line.text = source.times(place.span)[0], place.text
        lines.append(line)
    UnplacedWork.objects.bulk_create(lines, ignore_conflicts=True)
