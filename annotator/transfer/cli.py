"""`togaki import`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.files import File

from annotator.formats.archives import is_litter
from annotator.projects.cli import find_project
from annotator.text.messages import InputError, Message
from annotator.text.progress import ConsoleProgress
from annotator.transfer.services import delete_import, finish_import, start_import

MOST_LISTED = 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="ID", type=int)
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="a file, a zip or a folder")
    parser.add_argument("--preview", action="store_true", help="say what would be imported, and store nothing")
    parser.add_argument(
        "--fully-marked", action="store_true", help="sign the programmes off for the categories that the marks cover"
    )
    parser.set_defaults(run=run)


def _opened(paths: list[Path]) -> Iterator[File]:
    for path in paths:
        if path.is_dir():
            yield from _opened(sorted(child for child in path.iterdir() if not is_litter(child.name)))
        else:
            with path.open("rb") as stream:
                yield File(stream, path.name)


def run(arguments: Namespace) -> Iterator[dict[str, Any]]:
    project = find_project(arguments.project)
    record = start_import(
        project, _opened(arguments.files), preview=arguments.preview, fully_marked=arguments.fully_marked, by=None
    )
    finish_import(record, ConsoleProgress())
    reports = record.reports.values_list("name", "error", "notes")
    errors = [Message(**error) for _, error, _ in reports if error]
    notes = [str(Message(**note | {"file": name})) for name, _, own in reports for note in own]
    summary = record.summary | {"errors": [str(error) for error in errors], "notes": notes[:MOST_LISTED]}
    if arguments.preview:
        delete_import(record, by=None)
    if len(errors) < summary["files"]:
        yield summary if arguments.preview else {"id": record.pk} | summary
    if errors:
        raise InputError("%(problems)s", problems=" | ".join(map(str, errors[:20])))
