"""Which programme a table's rows are about: details, passages, captions, marks and actions."""

from collections import defaultdict

from django.db import connection

from annotator.corpus.models import Track, TrackKind
from annotator.formats.clock import Clock
from annotator.text.messages import InputError, Message
from annotator.transfer.anchors import is_rewording
from annotator.transfer.identity.register import Refusal, Register
from annotator.transfer.pairs import Caption
from annotator.transfer.parts import Holds, Part
from annotator.transfer.targets import Target, TargetProgramme
from annotator.transfer.uploads import stem


def _leave_out(register: Register, part: Part, *, unclear: bool) -> None:
    why = Message("There is no programme %(name)s, so its rows were left out.", {"name": part.name})
    if unclear:
        register.used.add(part.file)
        why = Message(
            "%(name)s could be several programmes, so its rows were left out. Give its folder or archive id.",
            why.values,
        )
    register.reports[part.file].leave_out(why, part.line, part.size)


def identify_details(register: Register) -> None:
    found = register.find([part for part in register.rows if part not in register.of_row])
    for part, row in register.rows.items():
        holder = register.by_id.get(row.external_id)
        programme = register.of_row.get(part) or (found.get(part) if row.file else None) or holder or found.get(part)
        if programme is None:
            _leave_out(register, part, unclear=part in found)
        elif holder not in (None, programme):
            register.used.add(part.file)
            values = {"id": row.external_id, "title": holder and holder.title}
            register.reports[part.file].leave_out(
                Message("The archive id %(id)s belongs to %(title)s.", values), part.line
            )
        else:
            programme.frame_rate = str(row.rate or programme.frame_rate)
            programme.start_timecode = row.start_timecode or programme.start_timecode
            if row.rate or row.start_timecode:
                _check_timing(programme, part)
            if row.external_id:
                register.by_id[row.external_id] = programme
            register.give(programme.tracks[0], part)


def identify_passages(register: Register) -> None:
    """Segments and pairs join the programme that they name, or begin it."""
    parts = [part for part in register.parts[Holds.CAPTIONS] + register.parts[Holds.SEGMENTS] if part.name]
    found = register.find([part for part in parts if not part.stands_alone])
    for part in parts:
        # The segment "1" is not about 1.srt.
        begun = (each for each in register.by_name.get(part.name, ()) if each.digest == "" and each.kind == part.kind)
        programme = found.get(part)
        if target := programme.track_for(part.kind) if programme else next(begun, None):
            register.give(target, part)
        elif programme:
            register.add_track(programme, part.name, part)
        elif part in found:
            _leave_out(register, part, unclear=True)
        else:
            register.add(part.name, part.name, part)


def identify_loose_captions(register: Register) -> None:
    """Captions with no video are found by their id. The text must be the same, or a correction in the same file."""
    parts = [part for part in register.parts[Holds.CAPTIONS] if not part.name]
    in_several_files = len({part.file for part in parts}) > 1
    seen: dict[tuple[str, str], Target] = {}
    for part in parts:
        captions: list[Caption] = register.delivery.content(part)
        file_name, groups = stem(register.reports[part.file].name), defaultdict(list)
        stored = _cues_named(register, [row.external_id for row, _, _ in captions])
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
                else register.delivery.part(part.file, part.holds, "", group, kind=part.kind, language=part.language)
            )
            if target:
                register.give(target, own)
            else:
                target = register.add(f"{file_name} {group[0][0].external_id}"[:300], "", own)
                seen |= {(row.external_id, row.text): target for row, _, _ in group if in_several_files}


def _cues_named(register: Register, ids: list[str]) -> dict[str, list[tuple[Target, str]]]:
    with connection.cursor() as cursor:  # The ORM takes longer to write so long a list than the database to answer.
        places = ",".join(["%s"] * len(ids))
        named = f"external_id IN ({places}) AND external_id > ''"  # The index holds only cues that have an id.
        cursor.execute(f"SELECT external_id, track_id, text FROM corpus_cue WHERE {named}", ids)
        rows = cursor.fetchall()
    if unknown := {track_id for _, track_id, _ in rows} - register.stored.keys():
        register.fetch(
            Track.objects.filter(project=register.project_id, pk__in=unknown).values_list("programme", flat=True)
        )
    found = defaultdict(list)
    for name, track_id, text in rows:
        if (target := register.stored.get(track_id)) and target.kind == TrackKind.PICTURE:
            found[name].append((target, text))
    return found


def identify_marks(register: Register) -> None:
    found = register.find(parts := register.parts[Holds.MARKS])
    for part in parts:
        if (programme := found.get(part)) is None:
            _leave_out(register, part, unclear=part in found)
        elif target := programme.track_for(TrackKind.SPEECH):
            register.give(target, part)
        else:
            why = Message("%(title)s has no speech to mark, so its rows were left out.", {"title": programme.title})
            register.reports[part.file].leave_out(why, part.line, part.size)


def identify_actions(register: Register) -> None:
    """The label files cover many more videos than any project, so those that it lacks are passed over."""
    for part in register.parts[Holds.ACTIONS]:
        for name in (part.name, f"v_{part.name}"):
            programme = register.by_id.get(name) or next(
                (each.programme for each in register.by_name.get(name, ())), None
            )
            if programme and (target := programme.track_for(TrackKind.PICTURE)):
                register.give(target, part)


def _check_timing(programme: TargetProgramme, part: Part) -> None:
    try:
        Clock(programme.frame_rate, programme.start_timecode).check()
    except InputError as error:
        raise Refusal(part.file, InputError(error.message.template, line=part.line, **error.message.values)) from None
