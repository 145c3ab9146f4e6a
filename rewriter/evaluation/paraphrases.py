"""A project's paraphrase table."""

from pathlib import PurePath
from typing import Any
from uuid import uuid4

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.urls import reverse

from annotator.accounts.models import User
from annotator.jobs.services import cancel_job, start_job
from annotator.projects.audit import audit
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.transfer.forgetting import project_forgotten
from rewriter.engine.evaluation import Paraphrases
from rewriter.evaluation.files import check_size, read_paraphrases
from rewriter.evaluation.models import ParaphraseTable


def upload_table(project: Project, file: File, *, by: User | None) -> ParaphraseTable:
    """A worker reads it. Until that has gone well, the table before it stays in use."""
    require(by, Can.TRAIN, project)
    table = ParaphraseTable(project=project, name=PurePath(file.name or "").name[:200], created_by=by)
    check_size(table.name, file.size)
    table.upload.save(uuid4().hex, file, save=False)
    with transaction.atomic():
        table.save()
        link = reverse("evaluation:home", args=[project.pk])
        table.job = start_job(
            "evaluation.paraphrases", project, {"table": table.pk}, by=by, subject=table.name, link=link
        )
        table.save(update_fields=["job"])
        audit(project, by, "Uploaded the paraphrase table %(name)s", name=table.name)
    return table


def read_table(table: ParaphraseTable) -> None:
    # Updates, not saves: the table may be removed while it is read, and a save would fail or bring it back.
    row = ParaphraseTable.objects.filter(pk=table.pk)
    if table.pairs is None:
        with table.upload.open() as file:
            read = read_paraphrases(table.name, file.read())
        row.update(text=read.as_text(), pairs=read.count, skipped_lines=read.skipped)
    table.upload.delete(save=False)
    if row.update(upload=""):
        for older in tables_of(table.project).filter(pk__lt=table.pk):
            _discard(older)


@transaction.atomic
def remove_table(table: ParaphraseTable, *, by: User | None) -> None:
    """Scores that were made with it stay, and still name it."""
    require(by, Can.TRAIN, table.project)
    audit(table.project, by, "Removed the paraphrase table %(name)s", name=table.name)
    _discard(table)


def tables_of(project: Project) -> QuerySet[ParaphraseTable]:
    return project.paraphrase_tables.defer("text").select_related("job")


def paraphrases_of(project: Project) -> Paraphrases | None:
    table = project.paraphrase_tables.filter(pairs__isnull=False).first()
    if table is None:
        return None
    return Paraphrases((line.partition("\t")[::2] for line in table.text.split("\n")), table.name)


def _discard(table: ParaphraseTable) -> None:
    if table.job:
        cancel_job(table.job, by=None)
    table.upload.delete(save=False)
    table.delete()


@receiver(project_forgotten)
def discard_uploads(project: Project, **_: Any) -> None:
    for table in project.paraphrase_tables.exclude(upload=""):
        table.upload.delete(save=False)
