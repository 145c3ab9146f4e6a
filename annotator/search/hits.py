"""A match with all that a person or a program is told about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import F, Value

from annotator.corpus.models import Category, Cue, Programme, Sentence, Track
from annotator.gazetteer.subjects import Subject
from annotator.projects.models import Project
from annotator.review.models import Entry
from annotator.review.timeline import opening_url
from annotator.runs.models import Suggestion
from annotator.search.matching import Match
from annotator.search.models import WHOLE_CUE, DocumentKind
from annotator.search.words import Phrase, highlights

_PLACE = ("start", "end", "start_offset")
_SPOKEN = ("speaker", "narration", "readings")


@dataclass(frozen=True)
class Hit:
    """`start` and `end` are as the track's file has them."""

    kind: str
    id: int  # of the entry or the suggestion, or of the first cue
    track: Track
    cue_id: int
    start_offset: int
    start: float | None
    end: float | None
    category: Category | None
    text: str
    relevance: float
    phrases: Sequence[Phrase]
    key: str = ""
    # An entry's name, or the one that a suggestion proposes, and its prefecture or country.
    name: str | None = None
    name_id: int | None = None
    area: str | None = None
    # These three are a cue's.
    speaker: str = ""
    narration: bool = False
    readings: Sequence[Sequence[str]] = ()

    @property
    def programme(self) -> Programme:
        return self.track.programme

    @property
    def track_id(self) -> int:
        return self.track.pk

    @property
    def title(self) -> str:
        return self.programme.title

    @property
    def speaker_name(self) -> str:
        return self.speaker.strip("?")

    @property
    def url(self) -> str:
        return opening_url(self.track.project_id, self.cue_id, self.start_offset)

    @cached_property
    def highlights(self) -> list[tuple[int, int]]:
        return highlights(self.text, self.phrases) if self.phrases else []

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        """The text, cut where highlights begin and end, and whether each piece is one."""
        cuts = [0, *(edge for span in self.highlights for edge in span), len(self.text)]
        return [(self.text[cuts[index] : cuts[index + 1]], index % 2 == 1) for index in range(len(cuts) - 1)]


def _fields(kind: DocumentKind, rows: Sequence[int]) -> dict[int, dict[str, Any]]:
    """For each of the rows that is still there, the fields of its hit."""
    found: dict[int, Any] = {}
    if kind == DocumentKind.ENTRY:
        entries = Entry.objects.filter(pk__in=rows).annotate(cue_id=F("first_cue"), area=F("name__area__spelling"))
        for entry in entries.values("id", "key", "wording", "cue_id", "name_id", "name__spelling", "area", *_PLACE):
            found[entry["id"]] = {"text": entry.pop("wording"), "name": entry.pop("name__spelling"), **entry}
    elif kind == DocumentKind.SUGGESTION:
        for one in Suggestion.objects.filter(pk__in=rows).defer("evidence"):
            found[one.pk] = {name: getattr(one, name) for name in ("id", "key", *_PLACE)}
            found[one.pk] |= {"cue_id": one.first_cue_id, "text": one.wording}
            if subject := one.subject and Subject.from_json(one.subject):
                found[one.pk] |= {"name": subject.spelling, "area": subject.area and subject.area.spelling}
    else:
        if ids := [row for row in rows if row < WHOLE_CUE]:
            sentences = Sentence.objects.filter(pk__in=ids).order_by()
            for sentence in sentences.values("id", "text", *_PLACE, *_SPOKEN, cue_id=F("first_cue")):
                found[sentence["id"]] = {**sentence, "id": sentence["cue_id"]}
        if ids := [row - WHOLE_CUE for row in rows if row >= WHOLE_CUE]:
            cues = Cue.objects.filter(pk__in=ids).order_by().annotate(start_offset=Value(0))
            for cue in cues.values("id", "text", *_PLACE, *_SPOKEN, cue_id=F("pk")):
                found[WHOLE_CUE + cue["id"]] = cue
    return found


def hits_of(project: Project, matches: Sequence[Match], phrases: Sequence[Phrase]) -> list[Hit]:
    """Whatever has gone since it matched is left out."""
    kinds = {match.kind for match in matches}
    fields = {kind: _fields(kind, [match.row for match in matches if match.kind == kind]) for kind in kinds}
    tracks = Track.objects.select_related("programme").in_bulk({match.track_id for match in matches})
    categories = project.categories.in_bulk({match.category_id for match in matches if match.category_id})
    return [
        Hit(
            kind=match.kind.name.lower(),
            track=tracks[match.track_id],
            category=categories.get(match.category_id),
            relevance=round(match.relevance, 3),
            phrases=phrases,
            **own,
        )
        for match in matches
        if match.track_id in tracks and (own := fields[match.kind].get(match.row))
    ]
