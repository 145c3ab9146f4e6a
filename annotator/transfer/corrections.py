"""A corrected file: people's work stays wherever its text still stands, and the rest is listed."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from django.apps import apps

from annotator.corpus.models import Cue, Programme, Segment
from annotator.corpus.models import Sentence as StoredSentence
from annotator.corpus.segments import spoken_in
from annotator.corpus.storing import CueRow, insert_cues, insert_sentences, programmes_published
from annotator.labelling.models import Description, Mark
from annotator.review.models import Decision, Entry
from annotator.runs.models import Scan, Suggestion
from annotator.search.indexing import reindex_programme
from annotator.text.sentences import Sentence, span_text
from annotator.transfer.anchors import Point, Span, Transcript, words_only
from annotator.transfer.batches import in_batches
from annotator.transfer.labels import remove_labels
from annotator.transfer.models import Import, LostWork

# Unrelated programmes share next to none of their phrases, and a corrected one nearly all.
_SHARED_PHRASES = 0.3


def same_programme(old: Transcript, new: Transcript, language: str) -> bool:
    """Whether a file with a known name corrects that programme, or is another `episode1.srt`."""
    starts = {cue.start for cue in old.cues}
    if sum(cue.start in starts for cue in new.cues) >= 0.8 * max(len(new.cues), len(old.cues)):
        return True
    length = 5 if language == "ja" else 12
    shorter, longer = sorted((old.words, new.words), key=len)
    step = max(1, len(shorter) // 200)
    phrases = [shorter[at : at + length] for at in range(0, max(1, len(shorter) - length + 1), step)]
    return sum(phrase in longer for phrase in phrases) >= _SHARED_PHRASES * len(phrases)


@dataclass
class Correction:
    """What it takes to turn a stored transcript into a new one. Making it changes nothing."""

    old: Transcript
    new: Transcript
    whole_cues: bool  # In a descriptions project, work belongs to one caption exactly as it is.
    kept: dict[int, int] = field(default_factory=dict)  # a cue's old index, and its new one
    moved: list[tuple[Segment, Span]] = field(default_factory=list)
    gone: list[Segment | Description] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._match_cues()
        if not self.whole_cues:
            self.new = Transcript(self.new.cues, self._sentences())
        index_of = {pk: index for index, pk in enumerate(self.old.ids)}
        for model in apps.get_models():
            if issubclass(model, Segment) and model not in (StoredSentence, Suggestion):
                for segment in model._default_manager.filter(programme=self.old.programme_id):
                    if span := self._place(segment, index_of[segment.first_cue_id], index_of[segment.last_cue_id]):
                        self.moved.append((segment, span))
                    else:
                        self.gone.append(segment)
        descriptions = Description.objects.filter(programme=self.old.programme_id).select_related("cue")
        self.gone += [each for each in descriptions if index_of[each.cue_id] not in self.kept]
        self._keep_entries_with_their_decisions()

    def _match_cues(self) -> None:
        before, after = [cue.text for cue in self.old.cues], [cue.text for cue in self.new.cues]
        for first, second, size in SequenceMatcher(None, before, after).get_matching_blocks():
            self.kept.update(zip(range(first, first + size), range(second, second + size), strict=True))
        # A cue may also have changed places.
        taken, free = set(self.kept.values()), defaultdict[str, deque[int]](deque)
        for index, text in enumerate(after):
            if index not in taken:
                free[text].append(index)
        for index, text in enumerate(before):
            if index not in self.kept and free[text]:
                self.kept[index] = free[text].popleft()

    def _sentences(self) -> list[Sentence]:
        """The new file's sentences, but with the stored ends, which people may have set, where nothing has changed."""
        old, new = self.old.cues, self.new.cues
        unchanged = {
            before: after
            for before, after in self.kept.items()
            if old[before].raw == new[after].raw and self.kept.get(before + 1) == after + 1
        }
        settled = set(unchanged.values())
        ends = {
            (unchanged[each.last_cue], each.end_offset) for each in self.old.sentences if each.last_cue in unchanged
        }
        ends |= {(each.last_cue, each.end_offset) for each in self.new.sentences if each.last_cue not in settled}
        ends |= {(each.last_cue, each.end_offset) for each in self.new.sentences[-1:]}
        sentences, start = [], (0, 0)
        for end in sorted(ends):
            first, offset = start = _next_text(new, start, end)
            if start < end:
                text = span_text([cue.text for cue in new[first : end[0] + 1]], offset, end[1])
                spoken = spoken_in(new[first : end[0] + 1], offset, text)
                sentences.append(Sentence(first, offset, *end, text, *self.new.times(Span(start, end)), **spoken))  # type: ignore[arg-type]
            start = end
        return sentences

    def _place(self, segment: Segment, first: int, last: int) -> Span | None:
        now = [self.kept.get(index) for index in range(first, last + 1)]
        if now[0] is not None and now == list(range(now[0], now[0] + len(now))):
            return Span((now[0], segment.start_offset), (now[0] + last - first, segment.end_offset))
        return None if self.whole_cues else self.new.find(segment.text, segment.start)

    def _keep_entries_with_their_decisions(self) -> None:
        """An editor may have moved an entry's ends. The entry's own text decides for both."""
        places = {segment.decision_id: span for segment, span in self.moved if isinstance(segment, Entry)}
        lost = {segment.decision_id for segment in self.gone if isinstance(segment, Entry)}
        decisions = [segment for segment in self.gone if isinstance(segment, Decision)]
        self.gone = [each for each in self.gone if not isinstance(each, Decision | Entry)]
        self.gone += [each for each, _ in self.moved if isinstance(each, Decision) and each.pk in lost]
        self.gone += [each for each in decisions if each.pk not in places]
        self.moved = [(each, span) for each, span in self.moved if not (isinstance(each, Decision) and each.pk in lost)]
        self.moved += [(each, places[each.pk]) for each in decisions if each.pk in places]

    def apply(self, record: Import) -> Transcript:
        """Call it in the transaction in which the correction was made. Returns the transcript as it now stands."""
        programme = Programme.with_unpublished.get(pk=self.old.programme_id)
        new = Transcript(self.new.cues, self.new.sentences, self._store_cues(), programme.pk)
        LostWork.objects.bulk_create(filter(None, (_record_of(each, record) for each in self.gone)))
        for segment, span in self.moved:
            fields = new.segment_fields(span)
            if (
                words_only(fields["text"]) == words_only(segment.text)
                and fields["first_cue_id"] == segment.first_cue_id
            ):
                fields["text"] = segment.text if fields["last_cue_id"] == segment.last_cue_id else fields["text"]
            if fields != segment.segment_fields():
                type(segment)._default_manager.filter(pk=segment.pk).update(**fields)
        remove_labels(record.project, [each for each in self.gone if isinstance(each, Mark | Description)])
        for each in self.gone:
            if not isinstance(each, Mark | Description):
                each.delete()
        # Decisions outlive suggestions, so the next scan reopens nothing.
        for model in (Suggestion, Scan, StoredSentence):
            model.objects.filter(programme=programme).delete()
        for batch in in_batches([pk for index, pk in enumerate(self.old.ids) if index not in self.kept]):
            Cue.objects.filter(pk__in=batch).delete()
        insert_sentences([(programme.pk, at, sentence, new.ids) for at, sentence in enumerate(new.sentences)])
        programme.cue_count, programme.duration = len(new.cues), new.duration
        if len(self.kept) < len(new.cues):
            # Nobody has read the new text, so it cannot count as negative.
            programme.signed_off_at = programme.signed_off_by = None
            programme.sign_offs.all().delete()
        programme.save(update_fields=["cue_count", "duration", "signed_off_at", "signed_off_by"])
        reindex_programme(programme)
        if programme.published:
            programmes_published.send(Programme, project=record.project, programme_ids=[programme.pk])
        return new

    def _store_cues(self) -> list[int]:
        ids = {after: self.old.ids[before] for before, after in self.kept.items()}
        for before, after in self.kept.items():
            if before != after or self.old.cues[before] != self.new.cues[after]:
                Cue.objects.filter(pk=ids[after]).update(position=after, **self.new.cues[after]._asdict())
        fresh = [(self.old.programme_id, at, cue) for at, cue in enumerate(self.new.cues) if at not in ids]
        ids.update(zip((at for _, at, _ in fresh), insert_cues(fresh), strict=True))
        return [ids[at] for at in range(len(ids))]


def _next_text(cues: list[CueRow], point: Point, limit: Point) -> Point:
    index, offset = point
    while (index, offset) < limit:
        if rest := cues[index].text[offset:].lstrip():
            return index, len(cues[index].text) - len(rest)
        index, offset = index + 1, 0
    return index, offset


def _record_of(work: Segment | Description, record: Import) -> LostWork | None:
    lost = LostWork(import_record=record, programme_id=work.programme_id)
    if isinstance(work, Description):
        lost.kind, lost.author_id, lost.detail = LostWork.Kind.DESCRIPTION, work.author_id, "\n".join(work.sentences)
        lost.start, lost.text = work.cue.start, work.cue.text
        return lost
    lost.start, lost.text = work.start, work.text
    if isinstance(work, Mark):
        lost.kind, lost.author_id, lost.verdict, lost.detail = LostWork.Kind.MARK, work.author_id, work.label, work.key
    elif isinstance(work, Decision):
        entry = Entry.objects.filter(decision=work).first()
        lost.kind, lost.author_id, lost.verdict = LostWork.Kind.DECISION, work.by_id, work.verdict
        lost.detail = "\n".join(filter(None, [entry.key, entry.wording])) if entry else work.key
    return lost if lost.kind else None
