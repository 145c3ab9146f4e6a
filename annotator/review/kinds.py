"""All that differs in review between a passage about a name and a caption's actions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from annotator.corpus.models import Category, Cue, Segment, Sentence, Track
from annotator.corpus.segments import segment_of_cue, segment_of_sentences, sentences_in
from annotator.labelling.describing import is_sentence
from annotator.names.choices import Choice, chosen_name
from annotator.names.proposing import Passage, propose_subjects
from annotator.names.storing import lock_names
from annotator.projects.models import Task
from annotator.review import naming
from annotator.review.models import Entry, Reason
from annotator.review.wording import MAX_SENTENCES, checked_lines, follow
from annotator.runs.models import Suggestion
from annotator.text.messages import InputError

Span = tuple[int, int]  # the positions of a first and a last line


class EntryKind(ABC):
    is_one_caption: bool
    # The field that two segments must share to be about the same item.
    shared_field: str
    reasons: Sequence[Reason]
    # A rejection for one of these says what the model should have answered.
    teaching_reasons: Sequence[Reason]

    @abstractmethod
    def lines(self, track: Track) -> QuerySet[Any]:
        """What an editor reads the track as, and chooses among."""

    @abstractmethod
    def line_at(self, cue: Cue, offset: int) -> tuple[int, float | None]:
        """The position and time of the line that a point of a cue is read in."""

    @abstractmethod
    def lines_around(self, segment: Segment) -> list[tuple[Cue | Sentence, bool]]:
        """Each with whether it is in the segment."""

    @abstractmethod
    def segment(self, track: Track, span: Span) -> dict[str, Any]: ...

    @abstractmethod
    def wording(self, sentences: Sequence[str]) -> str:
        """What an entry keeps of the sentences that an editor typed."""

    @abstractmethod
    def added(
        self, track: Track, text: str, category: Category | None, key: str, sentences: Sequence[str] | None
    ) -> tuple[Category | None, str, str]:
        """The category, key term and wording of an entry that an editor adds to a passage with this text."""

    @abstractmethod
    def move(self, entry: Entry, key: str | None, span: Span | None) -> None:
        """Give it another key term or other boundaries."""

    @abstractmethod
    def check(self, entry: Entry) -> None:
        """Raise an `InputError` if an edit has left it without something that it needs."""

    @abstractmethod
    def name(self, entry: Entry, choice: Choice | None, suggestion: Suggestion | None = None) -> None:
        """Give it the chosen name, or else the one that its key term proposes."""

    @abstractmethod
    def taught(self, entry: Entry | None) -> list[str] | None:
        """The action sentences that a decision with this entry teaches."""


def move_to(segment: Segment, place: dict[str, Any]) -> None:
    for name, value in place.items():
        setattr(segment, name, value)


def _texts(segment: Segment) -> dict[int, str]:
    return {sentence.position: sentence.text for sentence in sentences_in(segment)}


class _Passages(EntryKind):
    is_one_caption, shared_field = False, "track"
    reasons, teaching_reasons = tuple(Reason), (Reason.WRONG, Reason.KEY)

    def lines(self, track: Track) -> QuerySet[Sentence]:
        return Sentence.objects.filter(track=track).select_related("first_cue", "last_cue")

    def line_at(self, cue: Cue, offset: int) -> tuple[int, float | None]:
        """For a cue that is in no sentence, such as a sound, the next."""
        lines = self.lines(cue.track).values_list("position", "start")
        reaching = Q(last_cue__position__gt=cue.position) | Q(last_cue=cue, end_offset__gt=offset)
        position, start = lines.filter(reaching).first() or lines.last() or (0, None)
        return position, min((time for time in (start, cue.start) if time is not None), default=None)

    def lines_around(self, segment: Segment) -> list[tuple[Cue | Sentence, bool]]:
        """A page shows two on each side, and more as a boundary moves."""
        return [(one, one.overlaps(segment)) for one in sentences_in(segment, context=12)]

    def segment(self, track: Track, span: Span) -> dict[str, Any]:
        first, last = span
        if not 0 <= last - first < MAX_SENTENCES:
            raise InputError("Choose from 1 to %(most)s sentences, the first before the last.", most=MAX_SENTENCES)
        sentences = list(Sentence.objects.filter(track=track, position__range=span))
        if len(sentences) != last - first + 1:
            raise InputError("The programme has no such sentence.")
        return segment_of_sentences(sentences)

    def wording(self, sentences: Sequence[str]) -> str:
        return "\n".join(checked_lines(sentences))

    def added(
        self, track: Track, text: str, category: Category | None, key: str, sentences: Sequence[str] | None
    ) -> tuple[Category | None, str, str]:
        if category is None or category.project_id != track.project_id:
            raise InputError("Choose one of the project's categories.")
        return category, key.strip(), text if sentences is None else self.wording(sentences)

    def move(self, entry: Entry, key: str | None, span: Span | None) -> None:
        """The wording follows the boundaries."""
        if span is not None:
            is_reworded, old = entry.wording != entry.text, _texts(entry)
            move_to(entry, self.segment(entry.track, span))
            entry.wording = follow(entry.wording, old, _texts(entry)) if is_reworded else entry.text
        if key is not None:
            entry.key = key.strip()

    def check(self, entry: Entry) -> None:
        if not (entry.key and entry.wording):
            raise InputError("An entry needs a key term and some text.")

    def name(self, entry: Entry, choice: Choice | None, suggestion: Suggestion | None = None) -> None:
        category = entry.category
        assert category
        if choice is not None:
            lock_names(entry.project_id)
            entry.name = chosen_name(entry.project_id, category.name, choice)
        elif suggestion and suggestion.key == entry.key:
            naming.name_entries([entry], category, naming.subjects_of([suggestion], category))
        else:
            naming.name_entries([entry], category, propose_subjects([Passage(entry, category.name, entry.key)]))

    def taught(self, entry: Entry | None) -> None:
        return None


class _Actions(EntryKind):
    is_one_caption, shared_field = True, "first_cue"
    reasons, teaching_reasons = tuple(reason for reason in Reason if reason != Reason.KEY), ()

    def lines(self, track: Track) -> QuerySet[Cue]:
        return track.cues.all()

    def line_at(self, cue: Cue, offset: int) -> tuple[int, float | None]:
        return cue.position, cue.start

    def lines_around(self, segment: Segment) -> list[tuple[Cue | Sentence, bool]]:
        own = segment.first_cue.position
        near = Cue.objects.filter(track=segment.track_id, position__range=(own - 1, own + 1))
        return [(cue, cue.position == own) for cue in near]

    def segment(self, track: Track, span: Span) -> dict[str, Any]:
        cue = track.cues.filter(position=span[0]).first()
        if cue is None or span[0] != span[1]:
            raise InputError("A description is of exactly one of the programme's captions.")
        return segment_of_cue(cue)

    def wording(self, sentences: Sequence[str]) -> str:
        return "\n".join(filter(is_sentence, checked_lines(sentences)))

    def added(
        self, track: Track, text: str, category: Category | None, key: str, sentences: Sequence[str] | None
    ) -> tuple[Category | None, str, str]:
        if not (wording := self.wording(sentences or [])):
            raise InputError("Write at least one action sentence.")
        return None, "", wording

    def move(self, entry: Entry, key: str | None, span: Span | None) -> None:
        if span is not None or key:
            raise InputError("A description has no key term, and its boundaries are its caption's.")

    def check(self, entry: Entry) -> None:
        """No wording means "None"."""

    def name(self, entry: Entry, choice: Choice | None, suggestion: Suggestion | None = None) -> None:
        if choice is not None:
            raise InputError("A description has no name.")

    def taught(self, entry: Entry | None) -> list[str]:
        return entry.wording.split("\n") if entry else []


_KINDS = {Task.SEGMENTS: _Passages(), Task.DESCRIPTIONS: _Actions()}


def entry_kind(task: Task) -> EntryKind:
    return _KINDS[task]
