"""The `togaki` command.

A command is a module with `add_arguments(parser)`, which sets a `run` default on the parser or on its subparsers.
`run(arguments)` returns or yields dictionaries, which are printed as JSON Lines. Any other name goes to Django.
The database is migrated first, unless the parser sets a `migrate` default of `False`.
"""

import argparse
import gc
import io
import json
import os
import sys
from importlib import import_module
from typing import NamedTuple, NoReturn

import django
from django.core.exceptions import ImproperlyConfigured
from django.db.utils import OperationalError

from annotator.text.messages import InputError
from togaki.environment import use_carried_models


class Command(NamedTuple):
    module: str
    summary: str
    needs_database: bool = True


COMMANDS = {
    "serve": Command("togaki.commands.serve", "migrate, then run the web server and the workers"),
    "web": Command("togaki.commands.web", "run the web server alone"),
    "worker": Command("togaki.commands.worker", "run one worker"),
    "backup": Command("togaki.commands.backup", "write the database and every file to one zip, while running"),
    "restore": Command("togaki.commands.restore", "fill an empty installation from a backup"),
    "doctor": Command("togaki.commands.doctor", "check the database, broker, workers, disk and models"),
    "fetch-models": Command("togaki.commands.fetch_models", "download the pretrained models", needs_database=False),
    "project": Command("annotator.projects.cli.project", "add, list, delete or restore projects"),
    "user": Command("annotator.projects.cli.user", "add a person, give roles or rights, or reset a password"),
    "import": Command("annotator.transfer.cli.files", "import files into a project"),
    "imports": Command("annotator.transfer.cli.imports", "sync an archive; list, undo, delete, restore or clean"),
    "export": Command("annotator.exports.cli", "write a project's entries to standard output"),
    "read": Command("annotator.formats.cli", "print a caption file's cues or sentences", needs_database=False),
    "media": Command("annotator.media.cli", "find a video's shots, transcribe or describe it", needs_database=False),
    "classifier": Command("classifier.cli", "fit, apply and scan with a segment classifier", needs_database=False),
    "rewriter": Command("rewriter.cli", "fit, apply and score a caption rewriter", needs_database=False),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def main(argv: list[str] | None = None) -> None:
    name, *rest = (sys.argv[1:] if argv is None else argv) or ["--help"]
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "togaki.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # JSON Lines is UTF-8, whatever the locale
    if name in ("-h", "--help", "help"):
        print(_usage())
        return
    try:
        use_carried_models()
        if name in COMMANDS:
            _run(name, rest)
        else:
            from django.core.management import execute_from_command_line

            execute_from_command_line(["togaki", name, *rest])
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, ImproperlyConfigured, OperationalError) as error:
        sys.exit(" ".join(str(error).split()))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _usage() -> str:
    lines = [f"  {name:<14}{command.summary}" for name, command in COMMANDS.items()]
    footer = "`togaki COMMAND --help` lists its options. Django's own commands, such as `migrate`, work too."
    return "\n".join(["usage: togaki COMMAND ...", "", *lines, "", footer])


def _run(name: str, rest: list[str]) -> None:
    command = COMMANDS[name]
    gc.disable()  # Loading makes no garbage, and looking for some takes a quarter of its time.
    if command.needs_database:
        django.setup()
    parser = Parser(prog=f"togaki {name}", description=command.summary)
    import_module(command.module).add_arguments(parser)
    gc.freeze()
    gc.enable()
    arguments = parser.parse_args(rest)
    if command.needs_database and getattr(arguments, "migrate", True):
        import_module("togaki.upgrade").upgrade()
    for row in arguments.run(arguments) or ():
        print(json.dumps(row, ensure_ascii=False), flush=True)
