"""One file's way into a project: what the importers of each kind of content share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from django.db import transaction

from annotator.corpus.models import Programme
from annotator.corpus.storing import insert_cues, insert_rows, insert_sentences
from annotator.formats import limits
from annotator.labelling.intake import lock
from annotator.labelling.models import Description, Mark
from annotator.projects.models import Task
from annotator.search.indexing import cue_tokens, index_cues
from annotator.text.messages import Message
from annotator.text.progress import Progress
from annotator.transfer.anchors import Transcript
from annotator.transfer.batches import ROWS, Pacer, in_batches
from annotator.transfer.corrections import Correction
from annotator.transfer.labels import store_labels
from annotator.transfer.models import Addition, Import, Report, Source
from annotator.transfer.uploads import Incoming, base_name, stem

SAMPLE_ROWS = 5


class Stage(Enum):
    PREVIEW = auto()  # Count everything and keep nothing.
    ADD = auto()  # Write new programmes, unpublished.
    CHANGE = auto()  # Read a file again, now known to be good, for what it does to programmes that are not its own.


class Known(NamedTuple):
    """A programme that is there already. Without a digest it was not made from a caption file."""

    pk: int
    external_id: str
    title: str
    published: bool
    digest: str | None


class NewProgramme(NamedTuple):
    name: str
    external_id: str
    transcript: Transcript
    digest: str = ""


@dataclass
class Session:
    """One run of an import's job."""

    record: Import
    progress: Progress
    stage: Stage
    total: float = 1
    done: float = 0
    pacer: Pacer = field(default_factory=Pacer)
    # Once a published programme has been touched, stopping would leave the import half done.
    must_finish: bool = False
    previewed: set[str] = field(default_factory=set)  # the names and digests of what a preview would add
    programmes: set[int] = field(default_factory=set)  # those that the import brings or marks
    categories: set[int] = field(default_factory=set)  # of its marks
    incomplete: set[int] = field(default_factory=set)  # programmes for which a mark was left out

    def step(self, amount: float = 0) -> None:
        self.done += amount
        if not self.must_finish:
            self.progress.step(self.done, self.total)


class FileImport:
    def __init__(self, session: Session, file: Incoming) -> None:
        self.session, self.file, self.project = session, file, session.record.project
        self.report = Report(import_record=session.record, name=file.name)
        self.counts: Counter[str] = Counter()
        self.own: set[int] = set()  # the programmes that this file added
        self.has_changes = False
        self.part_size = 0.0

    @property
    def stage(self) -> Stage:
        return self.session.stage

    def note(self, message: Message, line: int | None = None) -> None:
        fields = asdict(replace(message, file="", line=line or message.line))
        if len(self.report.notes) >= limits.NOTES:
            self.report.more_notes += 1
        elif fields not in self.report.notes:
            self.report.notes.append(fields)

    def show(self, start: float | None, text: str, detail: str = "") -> None:
        if len(self.report.sample) < SAMPLE_ROWS and self.stage != Stage.CHANGE:
            self.report.sample.append({"start": start, "text": text[:300], "detail": detail[:300]})

    def known(self, ids: Collection[int]) -> dict[int, Known]:
        """Those of these programmes that the import may see. They are fetched by id alone, which is always quick."""
        fields = ["project", "source__import_record", "pk", "external_id", "title", "published", "source__digest"]
        found = {}
        for batch in in_batches(list(ids)):
            for project, record, *rest in Programme.with_unpublished.filter(pk__in=batch).values_list(*fields):
                known = Known(*rest)
                if project == self.project.pk and (known.published or record == self.session.record.pk):
                    found[known.pk] = known
        return found

    def find(self, names: Collection[str]) -> dict[str, list[Known]]:
        """The programmes that each name may mean, by archive id first and then by their file's name, newest first."""
        by_id, by_file = defaultdict(list), defaultdict(list)
        for batch in in_batches(list({form for name in names for form in (name, stem(name))})):
            in_project = Programme.with_unpublished.filter(project=self.project, external_id__in=batch).order_by()
            for name, pk in in_project.values_list("external_id", "pk"):
                by_id[name].append(pk)
            for name, pk in Source.objects.filter(name__in=batch).values_list("name", "programme"):
                by_file[name].append(pk)
        known = self.known({pk for found in (by_id, by_file) for pks in found.values() for pk in pks})
        found = {}
        for name in names if known else ():
            groups = (by_id[name], by_file[name], by_file[stem(name)], by_id[stem(name)])
            if matches := [known[pk] for pks in groups for pk in sorted(pks, reverse=True) if pk in known]:
                found[name] = list(dict.fromkeys(matches))
        return found

    def may_change(self, programme: Known) -> bool:
        """Whether to work on a programme at this stage. If it is too early, the file will be read again."""
        if self.stage == Stage.ADD and programme.pk not in self.own:
            self.has_changes = True
            return False
        return self.stage != Stage.CHANGE or programme.pk not in self.own

    @contextmanager
    def changing(self, programmes: Collection[Known]) -> Iterator[None]:
        """A transaction for changing programmes. A preview makes the change too, to count it, then takes it back."""
        self.session.step()
        previewing = self.stage == Stage.PREVIEW
        self.session.must_finish |= not previewing and any(programme.published for programme in programmes)
        with self.session.pacer.turn():
            lock(self.project)  # so that no label is saved between reading the work and moving it
            rows = Programme.with_unpublished.filter(pk__in=[programme.pk for programme in programmes])
            list(rows.select_for_update().values("pk"))
            yield
            transaction.set_rollback(previewing)

    def correct(self, programme: Known, old: Transcript, new: Transcript) -> Transcript:
        """Call it within `changing`. Returns the transcript as it then stands."""
        if new.cues == old.cues:
            return old
        correction = Correction(old, new, whole_cues=self.project.task == Task.DESCRIPTIONS)
        if programme.pk in self.own:
            self.counts.update(cues=len(new.cues) - len(old.cues), sentences=len(new.sentences) - len(old.sentences))
        else:
            self.counts.update(corrected=1, lost=len(correction.gone))
        return correction.apply(self.session.record)

    def add(self, programmes: Sequence[NewProgramme]) -> None:
        """Store them unpublished, and give each transcript its ids."""
        cues = [cue for each in programmes for cue in each.transcript.cues]
        sentence_count = sum(len(each.transcript.sentences) for each in programmes)
        self.counts.update(programmes=len(programmes), cues=len(cues), sentences=sentence_count)
        if self.stage == Stage.PREVIEW:
            names = (text for each in programmes for text in (each.name, each.external_id, each.digest))
            self.session.previewed.update(filter(None, names))
            return
        # Tokenising happens outside transactions, and so fills the rests between them.
        tokens = (cue_tokens(batch) for batch in in_batches(cues))
        if len(cues) > ROWS:
            self._store(programmes, tokens)
        elif cues:
            ready = list(tokens)
            with self.session.pacer.turn():  # A commit costs as much as a hundred cues, so a usual file gets one.
                self._store(programmes, iter(ready))

    def _store(self, programmes: Sequence[NewProgramme], tokens: Iterator[list[str]]) -> None:
        for batch in in_batches(programmes):
            self._add_programmes(batch)
        transcripts = [programme.transcript for programme in programmes]
        cues = [(each.programme_id, at, cue) for each in transcripts for at, cue in enumerate(each.cues)]
        ids: list[int] = []
        for rows, words in zip(in_batches(cues), tokens, strict=True):
            with self.session.pacer.turn():
                new_ids = insert_cues(rows)
                index_cues(self.project.pk, zip(new_ids, (row[0] for row in rows), words, strict=True))
            ids += new_ids
            # Reading was about a third of the work.
            self.session.step(len(rows) / len(cues) * self.part_size * 2 / 3)
        first = 0
        for transcript in transcripts:
            transcript.ids, first = ids[first : first + len(transcript.cues)], first + len(transcript.cues)
        sentences = [
            (each.programme_id, at, one, each.ids) for each in transcripts for at, one in enumerate(each.sentences)
        ]
        for some in in_batches(sentences):
            with self.session.pacer.turn():
                insert_sentences(some)
            self.session.step()

    def _add_programmes(self, programmes: Sequence[NewProgramme]) -> None:
        rows = [
            (each.name, each.external_id, len(each.transcript.cues), each.transcript.duration) for each in programmes
        ]
        shared = {"project": self.project, "file_name": base_name(self.file.name)[-300:], "published": False}
        with self.session.pacer.turn():
            ids = insert_rows(Programme, ["title", "external_id", "cue_count", "duration"], rows, **shared)
            sources = [(pk, each.name, each.digest) for pk, each in zip(ids, programmes, strict=True)]
            insert_rows(Source, ["programme_id", "name", "digest"], sources, import_record=self.session.record)
        self.own.update(ids)
        self.session.programmes.update(ids)
        for pk, programme in zip(ids, programmes, strict=True):
            programme.transcript.programme_id = pk
        self.session.step()

    def label(self, makers: Sequence[Callable[[], Mark | Description]], on: Collection[Known] = ()) -> None:
        """Store labels: on new programmes, or within `changing` on those in `on`."""
        kind = "marks" if self.project.task == Task.SEGMENTS else "descriptions"
        if self.stage == Stage.PREVIEW and not on:
            self.counts[kind] += len(makers)
            return
        published = {programme.pk for programme in on if programme.published}
        for batch in in_batches(makers, 500):
            labels = [make() for make in batch]
            self.session.programmes.update(label.programme_id for label in labels)
            self.session.categories.update(label.category_id for label in labels if isinstance(label, Mark))
            with self.session.pacer.turn():
                stored = store_labels(self.project, labels, beside_people=bool(published))
                added = [(label.pk,) for label in labels if label.pk and label.programme_id in published]
                insert_rows(Addition, ["label_id"], added, import_record=self.session.record)
            self.counts.update({kind: stored.added, "relabelled": stored.changed})
            self.session.step()

    def finished_report(self) -> Report:
        report, counts = self.report, +self.counts
        report.counts = dict(counts)
        if report.error:
            report.outcome, report.counts, report.sample = Report.Outcome.FAILED, {}, []
        elif counts.keys() & {"corrected", "relabelled", "updated"} and "programmes" not in counts:
            report.outcome = Report.Outcome.CHANGED
        elif counts.keys() & {"programmes", "marks", "descriptions"}:
            report.outcome = Report.Outcome.ADDED
        return report
