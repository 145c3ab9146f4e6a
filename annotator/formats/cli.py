"""`togaki read`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotator.formats import read_cues
from annotator.text.sentences import join_cues


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--sentences", action="store_true", help="join the cues into sentences")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> Iterator[dict[str, Any]]:
    cues = read_cues(str(arguments.file), arguments.file.read_bytes())
    for item in join_cues(cues) if arguments.sentences else cues:
        yield {"start": item.start, "end": item.end, "text": item.text}
