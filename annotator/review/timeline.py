"""One page of a track, with the entries and suggestions that begin on each line."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse

from annotator.corpus.models import Cue, Segment, Sentence, Track
from annotator.review.models import Decision, Entry, Verdict
from annotator.review.overlaps import CUES
from annotator.runs.models import Suggestion

ROWS_A_PAGE = 500
TICKS = 6


@dataclass
class Marker:
    """`left` and `width` are percentages of the strip."""

    state: str  # "entry", "waiting" or "rejected"
    segment: Any
    position: int
    left: float = 0
    width: float = 0


@dataclass
class TimelineRow:
    position: int
    start: float | None
    text: str
    reach: tuple[int, int]  # where it begins, as (cue position, offset)
    line: Cue | Sentence
    items: list[Marker] = field(default_factory=list)
    within: str = ""  # the state of an item that covers it


def opening_url(project_id: int, cue_id: int, offset: int) -> str:
    """The address that leads to a passage's first line."""
    return reverse("review:open", args=[project_id], query={"cue": cue_id} | ({"offset": offset} if offset else {}))


class Timeline:
    def __init__(self, track: Track, lines: list[Cue] | list[Sentence], with_suggestions: bool) -> None:
        self.rows = [
            TimelineRow(
                one.position, one.start, one.text, (one.position, 0) if isinstance(one, Cue) else one.extent[0], one
            )
            for one in lines
        ]
        times = [time for line in lines for time in (line.start, line.end) if time is not None]
        self.start, self.end = min(times, default=0), max(times, default=0)
        self.items: list[Marker] = []
        if not self.rows:
            return
        self._reaches = [row.reach for row in self.rows]
        cues = track.cues.filter(position__range=(self._reaches[0][0], self._reaches[-1][0])).values("pk")
        kinds: dict[str, QuerySet[Any]] = {"entry": Entry.objects.select_related("category", "approver")}
        if with_suggestions:
            waiting = Suggestion.objects.filter(waiting__isnull=False, run__is_promoted=True).defer("evidence")
            kinds["waiting"] = waiting.select_related("run__category").defer("run__data", "run__scores")
            kinds["rejected"] = Decision.objects.filter(verdict=Verdict.REJECT).select_related("category")
        for state, segments in kinds.items():
            for segment in segments.filter(first_cue__in=cues).select_related(*CUES).order_by("pk"):
                self._place(state, segment)

    def _place(self, state: str, segment: Segment) -> None:
        start, end = segment.extent
        first = max(bisect_right(self._reaches, start) - 1, 0)
        item = Marker(state, segment, self.rows[first].position)
        self.rows[first].items.append(item)
        for row in self.rows[first : bisect_right(self._reaches, (end[0], end[1] - 1))]:
            row.within = row.within or state
        if self.end > self.start and segment.start is not None and segment.end is not None:
            scale = 100 / (self.end - self.start)
            item.left = (segment.start - self.start) * scale
            item.width = max((segment.end - segment.start) * scale, 0.3)
            self.items.append(item)

    @property
    def ticks(self) -> list[float]:
        """Evenly spaced times, or none where the text has no times."""
        length = self.end - self.start
        return [self.start + length * index / (TICKS - 1) for index in range(TICKS)] if length > 0 else []
