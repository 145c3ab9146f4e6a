"""`togaki backup`."""

from argparse import ArgumentParser
from pathlib import Path

from togaki.backups import write_backup


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="the zip file to write")
    # A backup is what one takes before an upgrade, so it must leave the tables as they are.
    parser.set_defaults(run=lambda arguments: [write_backup(arguments.file)], migrate=False)
