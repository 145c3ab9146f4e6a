"""Finding a stretch of a track by its words or its times, whatever its cues' breaks and punctuation."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from annotator.corpus.models import Cue, Sentence
from annotator.corpus.segments import segment_fields, times_of
from annotator.corpus.storing import STORED_CUE, CueRow, cue_from
from annotator.text.cleaning import normal_width
from annotator.text.sentences import JoinedSentence, span_text

Point = tuple[int, int]  # a cue's index, and an offset in its text


class Span(NamedTuple):
    start: Point
    end: Point


def words_only(text: str) -> str:
    return re.sub(r"[\W_]+", "", normal_width(text))


def as_spelt(key: str, text: str) -> str | None:
    """A key term as a passage has it, which may be at another width, or with other spaces and dots."""
    if key in text:
        return key
    found = re.search(r"(?:[^\w\n]|_){0,3}".join(map(re.escape, words_only(key))), text, re.IGNORECASE)
    return found[0] if found and found[0] else None


def is_rewording(old: str, new: str) -> bool:
    """Whether new text under a known id corrects the old. Unrelated files may well use the same ids."""
    return SequenceMatcher(None, old, new, autojunk=False).ratio() >= 0.7


@dataclass
class Transcript:
    """A track's cues and sentences. `ids` are the cues' rows, once it is stored."""

    cues: list[CueRow]
    sentences: list[JoinedSentence]
    ids: Sequence[int] = ()
    track_id: int = 0
    corrected: set[int] = field(default_factory=set)  # the sentences that people split or joined
    sentence_ids: list[int] = field(default_factory=list)  # of one that was loaded

    @classmethod
    def load(cls, track_id: int) -> "Transcript":
        return load_transcripts([track_id])[track_id]

    @property
    def duration(self) -> float | None:
        return max((cue.end for cue in self.cues if cue.end is not None), default=None)

    @property
    def starts(self) -> list[float]:
        return [cue.start for cue in self.cues if cue.start is not None]

    @cached_property
    def _words(self) -> list[str]:
        return [words_only(cue.text) for cue in self.cues]

    @cached_property
    def words(self) -> str:
        return "".join(self._words)

    @cached_property
    def _words_before(self) -> list[int]:
        return list(accumulate(map(len, self._words), initial=0))

    @cached_property
    def sentence_spans(self) -> list[Span]:
        return [Span((each.first_cue, each.start_offset), (each.last_cue, each.end_offset)) for each in self.sentences]

    @cached_property
    def index_of(self) -> dict[int | None, int]:
        """Each cue's index, by its id."""
        return {pk: index for index, pk in enumerate(self.ids)}

    def letters_before(self, point: Point) -> int:
        """How many letters of `words` come before a point."""
        return self._words_before[point[0]] + len(words_only(self.cues[point[0]].text[: point[1]]))

    def letters_of(self, index: int) -> range:
        """Where a cue stands in `words`."""
        return range(*self._words_before[index : index + 2])

    def cue_at(self, letter: int) -> int:
        return min(bisect_right(self._words_before, letter), len(self.cues)) - 1

    def span_of(self, start: int, end: int) -> Span:
        """Of a stretch of `words`."""
        return Span(self._point(start, is_end=False), self._point(end - 1, is_end=True))

    def sentence_at(self, point: Point) -> int:
        return max(0, bisect_right(self.sentence_spans, point, key=lambda span: span.start) - 1)

    def _point(self, letter: int, *, is_end: bool) -> Point:
        """Where the nth letter of `words` stands, taking in the punctuation between it and its sentence's edge."""
        index = self.cue_at(letter)
        text, wanted = self.cues[index].text, letter - self._words_before[index]
        offset = bisect_right(range(len(text)), wanted, key=lambda at: len(words_only(text[: at + 1])))
        point = index, min(len(text), offset + is_end)
        if not self.sentences:
            return point
        around = self.sentence_spans[self.sentence_at((index, offset))]
        edge = around.end if is_end else around.start
        between = Span(point, edge) if is_end else Span(edge, point)
        return edge if between.start <= between.end and not words_only(self.text(between)) else point

    def text(self, span: Span) -> str:
        return span_text([cue.text for cue in self.cues[span.start[0] : span.end[0] + 1]], span.start[1], span.end[1])

    def occurrences(self, text: str) -> Iterator[Span]:
        wanted = words_only(text)
        at = self.words.find(wanted) if wanted else -1
        while at >= 0:
            yield self.span_of(at, at + len(wanted))
            at = self.words.find(wanted, at + len(wanted))

    def find(self, text: str, near: float | None) -> Span | None:
        """Where the text stands; if in several places, the one nearest in time."""
        return min(
            self.occurrences(text),
            key=lambda span: abs((self.cues[span.start[0]].start or 0) - (near or 0)),
            default=None,
        )

    @cached_property
    def _middles(self) -> list[tuple[float, int]]:
        timed = ((index, cue) for index, cue in enumerate(self.cues) if cue.text)
        return sorted(
            ((cue.start + cue.end) / 2, at) for at, cue in timed if cue.start is not None and cue.end is not None
        )

    def between(self, start: float, end: float, key: str = "") -> Span | None:
        """The cues that are mostly within these times. Failing those, or the key term, all that are on screen then."""
        middles = self._middles
        within = [
            at for _, at in middles[bisect_left(middles, (start, 0)) : bisect_right(middles, (end, len(self.cues)))]
        ]
        mostly = self.whole_cues(min(within), max(within)) if within else None
        if mostly and as_spelt(key, self.quote(mostly)) is not None:
            return mostly
        partly = self.on_screen(start, end)
        return partly if partly and (not mostly or as_spelt(key, self.quote(partly))) else mostly

    def on_screen(self, start: float, end: float) -> Span | None:
        """The cues with words that are shown at some moment between these times."""
        shown = [at for _, at in self._middles if (self.cues[at].start or 0) < end and start < (self.cues[at].end or 0)]
        return self.whole_cues(min(shown), max(shown)) if shown else None

    def whole_cues(self, first: int, last: int) -> Span:
        return Span((first, 0), (last, len(self.cues[last].text)))

    def quote(self, span: Span) -> str:
        """A span's text, a sentence a line."""
        spans = self.sentence_spans
        touched = spans[
            bisect_right(spans, span.start, key=lambda each: each.end) : bisect_left(
                spans, span.end, key=lambda each: each.start
            )
        ]
        lines = [self.text(Span(max(each.start, span.start), min(each.end, span.end))) for each in touched]
        return "\n".join(filter(None, lines)) or self.text(span)

    def times(self, span: Span) -> tuple[float | None, float | None]:
        return times_of(self.cues[span.start[0] : span.end[0] + 1])

    def segment_fields(self, span: Span) -> dict[str, Any]:
        (first, start), (last, end) = span
        ends = (self.ids[first], start), (self.ids[last], end)
        return segment_fields(self.track_id, *ends, self.quote(span), self.cues[first : last + 1])

    def __reduce__(self) -> tuple[Any, ...]:
        """Plain tuples pickle three times as fast as named ones."""
        rows = list(map(tuple, self.cues)), list(map(tuple, self.sentences))
        return _unpickled, (*rows, self.ids, self.track_id, self.corrected)


def _unpickled(cues: list[Any], sentences: list[Any], *rest: Any) -> Transcript:
    return Transcript(list(map(CueRow._make, cues)), list(map(JoinedSentence._make, sentences)), *rest)


def load_transcripts(track_ids: Sequence[int]) -> dict[int, Transcript]:
    cues: dict[int, list[CueRow]] = {pk: [] for pk in track_ids}
    ids: dict[int, list[int]] = {pk: [] for pk in track_ids}
    index_of = {}
    for track_id, pk, *cue in Cue.objects.filter(track__in=cues).values_list("track", "pk", *STORED_CUE):
        index_of[pk] = len(ids[track_id])
        ids[track_id].append(pk)
        cues[track_id].append(cue_from(cue))
    found = {pk: Transcript(cues[pk], [], ids[pk], pk) for pk in cues}
    sentences = Sentence.objects.filter(track__in=cues).values_list("track", "pk", "corrected", *JoinedSentence._fields)
    for track_id, pk, corrected, first, start_offset, last, *rest, readings in sentences:
        if first not in index_of or last not in index_of:
            continue  # A preview takes no lock, and the track has just been corrected.
        transcript = found[track_id]
        if corrected:
            transcript.corrected.add(len(transcript.sentences))
        fields = [index_of[first], start_offset, index_of[last], *rest, tuple(map(tuple, readings))]
        transcript.sentences.append(JoinedSentence._make(fields))
        transcript.sentence_ids.append(pk)
    return found
