"""Which track a whole text repeats, corrects or begins."""

from typing import Any

from annotator.text.messages import InputError, Message
from annotator.transfer.alignment import SAME_TEXT, Alignment
from annotator.transfer.anchors import Transcript
from annotator.transfer.identity.register import Refusal, Register
from annotator.transfer.parts import Holds, Part
from annotator.transfer.paths import are_apart, steps_of
from annotator.transfer.targets import Target, TargetProgramme
from annotator.transfer.translations import names_of_translations, original_of
from annotator.transfer.uploads import stem


def identify_texts(register: Register) -> None:
    """What is certain comes first, so that no guess takes a programme or an archive id from it."""
    texts = register.parts[Holds.TEXT]
    if register.delivery.record.corrects.get("") and len(texts) > 1:
        raise Refusal(texts[-1].file, InputError("Only one text can correct a programme."))
    unsure = []
    for part in texts:
        if target := _chosen(register, part) or _twin(register, part) or _named(register, part):
            _bring(register, target, part)
        else:
            unsure.append(part)
    for part in sorted(unsure, key=lambda part: (not register.named_id(part), part.language != "ja")):
        target = (
            _twin(register, part)
            or _named(register, part)
            or _earlier_version(register, part)
            or _translation(register, part)
        )
        _bring(register, target or _newcomer(register, part), part)


def _bring(register: Register, target: Target, part: Part) -> None:
    register.used.add(part.file)
    register.files.add(part.name, target)
    if row := register.row_of(part):
        register.of_row[row] = target.programme
    if named := register.named_id(part):
        register.by_id.setdefault(named, target.programme)
    if target.brought_by is None:
        target.brought_by = part.file
        if target.pk and target.digest != part.digest:
            register.give(target, part)
        register.add_extras(target.programme, register.extras.pop((part.file, part.name), []))


def _chosen(register: Register, part: Part) -> Target | None:
    corrects = register.delivery.record.corrects
    chosen = corrects.get(register.reports[part.file].name if part.is_whole_file else part.name) or corrects.get("")
    return _track_in(register, register.programmes.get(chosen), part)


def _track_in(register: Register, programme: TargetProgramme | None, part: Part) -> Target | None:
    """The track that a text for this programme replaces or begins, unless another file has that."""
    if programme is None:
        return None
    alike = (each for each in programme.tracks if _is_corrected_by(register, each, part))
    if target := programme.track(part.kind, part.language) or next(alike, None):
        return target if target.brought_by is None else None
    return register.add_track(programme, stem(part.name), part)


def _is_corrected_by(register: Register, target: Target, part: Part) -> bool:
    is_alike = target.pk and target.kind == part.kind and target in target.programme.written
    return bool(is_alike) and _corrects(register.delivery.content(part), part.name, target)


def _twin(register: Register, part: Part) -> Target | None:
    """The same bytes are the same track, unless a manifest gives them another archive id, as for a repeat."""
    named = register.named_id(part)
    for twin in register.by_digest.get(part.digest, ()):
        archive_id = twin.programme.archive_id
        unnamed = archive_id == twin.name and twin.brought_by is None and named not in register.by_id
        replaced = twin.pk and twin.parts
        if (
            (named in ("", archive_id) or unnamed)
            and not replaced
            and register.delivery.record.track_kind in ("", twin.kind)
        ):
            register.reports[part.file].note(
                Message("The same file is already there, as %(title)s.", {"title": twin.programme.title})
            )
            return twin
    return None


def _named(register: Register, part: Part) -> Target | None:
    """In the programme whose archive id a manifest gives the file."""
    return _track_in(register, register.by_id.get(register.named_id(part)), part)


def _earlier_version(register: Register, part: Part) -> Target | None:
    """The one track of this name whose text the file plainly corrects."""
    if register.named_id(part) in register.by_id:
        return None
    alike = [each for each in register.namesakes(part, stem(part.name)) if _is_corrected_by(register, each, part)]
    if len(alike) > 1:
        alike = [each for each in alike if steps_of(each.path or "")[-2:] == steps_of(part.name)[-2:]]
    return alike[0] if len(alike) == 1 else None


def _translation(register: Register, part: Part) -> Target | None:
    if register.named_id(part):
        return None
    original = original_of(part, register.namesakes(part, stem(part.name), *names_of_translations(part)))
    return original and register.add_track(original.programme, stem(part.name), part)


def _newcomer(register: Register, part: Part) -> Target:
    name, report = stem(part.name), register.reports[part.file]
    wanted = register.named_id(part) or name
    if namesakes := [each for each in register.namesakes(part, name) if each.pk]:
        report.namesake = namesakes[-1].programme.archive_id if part.is_whole_file else ""
        report.note(Message("A programme named %(name)s has quite different text, so this one is new.", {"name": name}))
    target = register.add(name, wanted, part)
    if target.programme.archive_id != wanted:
        values = {"id": wanted, "given": target.programme.archive_id}
        report.note(Message("The archive id %(id)s is taken, so this programme has %(given)s.", values))
    return target


def _corrects(text: Any, path: str, target: Target) -> bool:
    alignment = Alignment(Transcript.load(target.pk or 0), text)
    if target.brought_by is not None:  # Another file of the import has it, so this can only be the same again.
        return not target.parts and alignment.old.words == text.words
    if target.digest == "":  # It has only the passages that were marked, and this is the whole.
        passages = (cue.text for cue in alignment.old.cues)
        return sum(1 for passage in passages if text.find(passage, None)) >= SAME_TEXT * len(alignment.old.cues)
    return alignment.is_same_text(by_times_too=not are_apart(path, target.path or ""))
