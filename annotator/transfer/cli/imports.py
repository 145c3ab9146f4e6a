"""`togaki imports`."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

from annotator.corpus.services import find_programme
from annotator.pages.ids import LARGEST_ID
from annotator.projects.cli import find_project
from annotator.text.messages import InputError, Message
from annotator.transfer import services, syncing
from annotator.transfer.api import ImportSerializer
from annotator.transfer.cli import PREVIEW_HELP, summary_of
from annotator.transfer.models import Import

Rows = Iterable[dict[str, Any]]


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action")
    added = {}
    for name, run, summary in (
        ("list", list_imports, "print each import, also the deleted ones"),
        ("sync", sync, "import what is new or changed in a folder or under an S3 prefix, in batches"),
        ("undo", undo, "undo all that an import changed in earlier programmes"),
        ("delete", delete, "take an import's programmes and labels out of the project"),
        ("restore", restore, "bring a deleted import back"),
        ("clean", clean, "clean stored programmes again from their raw text"),
        ("merge", merge, "say that a programme which came in as new corrects another"),
    ):
        added[name] = action = actions.add_parser(name, help=summary)
        action.add_argument("project", metavar="ID", type=int)
        action.set_defaults(run=run)
    for name in ("undo", "delete", "restore"):
        added[name].add_argument("number", metavar="IMPORT", type=int)
    added["sync"].add_argument("place", metavar="FOLDER", help="or s3://BUCKET/PREFIX")
    added["delete"].add_argument("--confirm", action="store_true", help="go on although people have worked on it")
    added["clean"].add_argument("--programme", metavar="ARCHIVE_ID", help="default: every programme")
    added["merge"].add_argument("programme", metavar="ARCHIVE_ID")
    added["merge"].add_argument("--corrects", metavar="ARCHIVE_ID", required=True)
    for name in ("clean", "merge"):
        added[name].add_argument("--preview", action="store_true", help=PREVIEW_HELP)


def _find(arguments: Namespace) -> Import:
    record = find_project(arguments.project).imports.filter(pk=min(arguments.number, LARGEST_ID)).first()
    if record is None:
        raise InputError("There is no import %(id)s. `togaki imports list` shows them.", id=arguments.number)
    return record


def _finished(record: Import) -> Rows:
    return [ImportSerializer(services.finish_import(record)).data]


def list_imports(arguments: Namespace) -> Rows:
    return (ImportSerializer(record).data for record in find_project(arguments.project).imports.select_related("job"))


def sync(arguments: Namespace) -> Rows:
    """A line for each batch. Then fail, if any file was refused."""
    project = find_project(arguments.project)
    files = syncing.files_to_take(project, arguments.place)
    began, total = time.monotonic(), sum(one.size + 1 for one in files)
    left, bytes_left, refused = len(files), total, 0
    for batch in syncing.in_batches(files):
        record = syncing.take(project, arguments.place, batch)
        errors = [str(Message(**error)) for error in record.reports.values_list("error", flat=True) if error]
        left, refused = left - len(batch), refused + len(errors)
        bytes_left -= sum(one.size + 1 for one in batch)
        seconds = round((time.monotonic() - began) * bytes_left / (total - bytes_left))
        yield {"id": record.pk, **record.summary, "errors": errors, "files_left": left, "seconds_left": seconds}
    if refused:
        raise InputError("Files refused: %(count)s. The others are in.", count=refused)


def undo(arguments: Namespace) -> Rows:
    return _finished(services.undo_import(_find(arguments), by=None))


def restore(arguments: Namespace) -> Rows:
    return _finished(services.restore_import(_find(arguments), by=None))


def delete(arguments: Namespace) -> Rows:
    record = _find(arguments)
    if held := services.warn_or_delete(record, arguments.confirm, by=None):
        counts = ", ".join(f"{name} {count}" for name, count in held.items() if count)
        raise InputError("People have worked on this import: %(counts)s. Add --confirm to delete it.", counts=counts)
    for left in Import.objects.filter(pk=record.pk):
        services.finish_job(left.job)
    return [{"id": record.pk, "state": "deleted"}]


def clean(arguments: Namespace) -> Rows:
    project = find_project(arguments.project)
    programme = find_programme(project, arguments.programme) if arguments.programme else None
    return summary_of(services.start_cleaning(project, programme, preview=arguments.preview, by=None))


def merge(arguments: Namespace) -> Rows:
    project = find_project(arguments.project)
    programme, corrects = (find_programme(project, name) for name in (arguments.programme, arguments.corrects))
    return summary_of(services.start_merge(programme.main_track, corrects, preview=arguments.preview, by=None))
