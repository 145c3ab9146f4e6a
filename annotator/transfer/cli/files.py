"""`togaki import`."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.files import File

from annotator.corpus.models import TrackKind
from annotator.corpus.services import find_programme
from annotator.formats.archives import is_litter
from annotator.formats.containers import is_media
from annotator.media.pieces import Placed
from annotator.media.places import is_allowed
from annotator.projects.cli import find_project
from annotator.transfer.cli import PREVIEW_HELP, summary_of
from annotator.transfer.services import InFolder, start_import


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="ID", type=int)
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="a file, a zip or a folder")
    parser.add_argument("--preview", action="store_true", help=PREVIEW_HELP)
    parser.add_argument(
        "--fully-marked", action="store_true", help="sign the programmes off for the categories that the marks cover"
    )
    parser.add_argument("--corrects", metavar="ARCHIVE_ID", help="the programme whose text the one file replaces")
    parser.add_argument(
        "--kind", choices=TrackKind.values, default="", help="of the tracks; by default their language says"
    )
    parser.set_defaults(run=run)


def _files_in(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from _files_in(sorted(child for child in path.iterdir() if not is_litter(child.name)))
        else:
            yield path


def _opened(paths: list[Path]) -> Iterator[InFolder | Placed]:
    """Each is named by its path from the folder that holds them all."""
    files = [Path(os.path.normpath(path.absolute())) for path in _files_in(paths)]
    on_one_disk = len({file.anchor for file in files}) == 1
    common = Path(os.path.commonpath([file.parent for file in files])) if on_one_disk else None
    for file in files:
        name, folder = str(file.relative_to(common or file.anchor)), common.name if common else ""
        if is_media(name) and is_allowed(str(file)):
            yield Placed(name, file.stat().st_size, str(file), folder)
        else:
            with file.open("rb") as stream:
                yield InFolder(File(stream, name), folder)


def run(arguments: Namespace) -> Iterator[dict[str, Any]]:
    project = find_project(arguments.project)
    corrects = find_programme(project, arguments.corrects) if arguments.corrects else None
    options = {"preview": arguments.preview, "fully_marked": arguments.fully_marked, "corrects": corrects}
    return summary_of(start_import(project, _opened(arguments.files), **options, kind=arguments.kind, by=None))
