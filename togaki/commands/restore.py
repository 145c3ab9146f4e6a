"""`togaki restore`."""

from argparse import ArgumentParser
from pathlib import Path

from togaki.backups import restore_backup


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a zip file from `togaki backup`")
    parser.set_defaults(run=lambda arguments: [restore_backup(arguments.file)], migrate=False)
