"""The stored and new tracks that a delivery may mean, and the parts that each has been given so far."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter

from more_itertools import chunked

from annotator.corpus.models import Programme
from annotator.corpus.publishing import free_archive_id
from annotator.formats.records import ManifestRow
from annotator.text.messages import InputError, Message
from annotator.transfer.batches import ROWS
from annotator.transfer.models import Source
from annotator.transfer.parts import Holds, Part
from annotator.transfer.paths import STORED, Files, Mention
from annotator.transfer.reading import Delivery
from annotator.transfer.targets import Target, TargetProgramme, stored_targets
from annotator.transfer.translations import names_of_translations
from annotator.transfer.uploads import stem


class Refusal(Exception):
    def __init__(self, file: int, error: InputError) -> None:
        self.file, self.error = file, error


class Register:
    def __init__(self, delivery: Delivery) -> None:
        self.delivery, self.project_id = delivery, delivery.project.pk
        self.reports = [report.copy() for report in delivery.reports]
        self.parts: dict[Holds, list[Part]] = defaultdict(list)
        self.extras: dict[tuple[int, str], list[Part]] = defaultdict(list)
        for part in delivery.parts:
            (self.extras[part.file, part.name] if part.is_extra else self.parts[part.holds]).append(part)
        self.rows: dict[Part, ManifestRow] = {part: delivery.content(part) for part in self.parts[Holds.DETAILS]}
        self.new: list[Target] = []
        self.stored: dict[int | None, Target] = {}
        self.programmes: dict[int | None, TargetProgramme] = {}  # the stored ones
        self.by_id: dict[str, TargetProgramme] = {}
        self.by_name: dict[str | None, list[Target]] = defaultdict(list)
        self.by_digest: dict[str | None, list[Target]] = defaultdict(list)
        self.files = Files[Target](attrgetter("programme"))
        self.of_row: dict[Part, TargetProgramme] = {}  # for the manifest's rows that name a file of this import
        self.given_media: list[Target] = []
        self.used: set[int] = set()  # the files of which something fits a programme
        self._load()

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
        whole = self.parts[Holds.TEXT] + self.parts[Holds.MEDIA]
        names.update(name for part in whole for name in names_of_translations(part))
        for batch in chunked(list(names - {""}), ROWS):
            ids.update(Source.objects.filter(name__in=batch).values_list("track__programme", flat=True))
        for batch in chunked([part.digest for part in self.parts[Holds.TEXT]], ROWS):
            ids.update(Source.objects.filter(digest__in=batch).values_list("track__programme", flat=True))
        self.fetch(ids)

    def fetch(self, programme_ids: Iterable[int]) -> None:
        for batch in chunked(sorted(set(programme_ids) - self.programmes.keys()), ROWS):
            for target in stored_targets(self.project_id, programme__in=batch):
                self.stored[target.pk], self.programmes[target.programme.pk] = target, target.programme
                self._register(target)
                self.files.add(target.path or target.name or target.programme.archive_id, target, STORED)

    def _register(self, target: Target) -> None:
        if target.programme.archive_id:
            self.by_id[target.programme.archive_id] = target.programme
        self.by_name[target.name].append(target)
        if target.digest:
            self.by_digest[target.digest].append(target)

    def give(self, target: Target, part: Part) -> None:
        target.parts.append(part)
        self.used.add(part.file)

    def add(self, name: str, archive_id: str, part: Part) -> Target:
        if archive_id in self.by_id:
            archive_id = free_archive_id(self.project_id, archive_id, self.by_id)
        return self.add_track(TargetProgramme(None, archive_id, name), name, part)

    def add_track(self, programme: TargetProgramme, name: str, part: Part) -> Target:
        if programme.written:
            self.reports[part.file].note(Message("It becomes another track of %(title)s.", {"title": programme.title}))
        path = part.name if part.holds == Holds.TEXT else ""
        target = Target(programme, None, part.kind, part.language, part.duration, name, path, part.digest, part.origin)
        self.new.append(target)
        self._register(target)
        self.give(target, part)
        return target

    def add_extras(self, programme: TargetProgramme, parts: list[Part]) -> None:
        """Such a text corrects only the track that the same file gave before."""
        for part in parts:
            if (target := programme.track(part.kind, part.language)) is None:
                self.add_track(programme, stem(part.name), part)
            elif target.digest != part.digest:
                is_its_own = (target.name, target.origin) == (stem(part.name), part.origin) and not target.parts
                if is_its_own and target.brought_by is None and target.path == part.name:
                    self.give(target, part)
                else:
                    values = {"title": programme.title, "language": part.language}
                    why = Message("%(title)s has a track in %(language)s, so this file's was left out.", values)
                    self.reports[part.file].note(why)

    def row_of(self, part: Part) -> Part | None:
        return self.delivery.manifest.get(part.file) if part.is_whole_file else None

    def named_id(self, part: Part) -> str:
        return self.rows[row].external_id if (row := self.row_of(part)) else ""

    def namesakes(self, part: Part, *names: str) -> list[Target]:
        """A file that a manifest gives an archive id is no kin of a programme that was given another."""
        found = [each for name in names for each in self.by_name.get(name, ())]
        found += [each for name in names if name in self.by_id for each in self.by_id[name].tracks]
        named = self.named_id(part)
        return [each for each in dict.fromkeys(found) if not named or each.programme.archive_id == each.name]

    def find(self, parts: Sequence[Part]) -> dict[Part, TargetProgramme | None]:
        """The programme that each part names by a file or an archive id, or None if several fit equally well."""
        mentions = {part: Mention(part.name, self.reports[part.file].path) for part in parts}
        matched = self.files.match(mentions.values())
        found: dict[Part, TargetProgramme | None] = {}
        for part, mention in mentions.items():
            by_file, by_id, name = matched.get(mention), self.by_id.get(part.name), stem(part.name)
            came_now = by_file and by_file.brought_by is not None
            if by_id and not (came_now and all(each.brought_by is None for each in by_id.tracks)):
                found[part] = by_id
            elif mention in matched:
                found[part] = by_file.programme if by_file else None
            elif (by_stem := self.by_id.get(name)) and all(each.name != name for each in by_stem.tracks):
                found[part] = by_stem  # a file that is named after the archive id
        return found
