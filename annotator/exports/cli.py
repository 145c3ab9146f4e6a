"""`togaki export`."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from annotator.corpus.services import find_programme
from annotator.exports.services import export_entries
from annotator.formats.writers import WRITERS
from annotator.projects.cli import find_project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="ID", type=int)
    parser.add_argument("--format", choices=list(WRITERS), default="csv")
    parser.add_argument("--programme", metavar="ARCHIVE_ID", help="default: every programme")
    parser.add_argument("--category", default="", help="such as place, person or action")
    parser.add_argument("--without-bulk", action="store_true", help="leave out entries that were accepted in bulk")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> list[dict[str, Any]]:
    project = find_project(arguments.project)
    programme = find_programme(project, arguments.programme) if arguments.programme else None
    options = {"programme": programme, "category": arguments.category, "bulk": not arguments.without_bulk}
    sys.stdout.buffer.writelines(export_entries(project, arguments.format, **options, by=None).chunks)
    return []
