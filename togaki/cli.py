"""The `togaki` command.

A command is a module with `add_arguments(parser)`, which sets a `run` default on the parser or on its subparsers.
`run(arguments)` returns or yields dictionaries, which are printed as JSON Lines. Any other name goes to Django.
"""

import argparse
import json
import os
import sys
from importlib import import_module
from typing import NamedTuple, NoReturn

from annotator.text.messages import InputError


class Command(NamedTuple):
    module: str
    summary: str
    needs_database: bool = True


COMMANDS = {
    "read": Command("annotator.formats.cli", "print a caption file's cues or sentences", needs_database=False),
    "classifier": Command("classifier.cli", "fit, apply and scan with a segment classifier", needs_database=False),
    "rewriter": Command("rewriter.cli", "fit, apply and score a caption rewriter", needs_database=False),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def main(argv: list[str] | None = None) -> None:
    name, *rest = (sys.argv[1:] if argv is None else argv) or ["--help"]
    command = COMMANDS[name]
    parser = Parser(prog=f"togaki {name}", description=command.summary)
    import_module(command.module).add_arguments(parser)
    arguments = parser.parse_args(rest)
    try:
        for row in arguments.run(arguments) or ():
            print(json.dumps(row, ensure_ascii=False))
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except InputError as error:
        sys.exit(" ".join(str(error).splitlines()))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
