"""Giving a stored track new text: for a corrected file, cleaning again, a merge or an undoing."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from annotator.corpus.models import Track
from annotator.corpus.publishing import tracks_published
from annotator.corpus.segments import spoken_in
from annotator.jobs.pacing import Pacer
from annotator.labelling.leases import withdraw_turn
from annotator.labelling.marking import reopen
from annotator.labelling.models import Item, Label, SignOff, Turn
from annotator.runs.models import Scan, Suggestion
from annotator.search.indexing import drop_suggestions
from annotator.text.sentences import JoinedSentence
from annotator.transfer import work
from annotator.transfer.alignment import Alignment
from annotator.transfer.anchors import Point, Span, Transcript, load_transcripts
from annotator.transfer.models import Import, Revision, UnplacedWork
from annotator.transfer.rewriting import Rewriting, copy_text
from annotator.transfer.work import Move, Work


@dataclass
class Correction:
    """What it takes to turn a track's text into a new one. Making it changes nothing."""

    alignment: Alignment
    moves: list[Move]  # of the track's own work
    arrivals: list[Move]  # of work from other texts: what was unplaced, or what a merge brings
    withdrawn: int  # how many readers' and imports' sign-offs it ends
    copy: Transcript = field(init=False)
    rewriting: Rewriting = field(init=False)

    @classmethod
    def plan(cls, old: Transcript, new: Transcript, *, cleaned: bool = False) -> "Correction":
        """`new` may be a stored track, whose work then comes with it."""
        alignment = Alignment(old, new, cleaned=cleaned)
        alignment.new = with_corrected_sentences(alignment)
        moves = work.follow(work.work_in(old), alignment)
        correction = cls(alignment, moves, [], 0)
        if new.track_id:
            correction.bring(work.staying(work.work_in(new), new))
        for source, rows in unplaced_work(old.track_id):
            correction.bring([move for move in work.follow(rows, Alignment(source, alignment.new)) if move.after])
        lost_a_positive = any(not after and getattr(row, "label", "") == Label.POSITIVE for row, _, _, after in moves)
        if not cleaned and (alignment.adds_text or lost_a_positive):
            correction.withdrawn = signers(old.track_id)
        return correction

    def bring(self, moves: list[Move]) -> None:
        self.arrivals += work.without_doubles(moves, self.moves + self.arrivals)

    @property
    def counts(self) -> Counter[str]:
        own = [move for move in self.moves if work.is_listed(move.row)]
        merged = [move for move in self.arrivals if move.source.track_id == self.alignment.new.track_id]
        return Counter(
            kept=sum(1 for move in own if move.after and not work.is_imported(move.row)),
            lost=sum(1 for move in own + merged if not move.after and work.is_listed(move.row)),
            returned=sum(1 for move in self.arrivals if move.after and work.is_listed(move.row)),
            reopened=self.withdrawn,
        )

    def placed(self) -> list[Move]:
        return [move for move in self.moves + self.arrivals if move.after]

    def prepare(self, track: Track, pacer: Pacer) -> None:
        """Do all that needs no lock."""
        self.copy, self.rewriting = copy_text(track, self.alignment.old, pacer), Rewriting(track, self.alignment)

    def apply(self, track: Track, record: Import, revision: Revision) -> Transcript:
        """Call it within `preparing.prepared`. Fills in `revision`, and returns the text as stored."""
        copy, project_id = self.copy, track.project_id
        revision.earlier_id = copy.track_id
        revision.places = {work.name_of(move.row): [move.before, move.after] for move in self.moves}
        revision.places |= {work.name_of(move.row): [None, move.after] for move in self.arrivals if move.after}
        revision.absorbed = [
            work.name_of(move.row) for move in self.arrivals if move.source.track_id == self.alignment.new.track_id
        ]
        drop_scans(project_id, [track.pk])
        new = self.rewriting.write()
        self._move_items(new)

        unplaced = [move for move in self.moves if not move.after]
        work.carry([move._replace(after=move.before) for move in unplaced], copy, shown=False)
        work.carry(self.placed(), new)
        work.list_unplaced(unplaced + [move for move in self.arrivals if not move.after], track, record)
        self.rewriting.finish()

        track.cue_count, track.duration = len(new.cues), new.duration
        track.save(update_fields=["cue_count", "duration"])
        if self.withdrawn:  # Nobody has read the new text, so it cannot count as negative.
            track.sign_offs.update(track=copy.track_id)
            reopen(track)
        work.weigh(track)
        tracks_published.send(Track, project=record.project, track_ids=[track.pk])
        return new

    def _move_items(self, new: Transcript) -> None:
        """A caption that is slightly changed keeps its place in the queue, and who has had it."""
        alignment = self.alignment
        captions = Item.objects.filter(track=new.track_id, last_cue=None, cue__isnull=False)
        for pk, cue_id in captions.values_list("pk", "cue"):
            at = alignment.old.index_of[cue_id]
            if at in alignment.pairs and at not in alignment.kept:
                Item.objects.filter(pk=pk).update(cue=new.ids[alignment.pairs[at]])


def signers(track_id: int) -> int:
    return SignOff.objects.filter(track=track_id).values("reader", "import_id").distinct().count()


def drop_scans(project_id: int, track_ids: Sequence[int]) -> None:
    """Decisions outlive suggestions, so the next scan reopens nothing."""
    drop_suggestions(project_id, track_ids)
    for model in (Suggestion, Scan):
        model.objects.filter(track__in=track_ids).delete()


def stop_serving(project_id: int, track_ids: Sequence[int]) -> None:
    """Take tracks that are being hidden out of editors' and annotators' hands."""
    drop_scans(project_id, track_ids)
    for turn in Turn.objects.filter(item__track__in=track_ids, state=Turn.State.HELD):
        withdraw_turn(turn.item, turn.user)


def unplaced_work(track_id: int) -> list[tuple[Transcript, list[Work]]]:
    """A track's unplaced work, with each earlier text that it stands in."""
    by_copy: Mapping[int, list[Work]] = defaultdict(list)
    for line in UnplacedWork.objects.filter(track=track_id).select_related(*work.KINDS.values()):
        if line.work:
            by_copy[line.work.track_id].extend(work.with_entry(line.work))
    return [(text, by_copy[pk]) for pk, text in load_transcripts(list(by_copy)).items()] if by_copy else []


def with_corrected_sentences(alignment: Alignment) -> Transcript:
    """The new text with its own sentences, except where people split or joined those of the old."""
    old, new = alignment.old, alignment.new
    spans = [span for at in sorted(old.corrected) if (span := alignment.follow(old.sentence_spans[at]))]
    if not spans or not new.sentences:
        return new
    stretches = [tuple(map(new.letters_before, span)) for span in spans]
    cuts = {
        span.end: letter
        for span in new.sentence_spans
        for letter in [new.letters_before(span.end)]
        if not any(start < letter < end for start, end in stretches)
    }
    for point in [span.start for span in spans] + [span.end for span in spans]:
        if (letter := new.letters_before(point)) not in (0, *cuts.values()):
            cuts[point] = letter
    own = {span: at for at, span in enumerate(new.sentence_spans)}
    sentences, corrected = list[JoinedSentence](), set[int]()
    for start, end in pairwise([(0, 0), *sorted(cuts)]):
        if (span := _trimmed(new, start, end)) is None:
            continue
        letters = tuple(map(new.letters_before, span))
        if letters in stretches or own.get(span) in new.corrected:
            corrected.add(len(sentences))
        sentences.append(new.sentences[own[span]] if span in own else _sentence(new, span))
    return replace(new, sentences=sentences, corrected=corrected)


def _trimmed(text: Transcript, start: Point, end: Point) -> Span | None:
    filled = [
        (at, offset)
        for at in range(start[0], end[0] + 1)
        for offset, letter in enumerate(text.cues[at].text)
        if not letter.isspace() and start <= (at, offset) < end
    ]
    return Span(filled[0], (filled[-1][0], filled[-1][1] + 1)) if filled else None


def _sentence(text: Transcript, span: Span) -> JoinedSentence:
    words, before = text.text(span), text.sentences[text.sentence_at(span.start)]
    spoken = spoken_in(text.cues[span.start[0] : span.end[0] + 1], span.start[1], words, before)
    return JoinedSentence._make([*span.start, *span.end, words, *text.times(span), *spoken.values()])
