"""`togaki rewriter`: fit a rewriter, and rewrite captions with one."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from more_itertools import chunked

from annotator.formats import Pair, read_pairs, read_split_pairs
from annotator.formats.split_pairs import partner_name
from annotator.text.messages import InputError, Message
from annotator.text.progress import ConsoleProgress
from rewriter.engine import models
from rewriter.engine.interface import DEPARTURES, PRESETS, TAGS, Example, Options, Rewriter
from rewriter.engine.rules import RuleRewriter
from rewriter.evaluation.cli import add_commands

CHUNK = 2000


def add_arguments(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    defaults = Options()

    fit = commands.add_parser("fit", help="train a rewriter; the same command resumes one that was killed")
    fit.add_argument("pairs", type=Path, metavar="PAIRS.jsonl")
    fit.add_argument("folder", type=Path, metavar="DIR")
    fit.add_argument("--preset", choices=PRESETS, default=defaults.preset)
    fit.add_argument(
        "--pretrain", nargs="+", action="extend", default=[], metavar="FILE", help="split-and-rephrase files"
    )
    fit.add_argument(
        "--undescribed",
        type=Path,
        metavar="CAPTIONS.jsonl",
        help="more captions, for the rules to describe when pairs are few",
    )
    fit.add_argument("--tags", choices=TAGS, default=defaults.tags, help="put an action label before each caption")
    fit.add_argument("--epochs", type=int, metavar="N", help="the most passes over the pairs")
    fit.add_argument("--seed", type=int, default=defaults.seed, metavar="N")
    fit.add_argument("--base-model", default=defaults.base_model, metavar="NAME", help="for best: a hub id or a folder")
    fit.add_argument("--no-rules", dest="ask_rules", action="store_false", help="for best: never ask the rules")
    fit.add_argument("--coverage", action="store_true", help="for the pointer-generator")
    fit.add_argument("--beam-size", type=int, default=defaults.beam_size, metavar="N", help="for the pointer-generator")
    fit.add_argument("--without", nargs="+", choices=DEPARTURES, default=[], help="departures of the pointer-generator")
    fit.add_argument("--as-published", dest="without", action="store_const", const=DEPARTURES, help="without them all")
    fit.set_defaults(run=run_fit)

    predict = commands.add_parser("predict", help="rewrite captions")
    predict.add_argument("folder", metavar="DIR", help="a folder that fit wrote, or the word rules")
    predict.add_argument("captions", type=Path, metavar="CAPTIONS.jsonl")
    predict.add_argument("--details", action="store_true", help="add confidence, notes and copy attention")
    predict.set_defaults(run=run_predict)
    add_commands(commands, read_pretraining)


def run_fit(arguments: Namespace) -> Iterator[dict[str, Any]]:
    options = Options(**{name: getattr(arguments, name) for name in asdict(Options())})
    examples = as_examples(read_pairs(str(arguments.pairs), arguments.pairs.read_bytes()))
    pretraining = read_pretraining(arguments.pretrain)
    more = arguments.undescribed
    undescribed = as_examples(read_pairs(str(more), more.read_bytes(), sentences=False)) if more else []
    try:
        yield models.fit(
            examples,
            arguments.folder,
            options,
            ConsoleProgress(),
            pretraining=pretraining,
            undescribed=undescribed,
            checkpoints=arguments.folder,
        )
    except InputError as error:
        if error.message.file:
            raise
        raise InputError(error.message.template, file=str(arguments.pairs), **error.message.values) from error


def run_predict(arguments: Namespace) -> Iterator[dict[str, Any]]:
    name = str(arguments.captions)
    pairs = read_pairs(name, arguments.captions.read_bytes(), sentences=False)
    rewriter = _rewriter(arguments.folder)
    for chunk in chunked(pairs, CHUNK):
        rewrites = rewriter.rewrite([pair.caption for pair in chunk], [pair.action or "" for pair in chunk])
        for pair, rewrite in zip(chunk, rewrites, strict=True):
            for note in rewrite.notes:
                print(Message(note.template, note.values, name, pair.line), file=sys.stderr)
            row: dict[str, Any] = {"id": pair.id, "sentences": rewrite.sentences}
            if arguments.details:
                row |= asdict(rewrite) | {"notes": [str(note) for note in rewrite.notes]}
            yield row


def as_examples(pairs: Sequence[Pair]) -> list[Example]:
    return [Example(pair.caption, pair.sentences or (), pair.video or "", pair.action or "") for pair in pairs]


def read_pretraining(names: Sequence[str]) -> list[Example]:
    """Naming one half of a corpus in parallel lines is enough, where the other lies beside it."""
    partners = [partner for name in names if (partner := partner_name(name)) and Path(partner).is_file()]
    return as_examples(read_split_pairs({name: Path(name).read_bytes() for name in [*names, *partners]}))


def _rewriter(name: str) -> Rewriter:
    return RuleRewriter() if name == "rules" else models.load(Path(name))
