"""Clip lists. Only its owner changes one, and the whole project can watch and export a shared one."""

from dataclasses import replace
from typing import Any
from uuid import UUID, uuid4

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.exports.models import Clip, ClipList
from annotator.exports.records import ProgrammeRecords
from annotator.exports.services import Download
from annotator.formats.writers.edits import EDIT_WRITERS, ClipRecord
from annotator.formats.writers.streams import file_name
from annotator.media.files import media_source
from annotator.media.services import snap_to_shots
from annotator.pages.stale import Stale
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError

MOST_CLIPS = 999  # as an EDL numbers them
LONGEST_HANDLES = 60


def lists_for(project: Project, user: User) -> QuerySet[ClipList]:
    return project.clip_lists.filter(Q(owner=user) | Q(shared=True)).select_related("owner")


def clips_of(clip_list: ClipList) -> QuerySet[Clip]:
    return clip_list.clips.select_related("programme").prefetch_related(
        "programme__tracks", "programme__project", "programme__own_fields"
    )


def _hold(clip_list: ClipList, by: User) -> None:
    """Lock it, and make it the list that search adds to."""
    require(by, Can.BROWSE, clip_list.project)
    if clip_list.owner != by:
        raise PermissionDenied
    if not ClipList.objects.filter(pk=clip_list.pk).update(used_at=timezone.now()):
        raise InputError("This clip list has been deleted.")


def _checked(clip_list: ClipList) -> ClipList:
    if not clip_list.name.strip():
        raise InputError("A clip list needs a name.")
    if not 0 <= clip_list.handles <= LONGEST_HANDLES:
        raise InputError("Handles are from 0 to %(most)s seconds.", most=LONGEST_HANDLES)
    return clip_list


def add_list(project: Project, name: str, *, shared: bool = False, handles: float = 0, by: User) -> ClipList:
    require(by, Can.BROWSE, project)
    clip_list = _checked(ClipList(project=project, owner=by, name=name, shared=shared, handles=handles))
    clip_list.save()
    return clip_list


@transaction.atomic
def change_list(clip_list: ClipList, *, by: User, **changes: Any) -> ClipList:
    """Change any of `name`, `shared` and `handles`."""
    _hold(clip_list, by)
    for name, value in changes.items():
        setattr(clip_list, name, value)
    _checked(clip_list).save(update_fields=list(changes))
    return clip_list


@transaction.atomic
def delete_list(clip_list: ClipList, *, by: User) -> None:
    _hold(clip_list, by)
    clip_list.delete()


@transaction.atomic
def current_list(project: Project, *, by: User) -> ClipList:
    """The one that the person used last, or else a new one."""
    return project.clip_lists.filter(owner=by).first() or add_list(project, gettext("My clips"), by=by)


def _check_times(programme: Programme | None, start: float, end: float) -> None:
    if programme is None or not programme.published:
        raise InputError("This clip's programme has been deleted.")
    if (length := programme.length) is None:
        raise InputError("%(title)s has no times, so it cannot be clipped.", title=programme.title)
    clock = programme.main_track.clock
    if start < 0:
        raise InputError(
            "The clip begins before %(title)s does, at %(time)s.", title=programme.title, time=clock.timecode(0)
        )
    if not start < end:
        raise InputError("A clip must end after it begins.")
    if clock.frame(min(end, length + 1)) > clock.frame(length):
        raise InputError(
            "The clip runs past the end of %(title)s, whose last cue ends at %(time)s.",
            title=programme.title,
            time=clock.timecode(length),
        )


def _check_room(clip_list: ClipList) -> None:
    if clip_list.clips.count() >= MOST_CLIPS:
        raise InputError("A list holds at most %(most)s clips.", most=MOST_CLIPS)


@transaction.atomic
def add_clip(
    clip_list: ClipList,
    programme: Programme,
    start: float,
    end: float,
    *,
    uuid: UUID | None = None,
    name: str = "",
    text: str = "",
    note: str = "",
    by: User,
) -> Clip:
    """Put seconds of the media at the end. An id that the list has already gives that clip, back if it was removed."""
    _hold(clip_list, by)
    if known := Clip.with_removed.filter(uuid=uuid or uuid4()).first():
        if known.clip_list.owner != by or known.clip_list.project_id != clip_list.project_id:
            raise InputError("Another clip has this id.")
        return change_clip(known, is_removed=False, by=by)
    _check_times(programme, start, end)
    _check_room(clip_list)
    last = Clip.with_removed.filter(clip_list=clip_list).aggregate(last=Max("position"))["last"] or 0
    name = " ".join((name or text or programme.title).split())[: 300 if name else 60]
    return clip_list.clips.create(
        uuid=uuid or uuid4(),
        position=last + 1,
        programme=programme,
        start=start,
        end=end,
        name=name,
        text=text,
        note=note,
    )


@transaction.atomic
def change_clip(
    clip: Clip, *, number: int | None = None, version: int | None = None, snap: bool = False, by: User, **changes: Any
) -> Clip:
    """Change any of `start`, `end`, `name`, `note` and `is_removed`, or move it to be clip `number`, from 1.

    `snap` widens it to whole shots.
    """
    _hold(clip.clip_list, by)
    clip.refresh_from_db()
    if snap and clip.source:
        times = changes.get("start", clip.start), changes.get("end", clip.end)
        changes["start"], changes["end"] = snap_to_shots(clip.source, *times)
    changes = {name: value for name, value in changes.items() if getattr(clip, name) != value}
    if changes and version not in (None, clip.version):
        raise Stale(
            clip,
            clip.version,
            by,
            theirs=[f"{name}: {getattr(clip, name)}" for name in changes],
            mine=[f"{name}: {value}" for name, value in changes.items()],
        )
    if changes.get("is_removed") is False:
        _check_room(clip.clip_list)
    for name, value in changes.items():
        setattr(clip, name, value)
    if changes.keys() & {"start", "end"}:
        _check_times(clip.programme, clip.start, clip.end)
    clip.save(update_fields=list(changes))
    if number is not None:
        order = list(clip.clip_list.clips.exclude(pk=clip.pk))
        order.insert(max(0, min(number, MOST_CLIPS) - 1), clip)
        for position, each in enumerate(order, 1):
            each.position = position
        Clip.with_removed.bulk_update(order, ["position"], 250)
    return clip


def with_handles(clip: Clip, handles: float) -> tuple[float, float]:
    """They stop at the programme's start and end."""
    length = (clip.source.length if clip.source else None) or 0
    return max(0.0, clip.start - handles), max(clip.end, min(length, clip.end + handles))


def export_clips(clip_list: ClipList, format_name: str, *, site: str = "http://localhost", by: User) -> Download:
    require(by, Can.BROWSE, clip_list.project)
    programme_record, records = ProgrammeRecords(clip_list.project, site), []
    for number, clip in enumerate(clips_of(clip_list), 1):
        if (source := clip.source) is None:
            raise InputError(
                "The programme of clip %(number)s has been deleted. Remove that clip first.", number=number
            )
        programme = programme_record(source.main_track)
        if source.media and not source.media_url:
            programme = replace(programme, media_url=site.rstrip("/") + media_source(source))
        times = with_handles(clip, clip_list.handles)
        records.append(ClipRecord(number, programme, *times, source.length or 0, clip.name, clip.note, clip.text))
    if not records:
        raise InputError("This list has no clips yet.")
    suffix, content_type, chunks = EDIT_WRITERS[format_name](clip_list.name, records)
    return Download(file_name(clip_list.name) + suffix, content_type, chunks)
