"""Which programme a video or audio file belongs to."""

from collections import Counter
from typing import Any

from annotator.corpus.models import NO_TEXT, TrackOrigin
from annotator.text.messages import Message
from annotator.transfer.anchors import Transcript
from annotator.transfer.identity.register import Register
from annotator.transfer.parts import Holds, Part
from annotator.transfer.targets import TargetProgramme
from annotator.transfer.translations import names_of_translations, original_of
from annotator.transfer.uploads import base_name, stem


def identify_media(register: Register) -> None:
    names = Counter(stem(part.name) for part in register.parts[Holds.MEDIA])
    for part in register.parts[Holds.MEDIA]:
        name, row, report = stem(part.name), register.delivery.row_of_media.get(part), register.reports[part.file]
        extras = register.extras.pop((part.file, part.name), [])
        programme = _holder_of(register, part, row, is_alone=names[name] == 1)
        if programme is None:
            empty: dict[str, Any] = {"language": NO_TEXT, "origin": TrackOrigin.MEDIA, "digest": NO_TEXT}
            text = extras.pop(0) if extras else None
            text = text or register.delivery.part(part.file, Holds.TEXT, part.name, Transcript([], []), **empty)
            target = register.add(name, (register.rows[row].external_id if row else "") or name, text)
            programme = target.programme
            register.files.add(part.name, target)
        register.used.add(part.file)
        if row:
            register.of_row[row] = programme
        if not programme.media_name:
            programme.media, programme.media_name = part, base_name(part.name)
            programme.media_length, report.counts["media"] = part.duration, report.counts["media"] + 1
            register.given_media.append(programme.tracks[0])
        elif not _has_media(programme, part):
            why = Message("%(title)s has other media. Replace that on its Media tab.", {"title": programme.title})
            report.leave_out(why, None)
            continue
        register.add_extras(programme, extras)


def _holder_of(register: Register, part: Part, row: Part | None, *, is_alone: bool) -> TargetProgramme | None:
    """The one that a person or a manifest names, or else a namesake that it plainly belongs to."""
    if chosen := register.programmes.get(register.delivery.record.corrects.get("")):
        return chosen
    if row:
        named = (
            register.of_row.get(row)
            or register.by_id.get(register.rows[row].external_id)
            or register.find([row]).get(row)
        )
        if named or register.rows[row].external_id:
            return named
    namesakes = register.namesakes(part, stem(part.name), *names_of_translations(part))
    if same := [each for each in namesakes if each.programme.pk and _has_media(each.programme, part)]:
        return same[0].programme
    free = [each for each in namesakes if not each.programme.media_name]
    came_now = {each.programme for each in free if each.brought_by is not None}
    if original := original_of(part, free):
        return original.programme
    return came_now.pop() if is_alone and len(came_now) == 1 else None


def _has_media(programme: TargetProgramme, part: Part) -> bool:
    return (programme.media_name, programme.media_length) == (base_name(part.name), part.duration)
