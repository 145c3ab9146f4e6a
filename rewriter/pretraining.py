"""Pre-training sets: uploading, checking, reading and deleting them."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.dispatch import receiver

from annotator.accounts.models import User
from annotator.formats import Pair, read_split_pairs
from annotator.formats.split_pairs import partner_name
from annotator.jobs.models import Job
from annotator.jobs.services import start_job
from annotator.projects.audit import audit
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.text.messages import InputError
from annotator.text.progress import Progress
from annotator.transfer.forgetting import project_forgotten
from rewriter.engine.interface import Example
from rewriter.models import PretrainingSet

JOB_KIND = "rewriter.pretraining"
MOST_FILES = 20
MOST_MEGABYTES = 500


def upload_pretraining(project: Project, files: Sequence[File], *, by: User | None) -> Job:
    """Store split-and-rephrase files, and queue the job that checks them and makes a set of each corpus."""
    require(by, Can.TRAIN, project)
    named = {PurePath(file.name or "").name: file for file in files}
    if not 0 < len(files) <= MOST_FILES or sum(file.size for file in files) > MOST_MEGABYTES * 2**20:
        raise InputError(
            "Upload from 1 to %(files)s files, of at most %(size)s MB in all.", files=MOST_FILES, size=MOST_MEGABYTES
        )
    if len(named) < len(files):
        raise InputError("Two of the files have the same name.")
    for name in named:
        if (partner := partner_name(name)) and partner not in named:
            raise InputError("Its other half, %(partner)s, is needed too.", partner=partner, file=name)
        if project.pretraining_sets.filter(name=_set_name(name)).exists():
            raise InputError("A set of this name is here already. Delete that one, or rename the file.", file=name)
    stored = {name: default_storage.save(f"pretraining/{uuid.uuid4()}", file) for name, file in named.items()}
    return start_job(JOB_KIND, project, {"files": stored}, by=by, subject=", ".join(named))


def _set_name(file_name: str) -> str:
    """The two halves of a corpus share their stem."""
    return (PurePath(file_name).stem if partner_name(file_name) else file_name)[:200]


def add_sets(job: Job, progress: Progress) -> list[PretrainingSet]:
    """Make the sets of an upload: all of them, or none if a file is faulty."""
    stored: dict[str, str] = job.parameters["files"]
    corpora: dict[str, dict[str, str]] = {}
    for name, path in stored.items():
        corpora.setdefault(_set_name(name), {})[name] = path
    details: dict[str, dict[str, Any]] = {}
    try:
        for name, files in corpora.items():
            progress.step(len(details), len(corpora))
            pairs = _read(files)
            details[name] = {
                "files": files,
                "pairs": len(pairs),
                "first_source": pairs[0].caption,
                "first_sentences": pairs[0].sentences or (),
                "created_by": job.created_by,
            }
    except InputError:
        _discard(stored.values())
        raise
    with transaction.atomic():
        audit(job.project, job.created_by, "Added pre-training sets: %(names)s", names=", ".join(details))
        sets = job.project.pretraining_sets
        return [sets.update_or_create(name=name, defaults=fields)[0] for name, fields in details.items()]


@transaction.atomic
def delete_pretraining_set(pretraining_set: PretrainingSet, *, by: User | None) -> None:
    """Remove a set and its files. Runs that were trained on it keep working."""
    project = pretraining_set.project
    require(by, Can.TRAIN, project)
    for run in project.runs.filter(ready_at=None, is_uploaded=False).select_related("job"):
        if run.job and run.job.is_active and pretraining_set.name in run.options.get("pretraining", ()):
            raise InputError("Run %(number)s is training on this set. Wait for it, or cancel it.", number=run.number)
    audit(project, by, "Deleted the pre-training set %(name)s", name=pretraining_set.name)
    pretraining_set.delete()
    transaction.on_commit(lambda: _discard(pretraining_set.files.values()))


def pretraining_examples(project: Project, names: Sequence[str]) -> list[Example]:
    sets = {one.name: one for one in project.pretraining_sets.all()}
    if missing := [name for name in names if name not in sets]:
        raise InputError("The pre-training set %(name)s has been deleted. Start a new run.", name=missing[0])
    return [Example(pair.caption, pair.sentences or ()) for name in names for pair in _read(sets[name].files)]


def _read(files: Mapping[str, str]) -> list[Pair]:
    contents = {}
    for name, path in files.items():
        if not default_storage.exists(path):
            raise InputError("The file is no longer stored. Upload it again.", file=name)
        with default_storage.open(path) as file:
            contents[name] = file.read()
    return read_split_pairs(contents)


def _discard(paths: Iterable[str]) -> None:
    for path in paths:
        default_storage.delete(path)


@receiver(project_forgotten)
def discard_all(project: Project, **_: Any) -> None:
    for each in project.pretraining_sets.all():
        _discard(each.files.values())
