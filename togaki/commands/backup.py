"""`togaki backup`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from togaki.backup_schedule import back_up_into, note_success
from togaki.backups import verify_backup, write_backup


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="the zip file to write, or a folder of backups that share their files")
    parser.add_argument("--verify", action="store_true", help="check that this zip file is whole, and write nothing")
    # A backup is what one takes before an upgrade, so it must leave the tables as they are.
    parser.set_defaults(run=run, migrate=False)


def run(arguments: Namespace) -> list[dict[str, Any]]:
    if arguments.verify:
        return [{"is_whole": True, "made_at": verify_backup(arguments.file)["made_at"]}]
    counts = back_up_into(arguments.file) if arguments.file.is_dir() else write_backup(arguments.file)
    note_success()
    return [dict(counts)]
