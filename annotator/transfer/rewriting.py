"""Turning a stored text into another. Only the rows that differ are written, so a small correction is a short one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from more_itertools import chunked

from annotator.corpus.models import Cue, Sentence, Track, TrackKind
from annotator.corpus.rows import move_rows
from annotator.corpus.storing import insert_cues, insert_sentences, update_cues
from annotator.jobs.pacing import Pacer
from annotator.search.indexing import drop_lines, index_captions, index_sentences, line_tokens
from annotator.text.sentences import JoinedSentence
from annotator.transfer.alignment import Alignment
from annotator.transfer.anchors import Transcript
from annotator.transfer.batches import ROWS


def copy_text(track: Track, text: Transcript, pacer: Pacer) -> Transcript:
    """Store a hidden copy of a track's text. If nothing comes to need it, `removal.tidy` removes it."""
    fields = {field.attname: getattr(track, field.attname) for field in Track._meta.concrete_fields}
    pk = Track.with_unpublished.create(**fields | {"id": None, "published": False, "copy_of_id": track.pk}).pk
    ids: list[int] = []
    for cues in chunked(enumerate(text.cues), ROWS):
        with pacer.turn():
            ids += insert_cues([(pk, at, cue) for at, cue in cues])
    copy = Transcript(text.cues, text.sentences, ids, pk, text.corrected)
    for positions in chunked(range(len(text.sentences)), ROWS):
        with pacer.turn():
            _add_sentences(copy, positions)
    return copy


def _add_sentences(text: Transcript, positions: Sequence[int]) -> list[int]:
    ids = insert_sentences([(text.track_id, at, text.sentences[at], text.ids) for at in positions])
    if corrected := [pk for pk, at in zip(ids, positions, strict=True) if at in text.corrected]:
        Sentence.objects.filter(pk__in=corrected).update(corrected=True)
    return ids


def _said(line: Any) -> tuple[object, ...]:
    """All that the index holds of it."""
    return line.text, line.speaker, line.readings


class Rewriting:
    """Making one takes the time, and writes nothing. A cue's row keeps its text, so offsets into it stay true."""

    def __init__(self, track: Track, alignment: Alignment) -> None:
        old, new, kept = alignment.old, alignment.new, alignment.kept
        self.track, self.old, self.new, self.kept = track, old, new, kept
        self.changed_cues = [(before, after) for before, after in kept.items() if old.cues[before] != new.cues[after]]
        self.cue_moves = sorted(kept.items())
        self.gone_cues = [pk for at, pk in enumerate(old.ids) if at not in kept]

        def as_it_would_be(one: JoinedSentence) -> tuple[object, ...]:
            return kept.get(one.first_cue), one.start_offset, kept.get(one.last_cue), *one[3:]

        wanted: dict[tuple[object, ...], int] = {
            (*one, at in new.corrected): at for at, one in enumerate(new.sentences)
        }
        same = (
            (at, wanted.pop((*as_it_would_be(one), at in old.corrected), None)) for at, one in enumerate(old.sentences)
        )
        self.sentence_moves = [(before, after) for before, after in same if after is not None]
        staying, placed = ({move[side] for move in self.sentence_moves} for side in (0, 1))
        self.gone_sentences = [pk for at, pk in enumerate(old.sentence_ids) if at not in staying]
        self.new_sentences = {at: line_tokens(one) for at, one in enumerate(new.sentences) if at not in placed}

        # Only the picture's cues are indexed.
        indexed = {after: before for before, after in kept.items() if _said(old.cues[before]) == _said(new.cues[after])}
        captions = range(len(new.cues)) if track.kind == TrackKind.PICTURE else ()
        self.new_captions = {at: line_tokens(new.cues[at]) for at in captions if at not in indexed}
        self.gone_captions = set(old.ids) - {old.ids[at] for at in indexed.values()} if captions else set()

    def write(self) -> Transcript:
        """Needs the track's lock. Call `finish` when nothing points to the cues that go."""
        track, old, new = self.track, self.old, self.new
        update_cues([(old.ids[before], new.cues[after]) for before, after in self.changed_cues])
        move_rows(Cue, track.pk, self.cue_moves)
        ids = {after: old.ids[before] for before, after in self.cue_moves}
        fresh = [(track.pk, at, cue) for at, cue in enumerate(new.cues) if at not in ids]
        ids.update(zip((at for _, at, _ in fresh), insert_cues(fresh), strict=True))
        stored = replace(new, ids=[ids[at] for at in range(len(ids))], track_id=track.pk)

        drop_lines(track, self.gone_sentences, self.gone_captions)
        for some in chunked(self.gone_sentences, ROWS):
            Sentence.objects.filter(pk__in=some).delete()
        move_rows(Sentence, track.pk, self.sentence_moves)
        added = zip(_add_sentences(stored, list(self.new_sentences)), self.new_sentences.values(), strict=True)
        index_sentences(track.project_id, ((pk, track.pk, tokens) for pk, tokens in added))
        index_captions(track.project_id, ((ids[at], track.pk, tokens) for at, tokens in self.new_captions.items()))
        return stored

    def finish(self) -> None:
        for some in chunked(self.gone_cues, ROWS):
            Cue.objects.filter(pk__in=some).delete()
