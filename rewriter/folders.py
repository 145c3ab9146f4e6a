"""A run's model folder: a trained rewriter's files, or a note that the run is the rules."""

import json
from pathlib import Path

from annotator.text.messages import InputError
from rewriter.engine import models
from rewriter.engine.interface import Rewriter
from rewriter.engine.rules import RuleRewriter
from rewriter.heldout import check_held_out

RULES_MANIFEST = "rules.json"


def write_rules(folder: Path) -> None:
    (folder / RULES_MANIFEST).write_text(json.dumps({"format": 1}), encoding="utf-8")


def load(folder: Path) -> Rewriter:
    if (folder / RULES_MANIFEST).is_file():
        return RuleRewriter()
    try:
        return models.load(folder)
    except InputError as error:
        # Where the server keeps its files is no use to a member.
        raise InputError(error.message.template, **error.message.values) from error


def check(folder: Path) -> None:
    """Raise an `InputError` unless an uploaded folder loads and can rewrite a caption."""
    check_held_out(folder)
    rewriter = load(folder)
    try:
        rewriter.rewrite(["A man opens a door and waves."])
    except InputError:
        raise
    except (RuntimeError, ValueError, TypeError, LookupError, AttributeError) as error:
        raise InputError("This rewriter's files are damaged (%(cause)s).", cause=type(error).__name__) from error
