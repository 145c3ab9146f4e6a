"""Which programme each part of a delivery is about. Nothing is replaced on a guess."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from more_itertools import chunked

from annotator.corpus.models import Programme
from annotator.corpus.services import free_archive_id
from annotator.formats.clock import Clock
from annotator.formats.records import ManifestRow
from annotator.text.japanese import JAPANESE
from annotator.text.messages import InputError, Message
from annotator.transfer.alignment import SAME_TEXT, Alignment
from annotator.transfer.anchors import Transcript, is_rewording
from annotator.transfer.batches import ROWS
from annotator.transfer.models import Source
from annotator.transfer.pairs import Caption
from annotator.transfer.paths import STORED, Files, Mention, are_apart, steps_of
from annotator.transfer.reading import Delivery, Holds, Part
from annotator.transfer.reports import FileReport
from annotator.transfer.uploads import stem


@dataclass(slots=True, eq=False)
class Target:
    """A programme that an import adds, with no `pk`, or touches. Its other fields are as in `Source`.

    `digest` is empty for one that is made of segments or pairs, and None for one that was not imported.
    """

    pk: int | None
    archive_id: str
    title: str
    name: str | None
    path: str | None = ""
    digest: str | None = ""
    frame_rate: str = ""
    start_timecode: str = ""
    parts: list[Part] = field(default_factory=list)
    brought_by: int | None = None  # the file that holds its whole text, changed or not

    def parts_with(self, holds: Holds) -> list[Part]:
        return [part for part in self.parts if part.holds == holds]


_FIELDS = [
    "pk",
    "external_id",
    "title",
    "source__name",
    "source__path",
    "source__digest",
    "frame_rate",
    "start_timecode",
]


def stored_targets(project_id: int, **where: Any) -> Iterator[Target]:
    return (Target(*row) for row in Programme.objects.filter(project=project_id, **where).values_list(*_FIELDS))


class _Refusal(Exception):
    def __init__(self, file: int, error: InputError) -> None:
        self.file, self.error = file, error


def identify(delivery: Delivery) -> tuple[list[Target], list[FileReport]]:
    """The programmes that a delivery is about, each with its parts, and the files' reports so far."""
    while True:
        try:
            return _Identifier(delivery).run()
        except _Refusal as refusal:
            delivery.refuse(refusal.file, refusal.error)


class _Identifier:
    def __init__(self, delivery: Delivery) -> None:
        self.delivery, self.project_id = delivery, delivery.project.pk
        self.reports = [report.copy() for report in delivery.reports]
        self.parts: dict[Holds, list[Part]] = defaultdict(list)
        for part in delivery.parts:
            self.parts[part.holds].append(part)
        self.rows: dict[Part, ManifestRow] = {part: delivery.content(part) for part in self.parts[Holds.DETAILS]}
        self.new: list[Target] = []
        self.stored: dict[int | None, Target] = {}
        self.by_id: dict[str, Target] = {}
        self.by_name: dict[str | None, list[Target]] = defaultdict(list)
        self.by_digest: dict[str | None, list[Target]] = defaultdict(list)
        self.files = Files[Target]()
        self.of_row: dict[Part, Target] = {}  # for the manifest's rows that name a file of this import
        self.used: set[int] = set()  # the files of which something fits a programme

    def run(self) -> tuple[list[Target], list[FileReport]]:
        self._load()
        self._texts()
        self._details()
        self._passages([part for part in self.parts[Holds.CAPTIONS] + self.parts[Holds.SEGMENTS] if part.name])
        self._loose([part for part in self.parts[Holds.CAPTIONS] if not part.name])
        self._marks()
        self._actions()
        for part in self.parts[Holds.DETAILS] + self.parts[Holds.MARKS] + self.parts[Holds.ACTIONS]:
            if part.file not in self.used:
                raise _Refusal(part.file, _nothing_fits(part))
        self.new.sort(key=lambda target: target.parts[0].file)
        touched = [target for target in self.stored.values() if target.parts or target.brought_by is not None]
        return self.new + touched, self.reports

    def _load(self) -> None:
        """Fetch every stored programme that a name in the delivery may mean."""
        names = {part.name for part in self.delivery.parts} | {row.external_id for row in self.rows.values()}
        names |= {stem(name) for name in names} | {f"v_{part.name}" for part in self.parts[Holds.ACTIONS]}
        ids = set(self.delivery.record.corrects.values())
        for batch in chunked(list(names - {""}), ROWS):
            ids.update(
                Programme.objects.filter(project=self.project_id, external_id__in=batch)
                .order_by()
                .values_list("pk", flat=True)
            )
            ids.update(Source.objects.filter(name__in=batch).values_list("programme", flat=True))
        for batch in chunked([part.digest for part in self.parts[Holds.TEXT]], ROWS):
            ids.update(Source.objects.filter(digest__in=batch).values_list("programme", flat=True))
        self._fetch(ids)

    def _fetch(self, ids: Iterable[int]) -> None:
        for batch in chunked(sorted(set(ids) - self.stored.keys()), ROWS):
            for target in stored_targets(self.project_id, pk__in=batch):
                self.stored[target.pk] = target
                self._register(target)
                self.files.add(target.path or target.name or target.archive_id, target, STORED)

    def _register(self, target: Target) -> None:
        if target.archive_id:
            self.by_id[target.archive_id] = target
        self.by_name[target.name].append(target)
        if target.digest:
            self.by_digest[target.digest].append(target)

    def _give(self, target: Target, part: Part) -> None:
        target.parts.append(part)
        self.used.add(part.file)

    def _add(self, name: str, archive_id: str, part: Part) -> Target:
        if archive_id in self.by_id:
            archive_id = free_archive_id(self.project_id, archive_id, self.by_id)
        self.new.append(target := Target(None, archive_id, name, name, digest=part.digest))
        self._register(target)
        self._give(target, part)
        return target

    # Whole texts

    def _row_of(self, part: Part) -> Part | None:
        return self.delivery.manifest.get(part.file) if part.is_whole_file else None

    def _named_id(self, part: Part) -> str:
        return self.rows[row].external_id if (row := self._row_of(part)) else ""

    def _texts(self) -> None:
        """What is certain comes first, so that no guess takes a programme or an archive id from it."""
        texts = self.parts[Holds.TEXT]
        if self.delivery.record.corrects.get("") and len(texts) > 1:
            raise _Refusal(texts[-1].file, InputError("Only one text can correct a programme."))
        unsure = []
        for part in texts:
            if target := self._chosen(part) or self._twin(part) or self._named(part):
                self._bring(target, part)
            else:
                unsure.append(part)
        for part in sorted(unsure, key=lambda part: not self._named_id(part)):
            self._bring(self._twin(part) or self._earlier_version(part) or self._newcomer(part), part)

    def _bring(self, target: Target, part: Part) -> None:
        self.used.add(part.file)
        self.files.add(part.name, target)
        if row := self._row_of(part):
            self.of_row[row] = target
        if named := self._named_id(part):
            self.by_id.setdefault(named, target)
        if target.brought_by is None:
            target.brought_by = part.file
            if target.pk and target.digest != part.digest:
                self._give(target, part)

    def _chosen(self, part: Part) -> Target | None:
        corrects = self.delivery.record.corrects
        target = self.stored.get(
            corrects.get(self.reports[part.file].name if part.is_whole_file else part.name) or corrects.get("")
        )
        return target if target and target.brought_by is None else None

    def _twin(self, part: Part) -> Target | None:
        """The same bytes are the same programme, unless a manifest gives them another archive id, as for a repeat."""
        named = self._named_id(part)
        for twin in self.by_digest.get(part.digest, ()):
            unnamed = twin.archive_id == twin.name and twin.brought_by is None and named not in self.by_id
            replaced = twin.pk and twin.parts
            if (named in ("", twin.archive_id) or unnamed) and not replaced:
                self.reports[part.file].note(
                    Message("The same file is already there, as %(title)s.", {"title": twin.title})
                )
                return twin
        return None

    def _named(self, part: Part) -> Target | None:
        """The stored programme whose archive id a manifest gives the file, unless the file is a translation."""
        target = self.by_id.get(self._named_id(part))
        if not target or not target.pk or target.brought_by is not None:
            return None
        texts = Transcript.load(target.pk), self.delivery.content(part)
        return target if len({_is_japanese(text) for text in texts}) == 1 else None

    def _namesakes(self, part: Part) -> list[Target]:
        name = stem(part.name)
        found = dict.fromkeys([*self.by_name.get(name, ()), *filter(None, [self.by_id.get(name)])])
        return [each for each in found if each.pk and not (self._named_id(part) and each.archive_id != each.name)]

    def _earlier_version(self, part: Part) -> Target | None:
        """The one programme of this name whose text the file plainly corrects."""
        if self._named_id(part) in self.by_id:
            return None
        namesakes = self._namesakes(part)
        text = self.delivery.content(part) if namesakes else None
        alike = [each for each in namesakes if _corrects(text, part.name, each)]
        if len(alike) > 1:
            alike = [each for each in alike if steps_of(each.path or "")[-2:] == steps_of(part.name)[-2:]]
        return alike[0] if len(alike) == 1 else None

    def _newcomer(self, part: Part) -> Target:
        name, report = stem(part.name), self.reports[part.file]
        wanted = self._named_id(part) or name
        if namesakes := self._namesakes(part):
            report.namesake = namesakes[-1].archive_id if part.is_whole_file else ""
            report.note(
                Message("A programme named %(name)s has quite different text, so this one is new.", {"name": name})
            )
        target = self._add(name, wanted, part)
        if target.archive_id != wanted:
            values = {"id": wanted, "given": target.archive_id}
            report.note(Message("The archive id %(id)s is taken, so this programme has %(given)s.", values))
        return target

    # What names a programme

    def _find(self, parts: Sequence[Part]) -> dict[Part, Target | None]:
        """The programme that each part names by a file or an archive id, or None if several fit equally well."""
        mentions = {part: Mention(part.name, self.reports[part.file].path) for part in parts}
        matched = self.files.match(mentions.values())
        found: dict[Part, Target | None] = {}
        for part, mention in mentions.items():
            by_file, by_id = matched.get(mention), self.by_id.get(part.name)
            if by_id and not (by_file and by_file.brought_by is not None and by_id.brought_by is None):
                found[part] = by_id
            elif mention in matched:
                found[part] = by_file
            elif (by_stem := self.by_id.get(stem(part.name))) and by_stem.name != stem(part.name):
                found[part] = by_stem  # a file that is named after the archive id
        return found

    def _leave_out(self, part: Part, *, unclear: bool) -> None:
        why = Message("There is no programme %(name)s, so its rows were left out.", {"name": part.name})
        if unclear:
            self.used.add(part.file)
            why = Message(
                "%(name)s could be several programmes, so its rows were left out. Give its folder or archive id.",
                why.values,
            )
        self.reports[part.file].leave_out(why, part.line, part.size)

    def _details(self) -> None:
        found = self._find([part for part in self.rows if part not in self.of_row])
        for part, row in self.rows.items():
            holder = self.by_id.get(row.external_id)
            target = self.of_row.get(part) or (found.get(part) if row.file else None) or holder or found.get(part)
            if target is None:
                self._leave_out(part, unclear=part in found)
            elif holder not in (None, target):
                self.used.add(part.file)
                values = {"id": row.external_id, "title": holder and holder.title}
                self.reports[part.file].leave_out(
                    Message("The archive id %(id)s belongs to %(title)s.", values), part.line
                )
            else:
                target.frame_rate = str(row.rate or target.frame_rate)
                target.start_timecode = row.start_timecode or target.start_timecode
                if row.rate or row.start_timecode:
                    _check_timing(target, part)
                if row.external_id:
                    self.by_id[row.external_id] = target
                self._give(target, part)

    def _passages(self, parts: list[Part]) -> None:
        """Segments and pairs join the programme that they name, or begin it."""
        found = self._find([part for part in parts if not part.stands_alone])
        for part in parts:
            # The segment "1" is not about 1.srt.
            target = found.get(part) or next(
                (each for each in self.by_name.get(part.name, ()) if each.digest == ""), None
            )
            if target:
                self._give(target, part)
            elif part in found:
                self._leave_out(part, unclear=True)
            else:
                self._add(part.name, part.name, part)

    def _loose(self, parts: list[Part]) -> None:
        """Captions with no video are found by their id. The text must be the same, or a correction in the same file."""
        in_several_files = len({part.file for part in parts}) > 1
        seen: dict[tuple[str, str], Target] = {}
        for part in parts:
            captions: list[Caption] = self.delivery.content(part)
            file_name, groups = stem(self.reports[part.file].name), defaultdict(list)
            stored = self._cues_named([row.external_id for row, _ in captions])
            for caption in captions:
                row, known = caption[0], stored.get(caption[0].external_id, ())
                same = [target for target, text in known if text == row.text] or [
                    target
                    for target, text in known
                    if not target.archive_id
                    and target.title.startswith(f"{file_name} ")
                    and is_rewording(text, row.text)
                ]
                groups[same[0] if same else seen.get((row.external_id, row.text))].append(caption)
            for target, group in groups.items():
                own = part if len(group) == len(captions) else self.delivery.part(part.file, part.holds, "", group)
                if target:
                    self._give(target, own)
                else:
                    target = self._add(f"{file_name} {group[0][0].external_id}"[:300], "", own)
                    seen |= {(row.external_id, row.text): target for row, _ in group if in_several_files}

    def _cues_named(self, ids: list[str]) -> dict[str, list[tuple[Target, str]]]:
        with connection.cursor() as cursor:  # The ORM takes longer to write so long a list than the database to answer.
            places = ",".join(["%s"] * len(ids))
            cursor.execute(
                f"SELECT external_id, programme_id, text FROM corpus_cue WHERE external_id IN ({places})", ids
            )
            rows = cursor.fetchall()
        self._fetch(programme_id for _, programme_id, _ in rows)
        found = defaultdict(list)
        for name, programme_id, text in rows:
            if programme_id in self.stored:
                found[name].append((self.stored[programme_id], text))
        return found

    def _marks(self) -> None:
        found = self._find(parts := self.parts[Holds.MARKS])
        for part in parts:
            if target := found.get(part):
                self._give(target, part)
            else:
                self._leave_out(part, unclear=part in found)

    def _actions(self) -> None:
        """The label files cover many more videos than any project, so those that it lacks are passed over."""
        for part in self.parts[Holds.ACTIONS]:
            for name in (part.name, f"v_{part.name}"):
                if target := self.by_id.get(name) or next(iter(self.by_name.get(name, ())), None):
                    self._give(target, part)


def _is_japanese(text: Transcript) -> bool:
    return sum(1 for cue in text.cues if JAPANESE.search(cue.text)) * 4 > sum(1 for cue in text.cues if cue.text)


def _corrects(text: Any, path: str, target: Target) -> bool:
    alignment = Alignment(Transcript.load(target.pk or 0), text)
    if target.brought_by is not None:  # Another file of the import has it, so this can only be the same again.
        return not target.parts and alignment.old.words == text.words
    if target.digest == "":  # It has only the passages that were marked, and this is the whole.
        passages = (cue.text for cue in alignment.old.cues)
        return sum(1 for passage in passages if text.find(passage, None)) >= SAME_TEXT * len(alignment.old.cues)
    return alignment.is_same_text(by_times_too=not are_apart(path, target.path or ""))


def _check_timing(target: Target, part: Part) -> None:
    try:
        Clock(target.frame_rate, target.start_timecode).check()
    except InputError as error:
        raise _Refusal(part.file, InputError(error.message.template, line=part.line, **error.message.values)) from None


def _nothing_fits(part: Part) -> InputError:
    return InputError(
        "No row fits a programme of this project. Import the caption files first, or together with it.", line=part.line
    )
