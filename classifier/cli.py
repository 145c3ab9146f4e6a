"""`togaki classifier`: fit, predict, scan, and the paper's experiment. None of them needs a database."""

import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from annotator.formats import read_segments
from annotator.formats.reading import read_file
from annotator.gazetteer.proposing import Proposer
from annotator.gazetteer.subjects import PLACE
from annotator.text.messages import InputError
from annotator.text.progress import ConsoleProgress
from classifier.engine.categories import CATEGORIES, Category
from classifier.engine.lessons import Lessons
from classifier.engine.model import Classifier
from classifier.engine.options import DEFAULT_EMBEDDING, DEFAULT_POSITIVE_SHARE, NUMBERS, PRESETS, Options
from classifier.engine.parsing import PARSERS
from classifier.engine.scanning import scan
from classifier.engine.trees import Example, check_enough
from classifier.engine.words import as_written, normalise
from classifier.marked_files import marked_files, read_sentences

Rows = Iterator[dict[str, Any]]
STARTER = "starter"


def add_arguments(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="{fit,predict,scan,experiment}")

    fitting = commands.add_parser("fit", help="fit a classifier to labelled segments, or to marked programmes")
    fitting.add_argument("labels", metavar="SEGMENTS.jsonl|MARKS.csv", type=Path)
    fitting.add_argument("folder", metavar="DIR", type=Path)
    fitting.add_argument(
        "--programmes",
        metavar="FOLDER",
        type=Path,
        help="the fully marked caption files of MARKS.csv: whatever the table leaves unmarked in them is negative",
    )
    fitting.add_argument("--no-starter", action="store_true", help="learn from those programmes alone")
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
    scanning.add_argument("folder", metavar="DIR", help=f"a model's folder, or {STARTER}, which needs no labels")
    scanning.add_argument("files", metavar="FILE", nargs="+")
    scanning.add_argument(
        "--positive-share",
        metavar="SHARE",
        type=_share,
        help="the share of candidates expected to be positive (default: as in the programmes that it learnt from, or "
        f"{DEFAULT_POSITIVE_SHARE} if it learnt from segments)",
    )
    scanning.add_argument("--category", choices=list(CATEGORIES), help=f"what {STARTER} looks for (default: place)")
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


def _lessons(arguments: Namespace, category: Category, options: Options) -> Lessons:
    path, progress = arguments.labels, ConsoleProgress()
    if arguments.programmes is None:
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
            raise InputError("A table of marks needs --programmes, the folder of its caption files.", file=str(path))
        return Lessons.of_segments(_examples(path, category), category, options.parser)
    if not (rows := read_file(str(path), path.read_bytes()).marks):
        raise InputError("A table of marks needs rows, and the columns file, start, end and label.", file=str(path))
    programmes = marked_files(path, rows, arguments.programmes, category.name, progress)
    progress.log(
        "Read %(count)s programmes. Those with no mark, which are all negative: %(unmarked)s.",
        count=len(programmes),
        unmarked=sum(not programme.verdicts for programme in programmes),
    )
    lessons = Lessons.of_programmes(programmes, category, options.parser, with_starter=not arguments.no_starter)
    check_enough(lessons.examples, file=str(path))
    return lessons


def run_fit(arguments: Namespace) -> Rows:
    from classifier.engine.training import learn

    options, category = _options(arguments), CATEGORIES[arguments.category]
    started, cpu_started = time.perf_counter(), time.process_time()
    lessons = _lessons(arguments, category, options)
    arguments.folder.mkdir(parents=True, exist_ok=True)  # A folder that cannot be made should not cost a fit.
    classifier = learn(lessons, category, options, ConsoleProgress())
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    classifier.save(arguments.folder)
    confusion, share = classifier.confusion, classifier.usual_share
    summary = {
        "preset": options.preset,
        "category": category.name,
        "segments": int(classifier.own.sum()),
        "positives": confusion.positives.total,
        "subtrees": classifier.report.pool,
        "weak_learners": len(classifier.subtrees.subtrees),
        "accuracy": confusion.accuracy and round(confusion.accuracy, 4),
        "seconds": round(seconds, 3),
        "cpu_seconds": round(cpu_seconds, 3),
    }
    if arguments.programmes:
        held_out = classifier.held_out_scan(share, classifier.best_threshold(share))
        summary["programmes"] = classifier.report.scanned
        summary |= {"precision": round(held_out.precision.value, 4), "recall": round(held_out.recall.value, 4)}
    yield summary


def run_predict(arguments: Namespace) -> Rows:
    classifier, examples = Classifier.load(arguments.folder), _examples(arguments.segments)
    for example, score in zip(examples, classifier.predict(examples), strict=True):
        score = round(score, 6)
        yield {"id": example.id, "label": "positive" if score >= 0.5 else "negative", "score": score}


def _scanner(folder: str, category: str | None) -> Classifier:
    if folder == STARTER:
        from classifier.engine.training import fit_starter

        return fit_starter(CATEGORIES[category or "place"])
    classifier = Classifier.load(folder)
    if category not in (None, classifier.category.name):
        raise InputError("This classifier finds the category %(name)s.", name=classifier.category.name, file=folder)
    return classifier


def run_scan(arguments: Namespace) -> Rows:
    for name in arguments.files:
        Path(name).stat()  # A slip in a name should not cost the starter's fit.
    classifier = _scanner(arguments.folder, arguments.category)
    for name in arguments.files:
        sentences = read_sentences(name)
        proposer = Proposer(sentences)
        for found in scan(
            classifier, sentences, positive_share=arguments.positive_share, threshold=arguments.threshold
        ):
            within = sentences[found.first : found.last + 1]
            text = "".join(one.text if one.text.endswith("。") else f"{one.text} " for one in within).strip()
            key, kind = as_written(found.key, text), classifier.category.name
            subject = proposer.subject(kind, key, found.first, found.last)
            yield {
                "file": name,
                "start": within[0].start,
                "end": max(sentence.end for sentence in within),
                "key": key,
                "name": subject.spelling,
                **({"area": subject.area and subject.area.spelling} if kind == PLACE else {}),
                "score": round(found.score, 6),
                "text": text,
            }


def run_experiment(arguments: Namespace) -> Rows:
    options, category = _options(arguments), CATEGORIES[arguments.category]
    examples = _examples(arguments.segments, category)
    from classifier.engine.experiment import experiment

    yield from experiment(examples, category, options, arguments.trials, ConsoleProgress())
