"""`togaki classifier`: fit, predict, scan, and the paper's experiment. None of them needs a database."""

import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from annotator.formats import read_cues, read_segments
from annotator.text.messages import InputError
from annotator.text.progress import ConsoleProgress
from annotator.text.sentences import join_cues
from classifier.engine.categories import CATEGORIES, Category
from classifier.engine.model import Classifier
from classifier.engine.options import DEFAULT_EMBEDDING, DEFAULT_POSITIVE_SHARE, NUMBERS, PRESETS, Options
from classifier.engine.parsing import PARSERS
from classifier.engine.scanning import scan
from classifier.engine.trees import Example, check_enough
from classifier.engine.words import as_written, normalise

Rows = Iterator[dict[str, Any]]


def add_arguments(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="{fit,predict,scan,experiment}")

    fitting = commands.add_parser("fit", help="fit a classifier to labelled segments")
    fitting.add_argument("segments", metavar="SEGMENTS.jsonl", type=Path)
    fitting.add_argument("folder", metavar="DIR", type=Path)
    fitting.add_argument("--preset", choices=PRESETS, default=PRESETS[0])
    fitting.add_argument(
        "--embedding",
        metavar="MODEL",
        nargs="?",
        default="",
        const=DEFAULT_EMBEDDING,
        help=f"add a sentence-embedding model to best, by hub name or folder (alone: {DEFAULT_EMBEDDING})",
    )
    _add_options(fitting)
    fitting.set_defaults(run=run_fit)

    predicting = commands.add_parser("predict", help="label segments")
    predicting.add_argument("folder", metavar="DIR", type=Path)
    predicting.add_argument("segments", metavar="SEGMENTS.jsonl", type=Path)
    predicting.set_defaults(run=run_predict)

    scanning = commands.add_parser("scan", help="find segments in caption files")
    scanning.add_argument("folder", metavar="DIR", type=Path)
    scanning.add_argument("files", metavar="FILE", nargs="+")
    scanning.add_argument(
        "--positive-share",
        metavar="SHARE",
        type=_share,
        default=DEFAULT_POSITIVE_SHARE,
        help="the share of candidates expected to be positive (default: %(default)s)",
    )
    scanning.add_argument(
        "--threshold", metavar="P", type=_probability, help="the lowest score to print (default: best expected F1)"
    )
    scanning.set_defaults(run=run_scan)

    comparing = commands.add_parser("experiment", help="repeat the paper's table 2: GibbsBoost against AdaBoost")
    comparing.add_argument("segments", metavar="SEGMENTS.jsonl", type=Path)
    comparing.add_argument("--trials", metavar="N", type=int, choices=range(1, 101), default=5)
    _add_options(comparing, without="folds")
    comparing.set_defaults(run=run_experiment)


def _add_options(parser: ArgumentParser, without: str = "") -> None:
    parser.add_argument("--category", choices=list(CATEGORIES), default="place")
    parser.add_argument("--parser", choices=PARSERS, default=PARSERS[0])
    for option in NUMBERS:
        if option.name != without:
            parser.add_argument(
                f"--{option.name.replace('_', '-')}",
                metavar="N",
                type=type(option.default),
                default=option.default,
                help=f"{option.metadata['summary']}; default {option.default}",
            )


def _probability(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError("must be from 0 to 1")
    return float(text)


def _share(text: str) -> float:
    if not 0 < float(text) < 1:
        raise ArgumentTypeError("must be more than 0 and less than 1")
    return float(text)


def _options(arguments: Namespace) -> Options:
    return Options(
        **{option.name: getattr(arguments, option.name) for option in fields(Options) if option.name in arguments}
    )


def _examples(path: Path, training_for: Category | None = None) -> list[Example]:
    """A file's segments. For training, those that are unsure or of another category are left out."""
    examples = []
    segments = read_segments(str(path), path.read_bytes(), labelled=training_for is not None)
    for segment in segments:
        if training_for and (segment.label == "unsure" or segment.category not in (None, "", training_for.name)):
            continue
        key = normalise(segment.key)
        if not key:
            raise InputError('"%(field)s" is missing.', field="key", file=str(path), line=segment.line)
        if not any(key in normalise(sentence) for sentence in segment.sentences):
            raise InputError(
                'The key term "%(key)s" is not in its segment.', key=key, file=str(path), line=segment.line
            )
        examples.append(Example(segment.sentences, key, segment.label == "positive", segment.programme, segment.id))
    if training_for:
        if len(examples) < len(segments):
            ConsoleProgress().log(
                "Left out %(count)s segments that are unsure or not in the category %(category)s.",
                count=len(segments) - len(examples),
                category=training_for.name,
            )
        check_enough(examples, file=str(path))
    return examples


def run_fit(arguments: Namespace) -> Rows:
    options, category = _options(arguments), CATEGORIES[arguments.category]
    examples = _examples(arguments.segments, category)
    arguments.folder.mkdir(parents=True, exist_ok=True)  # A folder that cannot be made should not cost a fit.
    from classifier.engine.training import fit

    started, cpu_started = time.perf_counter(), time.process_time()
    classifier = fit(examples, category, options, ConsoleProgress())
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    classifier.save(arguments.folder)
    yield {
        "preset": options.preset,
        "category": category.name,
        "segments": len(examples),
        "positives": int(classifier.labels.sum()),
        "subtrees": classifier.report.pool,
        "weak_learners": len(classifier.subtrees.subtrees),
        "accuracy": round(classifier.accuracy.value, 4),
        "seconds": round(seconds, 3),
        "cpu_seconds": round(cpu_seconds, 3),
    }


def run_predict(arguments: Namespace) -> Rows:
    classifier, examples = Classifier.load(arguments.folder), _examples(arguments.segments)
    for example, score in zip(examples, classifier.predict(examples), strict=True):
        score = round(score, 6)
        yield {"id": example.id, "label": "positive" if score >= 0.5 else "negative", "score": score}


def run_scan(arguments: Namespace) -> Rows:
    classifier = Classifier.load(arguments.folder)
    for name in arguments.files:
        sentences = join_cues(read_cues(name, Path(name).read_bytes()))
        for found in scan(
            classifier, sentences, positive_share=arguments.positive_share, threshold=arguments.threshold
        ):
            within = sentences[found.first : found.last + 1]
            text = "".join(one.text if one.text.endswith("。") else f"{one.text} " for one in within).strip()
            yield {
                "file": name,
                "start": within[0].start,
                "end": within[-1].end,
                "key": as_written(found.key, text),
                "score": round(found.score, 6),
                "text": text,
            }


def run_experiment(arguments: Namespace) -> Rows:
    options, category = _options(arguments), CATEGORIES[arguments.category]
    examples = _examples(arguments.segments, category)
    from classifier.engine.experiment import experiment

    yield from experiment(examples, category, options, arguments.trials, ConsoleProgress())
