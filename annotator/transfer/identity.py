"""Which programme and track each part of a delivery is about. Nothing is replaced on a guess."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from django.db import connection
from more_itertools import chunked

from annotator.corpus.models import NO_TEXT, Programme, Track, TrackKind, TrackOrigin
from annotator.corpus.publishing import free_archive_id
from annotator.formats.clock import Clock
from annotator.formats.records import ManifestRow
from annotator.text.messages import InputError, Message
from annotator.transfer.alignment import SAME_TEXT, Alignment
from annotator.transfer.anchors import Transcript, is_rewording
from annotator.transfer.batches import ROWS
from annotator.transfer.models import Source
from annotator.transfer.pairs import Caption
from annotator.transfer.parts import Holds, Part
from annotator.transfer.paths import STORED, Files, Mention, are_apart, steps_of
from annotator.transfer.reading import Delivery
from annotator.transfer.reports import FileReport
from annotator.transfer.targets import Target, TargetProgramme, stored_targets
from annotator.transfer.translations import names_of_translations, original_of
from annotator.transfer.uploads import base_name, stem


class _Refusal(Exception):
    def __init__(self, file: int, error: InputError) -> None:
        self.file, self.error = file, error


def identify(delivery: Delivery) -> tuple[list[Target], list[FileReport]]:
    """The tracks that a delivery is about, each with its parts, and the files' reports so far."""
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

    def run(self) -> tuple[list[Target], list[FileReport]]:
        self._load()
        self._texts()
        self._media()
        self._details()
        self._passages([part for part in self.parts[Holds.CAPTIONS] + self.parts[Holds.SEGMENTS] if part.name])
        self._loose([part for part in self.parts[Holds.CAPTIONS] if not part.name])
        self._marks()
        self._actions()
        for part in self.parts[Holds.DETAILS] + self.parts[Holds.MARKS] + self.parts[Holds.ACTIONS]:
            if part.file not in self.used:
                raise _Refusal(part.file, _nothing_fits(part))
        self.new.sort(key=lambda target: (not target.is_first, target.parts[0].file))
        touched = [target for target in self.stored.values() if target.parts or target.brought_by is not None]
        return list(dict.fromkeys(self.new + touched + self.given_media)), self.reports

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
        self._fetch(ids)

    def _fetch(self, programme_ids: Iterable[int]) -> None:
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

    def _give(self, target: Target, part: Part) -> None:
        target.parts.append(part)
        self.used.add(part.file)

    def _add(self, name: str, archive_id: str, part: Part) -> Target:
        if archive_id in self.by_id:
            archive_id = free_archive_id(self.project_id, archive_id, self.by_id)
        return self._add_track(TargetProgramme(None, archive_id, name), name, part)

    def _add_track(self, programme: TargetProgramme, name: str, part: Part) -> Target:
        if programme.written:
            self.reports[part.file].note(Message("It becomes another track of %(title)s.", {"title": programme.title}))
        path = part.name if part.holds == Holds.TEXT else ""
        target = Target(programme, None, part.kind, part.language, part.duration, name, path, part.digest, part.origin)
        self.new.append(target)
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
        for part in sorted(unsure, key=lambda part: (not self._named_id(part), part.language != "ja")):
            target = self._twin(part) or self._named(part) or self._earlier_version(part) or self._translation(part)
            self._bring(target or self._newcomer(part), part)

    def _bring(self, target: Target, part: Part) -> None:
        self.used.add(part.file)
        self.files.add(part.name, target)
        if row := self._row_of(part):
            self.of_row[row] = target.programme
        if named := self._named_id(part):
            self.by_id.setdefault(named, target.programme)
        if target.brought_by is None:
            target.brought_by = part.file
            if target.pk and target.digest != part.digest:
                self._give(target, part)
            self._add_extras(target.programme, self.extras.pop((part.file, part.name), []))

    def _add_extras(self, programme: TargetProgramme, parts: list[Part]) -> None:
        """Such a text corrects only the track that the same file gave before."""
        for part in parts:
            if (target := programme.track(part.kind, part.language)) is None:
                self._add_track(programme, stem(part.name), part)
            elif target.digest != part.digest:
                is_its_own = (target.name, target.origin) == (stem(part.name), part.origin) and not target.parts
                if is_its_own and target.brought_by is None and target.path == part.name:
                    self._give(target, part)
                else:
                    values = {"title": programme.title, "language": part.language}
                    why = Message("%(title)s has a track in %(language)s, so this file's was left out.", values)
                    self.reports[part.file].note(why)

    def _chosen(self, part: Part) -> Target | None:
        corrects = self.delivery.record.corrects
        chosen = corrects.get(self.reports[part.file].name if part.is_whole_file else part.name) or corrects.get("")
        return self._track_in(self.programmes.get(chosen), part)

    def _track_in(self, programme: TargetProgramme | None, part: Part) -> Target | None:
        """The track that a text for this programme replaces or begins, unless another file has that."""
        if programme is None:
            return None
        alike = (each for each in programme.tracks if self._is_corrected_by(each, part))
        if target := programme.track(part.kind, part.language) or next(alike, None):
            return target if target.brought_by is None else None
        return self._add_track(programme, stem(part.name), part)

    def _is_corrected_by(self, target: Target, part: Part) -> bool:
        is_alike = target.pk and target.kind == part.kind and target in target.programme.written
        return bool(is_alike) and _corrects(self.delivery.content(part), part.name, target)

    def _twin(self, part: Part) -> Target | None:
        """The same bytes are the same track, unless a manifest gives them another archive id, as for a repeat."""
        named = self._named_id(part)
        for twin in self.by_digest.get(part.digest, ()):
            archive_id = twin.programme.archive_id
            unnamed = archive_id == twin.name and twin.brought_by is None and named not in self.by_id
            replaced = twin.pk and twin.parts
            if (
                (named in ("", archive_id) or unnamed)
                and not replaced
                and self.delivery.record.track_kind in ("", twin.kind)
            ):
                self.reports[part.file].note(
                    Message("The same file is already there, as %(title)s.", {"title": twin.programme.title})
                )
                return twin
        return None

    def _named(self, part: Part) -> Target | None:
        """In the programme whose archive id a manifest gives the file."""
        return self._track_in(self.by_id.get(self._named_id(part)), part)

    def _namesakes(self, part: Part, *names: str) -> list[Target]:
        """A file that a manifest gives an archive id is no kin of a programme that was given another."""
        found = [each for name in names for each in self.by_name.get(name, ())]
        found += [each for name in names if name in self.by_id for each in self.by_id[name].tracks]
        named = self._named_id(part)
        return [each for each in dict.fromkeys(found) if not named or each.programme.archive_id == each.name]

    def _earlier_version(self, part: Part) -> Target | None:
        """The one track of this name whose text the file plainly corrects."""
        if self._named_id(part) in self.by_id:
            return None
        alike = [each for each in self._namesakes(part, stem(part.name)) if self._is_corrected_by(each, part)]
        if len(alike) > 1:
            alike = [each for each in alike if steps_of(each.path or "")[-2:] == steps_of(part.name)[-2:]]
        return alike[0] if len(alike) == 1 else None

    def _translation(self, part: Part) -> Target | None:
        if self._named_id(part):
            return None
        original = original_of(part, self._namesakes(part, stem(part.name), *names_of_translations(part)))
        return original and self._add_track(original.programme, stem(part.name), part)

    def _newcomer(self, part: Part) -> Target:
        name, report = stem(part.name), self.reports[part.file]
        wanted = self._named_id(part) or name
        if namesakes := [each for each in self._namesakes(part, name) if each.pk]:
            report.namesake = namesakes[-1].programme.archive_id if part.is_whole_file else ""
            report.note(
                Message("A programme named %(name)s has quite different text, so this one is new.", {"name": name})
            )
        target = self._add(name, wanted, part)
        if target.programme.archive_id != wanted:
            values = {"id": wanted, "given": target.programme.archive_id}
            report.note(Message("The archive id %(id)s is taken, so this programme has %(given)s.", values))
        return target

    # Media

    def _media(self) -> None:
        names = Counter(stem(part.name) for part in self.parts[Holds.MEDIA])
        for part in self.parts[Holds.MEDIA]:
            name, row, report = stem(part.name), self.delivery.row_of_media.get(part), self.reports[part.file]
            extras = self.extras.pop((part.file, part.name), [])
            programme = self._holder_of(part, row, is_alone=names[name] == 1)
            if programme is None:
                empty: dict[str, Any] = {"language": NO_TEXT, "origin": TrackOrigin.MEDIA, "digest": NO_TEXT}
                text = extras.pop(0) if extras else None
                text = text or self.delivery.part(part.file, Holds.TEXT, part.name, Transcript([], []), **empty)
                target = self._add(name, (self.rows[row].external_id if row else "") or name, text)
                programme = target.programme
                self.files.add(part.name, target)
            self.used.add(part.file)
            if row:
                self.of_row[row] = programme
            if not programme.media_name:
                programme.media, programme.media_name = part, base_name(part.name)
                programme.media_length, report.counts["media"] = part.duration, report.counts["media"] + 1
                self.given_media.append(programme.tracks[0])
            elif not _has_media(programme, part):
                why = Message("%(title)s has other media. Replace that on its Media tab.", {"title": programme.title})
                report.leave_out(why, None)
                continue
            self._add_extras(programme, extras)

    def _holder_of(self, part: Part, row: Part | None, *, is_alone: bool) -> TargetProgramme | None:
        """The one that a person or a manifest names, or else a namesake that it plainly belongs to."""
        if chosen := self.programmes.get(self.delivery.record.corrects.get("")):
            return chosen
        if row:
            named = self.of_row.get(row) or self.by_id.get(self.rows[row].external_id) or self._find([row]).get(row)
            if named or self.rows[row].external_id:
                return named
        namesakes = self._namesakes(part, stem(part.name), *names_of_translations(part))
        if same := [each for each in namesakes if each.programme.pk and _has_media(each.programme, part)]:
            return same[0].programme
        free = [each for each in namesakes if not each.programme.media_name]
        came_now = {each.programme for each in free if each.brought_by is not None}
        if original := original_of(part, free):
            return original.programme
        return came_now.pop() if is_alone and len(came_now) == 1 else None

    # What names a programme

    def _find(self, parts: Sequence[Part]) -> dict[Part, TargetProgramme | None]:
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
            programme = self.of_row.get(part) or (found.get(part) if row.file else None) or holder or found.get(part)
            if programme is None:
                self._leave_out(part, unclear=part in found)
            elif holder not in (None, programme):
                self.used.add(part.file)
                values = {"id": row.external_id, "title": holder and holder.title}
                self.reports[part.file].leave_out(
                    Message("The archive id %(id)s belongs to %(title)s.", values), part.line
                )
            else:
                programme.frame_rate = str(row.rate or programme.frame_rate)
                programme.start_timecode = row.start_timecode or programme.start_timecode
                if row.rate or row.start_timecode:
                    _check_timing(programme, part)
                if row.external_id:
                    self.by_id[row.external_id] = programme
                self._give(programme.tracks[0], part)

    def _passages(self, parts: list[Part]) -> None:
        """Segments and pairs join the programme that they name, or begin it."""
        found = self._find([part for part in parts if not part.stands_alone])
        for part in parts:
            # The segment "1" is not about 1.srt.
            begun = (each for each in self.by_name.get(part.name, ()) if each.digest == "" and each.kind == part.kind)
            programme = found.get(part)
            if target := programme.track_for(part.kind) if programme else next(begun, None):
                self._give(target, part)
            elif programme:
                self._add_track(programme, part.name, part)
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
            stored = self._cues_named([row.external_id for row, _, _ in captions])
            for caption in captions:
                row, known = caption[0], stored.get(caption[0].external_id, ())
                same = [target for target, text in known if text == row.text] or [
                    target
                    for target, text in known
                    if not target.programme.archive_id
                    and target.programme.title.startswith(f"{file_name} ")
                    and is_rewording(text, row.text)
                ]
                groups[same[0] if same else seen.get((row.external_id, row.text))].append(caption)
            for target, group in groups.items():
                own = (
                    part
                    if len(group) == len(captions)
                    else self.delivery.part(part.file, part.holds, "", group, kind=part.kind, language=part.language)
                )
                if target:
                    self._give(target, own)
                else:
                    target = self._add(f"{file_name} {group[0][0].external_id}"[:300], "", own)
                    seen |= {(row.external_id, row.text): target for row, _, _ in group if in_several_files}

    def _cues_named(self, ids: list[str]) -> dict[str, list[tuple[Target, str]]]:
        with connection.cursor() as cursor:  # The ORM takes longer to write so long a list than the database to answer.
            places = ",".join(["%s"] * len(ids))
            named = f"external_id IN ({places}) AND external_id > ''"  # The index holds only cues that have an id.
            cursor.execute(f"SELECT external_id, track_id, text FROM corpus_cue WHERE {named}", ids)
            rows = cursor.fetchall()
        if unknown := {track_id for _, track_id, _ in rows} - self.stored.keys():
            self._fetch(
                Track.objects.filter(project=self.project_id, pk__in=unknown).values_list("programme", flat=True)
            )
        found = defaultdict(list)
        for name, track_id, text in rows:
            if (target := self.stored.get(track_id)) and target.kind == TrackKind.PICTURE:
                found[name].append((target, text))
        return found

    def _marks(self) -> None:
        found = self._find(parts := self.parts[Holds.MARKS])
        for part in parts:
            if (programme := found.get(part)) is None:
                self._leave_out(part, unclear=part in found)
            elif target := programme.track_for(TrackKind.SPEECH):
                self._give(target, part)
            else:
                why = Message("%(title)s has no speech to mark, so its rows were left out.", {"title": programme.title})
                self.reports[part.file].leave_out(why, part.line, part.size)

    def _actions(self) -> None:
        """The label files cover many more videos than any project, so those that it lacks are passed over."""
        for part in self.parts[Holds.ACTIONS]:
            for name in (part.name, f"v_{part.name}"):
                programme = self.by_id.get(name) or next((each.programme for each in self.by_name.get(name, ())), None)
                if programme and (target := programme.track_for(TrackKind.PICTURE)):
                    self._give(target, part)


def _corrects(text: Any, path: str, target: Target) -> bool:
    alignment = Alignment(Transcript.load(target.pk or 0), text)
    if target.brought_by is not None:  # Another file of the import has it, so this can only be the same again.
        return not target.parts and alignment.old.words == text.words
    if target.digest == "":  # It has only the passages that were marked, and this is the whole.
        passages = (cue.text for cue in alignment.old.cues)
        return sum(1 for passage in passages if text.find(passage, None)) >= SAME_TEXT * len(alignment.old.cues)
    return alignment.is_same_text(by_times_too=not are_apart(path, target.path or ""))


def _has_media(programme: TargetProgramme, part: Part) -> bool:
    return (programme.media_name, programme.media_length) == (base_name(part.name), part.duration)


def _check_timing(programme: TargetProgramme, part: Part) -> None:
    try:
        Clock(programme.frame_rate, programme.start_timecode).check()
    except InputError as error:
        raise _Refusal(part.file, InputError(error.message.template, line=part.line, **error.message.values)) from None


def _nothing_fits(part: Part) -> InputError:
    return InputError(
        "No row fits a programme of this project. Import the caption files first, or together with it.", line=part.line
    )
