"""`togaki rewriter score`, `retrieve` and `experiment`. They need no database."""

import json
import random
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from annotator.formats import Pair, read_pairs
from annotator.text.messages import InputError, Message
from annotator.text.progress import ConsoleProgress
from rewriter.engine.evaluation import Alignment, Measure, experiment, make_measure, summarise, tables
from rewriter.engine.evaluation.embeddings import BERT_MODEL
from rewriter.engine.evaluation.measure import ALIGNERS, missing_resources, usable_aligner
from rewriter.engine.evaluation.retrieval import METHODS, Searcher, make_searcher, mean_reciprocal_rank
from rewriter.engine.evaluation.uncertainty import estimate
from rewriter.engine.interface import PRESETS, Example, Options
from rewriter.evaluation.files import open_paraphrases

MAX_SENTENCES = 200
MAX_SENTENCE_LENGTH = 20_000
CONSOLE = ConsoleProgress()


def add_commands(commands: Any, read_pretraining: Callable[[Sequence[str]], list[Example]]) -> None:
    """Add this module's subcommands to those of `togaki rewriter`."""
    parser = commands.add_parser("score", help="AE of rewrites against references")
    parser.add_argument("references", type=Path, metavar="REFERENCES.jsonl")
    parser.add_argument("candidates", type=Path, metavar="CANDIDATES.jsonl")
    _add_measure_options(parser)
    _add_bert_option(parser)
    parser.set_defaults(run=score)

    parser = commands.add_parser("retrieve", help="MRR of the captions, and of rewrites, with references as queries")
    parser.add_argument("references", type=Path, metavar="REFERENCES.jsonl")
    parser.add_argument("candidates", type=Path, nargs="*", metavar="CANDIDATES.jsonl")
    _add_search_options(parser)
    parser.set_defaults(run=retrieve)

    parser = commands.add_parser("experiment", help="train the three tag settings and write the paper's tables")
    parser.add_argument("training", type=Path, metavar="TRAIN.jsonl")
    parser.add_argument("test", type=Path, metavar="TEST.jsonl")
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--preset", choices=PRESETS, default="pointer-generator")
    parser.add_argument("--pretrain", nargs="+", action="extend", default=[], metavar="FILE")
    parser.add_argument("--pairs", type=int, metavar="N", help="train on a seeded sample of this size")
    parser.add_argument("--epochs", type=int, metavar="N")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    _add_measure_options(parser)
    _add_search_options(parser)
    parser.set_defaults(run=run_experiment, read_pretraining=read_pretraining)


def _add_measure_options(parser: ArgumentParser) -> None:
    parser.add_argument("--aligner", type=str.lower, choices=list(ALIGNERS), default="paper")
    parser.add_argument("--paraphrases", type=Path, metavar="FILE", help="pairs of words, or a PPDB file")
    parser.add_argument("--missed-threshold", type=float, metavar="T")
    parser.add_argument("--surplus-threshold", type=float, metavar="T")
    parser.add_argument("--one-to-one", action="store_true", help="let a sentence have only one partner")


def _add_search_options(parser: ArgumentParser) -> None:
    parser.add_argument("--methods", type=str.lower, nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--search-server", default="", metavar="URL", help="run BM25 on Elasticsearch or OpenSearch")
    _add_bert_option(parser)


def _add_bert_option(parser: ArgumentParser) -> None:
    parser.add_argument("--bert-model", default=BERT_MODEL, metavar="NAME", help="a hub id or a folder")


def score(arguments: Namespace) -> Iterator[dict[str, Any]]:
    references = _read(arguments.references)
    candidates = _candidates_for(references, arguments.candidates)
    measure, notes = _measure(arguments)
    alignments = measure.align_all(
        [(_sentences(pair), sentences or []) for pair, sentences in zip(references, candidates, strict=True)]
    )
    # A caption without a line is no "None": it has missed everything, even where there was nothing to say.
    unanswered = Alignment.from_links(1, 0, [])
    alignments = [unanswered if given is None else found for found, given in zip(alignments, candidates, strict=True)]
    interval = estimate([found.ae for found in alignments], [pair.video or pair.id for pair in references])
    yield {
        **summarise(alignments),
        "ae_interval": [interval.low, interval.high],
        "captions": len(references),
        "unanswered": candidates.count(None),
        **measure.describe(),
        "notes": [str(note) for note in notes],
    }


def retrieve(arguments: Namespace) -> Iterator[dict[str, Any]]:
    pairs = _read(arguments.references, caption=True)
    references = [_sentences(pair) for pair in pairs]
    pools = {"captions": [[pair.caption] for pair in pairs]}
    for path in arguments.candidates:
        pools[str(path)] = [sentences or [] for sentences in _candidates_for(pairs, path)]
    for method, searcher in _searchers(arguments).items():
        for name, pool in pools.items():
            mrr = mean_reciprocal_rank(searcher, references, pool)
            yield {"pool": name, "method": method, "searcher": searcher.resource, "mrr": mrr}


def run_experiment(arguments: Namespace) -> Iterator[dict[str, Any]]:
    options = Options(preset=arguments.preset, epochs=arguments.epochs, seed=arguments.seed)
    training, test = _read(arguments.training, caption=True), _read(arguments.test, caption=True)
    if arguments.pairs is not None:
        if not 0 < arguments.pairs <= len(training):
            raise InputError("%(name)s must be from %(low)s to %(high)s.", name="--pairs", low=1, high=len(training))
        training = random.Random(arguments.seed).sample(training, arguments.pairs)
    if not any(map(_sentences, test)):
        raise InputError("Every reference is None, so there is nothing to search for.", file=str(arguments.test))
    pretraining = arguments.read_pretraining(arguments.pretrain)
    # Whatever is missing should come to light before the training, not after it.
    (measure, _), searchers = _measure(arguments), _searchers(arguments)
    folder: Path = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)

    examples = _examples(test)
    rewrites = experiment.train_settings(_examples(training), examples, folder, options, pretraining, CONSOLE)
    for tags, written in rewrites.items():
        rows = ({"id": pair.id, "sentences": sentences} for pair, sentences in zip(test, written, strict=True))
        (folder / f"{tags}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    results = experiment.score_settings(examples, rewrites, measure, searchers, CONSOLE)
    by_hand = Message("This table needs people's links: run the experiment in a project to fill it.")
    for table in (tables.manual_table({}, [by_hand]), *experiment.result_tables(results)):
        for extension in tables.FORMATS:
            (folder / f"table{table.number}.{extension}").write_bytes(table.render(extension).encode())
    summary = {
        "preset": options.preset,
        "pairs": len(training),
        "epochs": options.epochs,
        "seed": options.seed,
        **results,
    }
    (folder / "results.json").write_text(json.dumps(summary, indent=2), encoding="utf-8")
    yield summary


def _measure(arguments: Namespace) -> tuple[Measure, list[Message]]:
    aligner, notes = usable_aligner(arguments.aligner)
    measure = make_measure(
        aligner,
        thresholds=(arguments.missed_threshold, arguments.surplus_threshold),
        one_to_one=arguments.one_to_one,
        paraphrases=open_paraphrases(arguments.paraphrases) if arguments.paraphrases else None,
        bert_model=arguments.bert_model,
    )
    notes += missing_resources(measure.describe()["resources"])
    for note in notes:
        CONSOLE.log(note.template, **note.values)
    return measure, notes


def _searchers(arguments: Namespace) -> dict[str, Searcher]:
    return {
        method: make_searcher(method, bert_model=arguments.bert_model, server_url=arguments.search_server)
        for method in arguments.methods
    }


def _read(path: Path, caption: bool = False) -> list[Pair]:
    pairs = read_pairs(str(path), path.read_bytes(), caption=caption)
    if not pairs:
        raise InputError("This file has no captions.", file=str(path))
    seen = set()
    for pair in pairs:
        if pair.id in seen:
            raise InputError("The id %(id)s appears twice.", id=pair.id, file=str(path), line=pair.line)
        seen.add(pair.id)
        sentences = pair.sentences or ()
        if len(sentences) > MAX_SENTENCES or any(len(sentence) > MAX_SENTENCE_LENGTH for sentence in sentences):
            raise InputError(
                "A caption can have at most %(sentences)s sentences of %(length)s characters.",
                sentences=MAX_SENTENCES,
                length=MAX_SENTENCE_LENGTH,
                file=str(path),
                line=pair.line,
            )
    return pairs


def _candidates_for(references: Sequence[Pair], path: Path) -> list[list[str] | None]:
    """The file's sentences in the order of the references, with None where it has no line."""
    by_id = {pair.id: _sentences(pair) for pair in _read(path)}
    found = [by_id.pop(pair.id, None) for pair in references]
    if found.count(None) == len(found):
        raise InputError("None of its ids is among the references.", file=str(path))
    if None in found:
        CONSOLE.log("%(file)s lacks %(count)s of the references, which score 0.", file=path, count=found.count(None))
    if by_id:
        CONSOLE.log("%(file)s has %(count)s ids without a reference, which are left out.", file=path, count=len(by_id))
    return found


def _sentences(pair: Pair) -> list[str]:
    """People also write "no action" as the paper does, with the word None."""
    sentences = [sentence.strip() for sentence in pair.sentences or () if sentence.strip()]
    return [] if [sentence.lower().rstrip(".") for sentence in sentences] == ["none"] else sentences


def _examples(pairs: Sequence[Pair]) -> list[Example]:
    return [Example(pair.caption, _sentences(pair), pair.video or "", pair.action or "") for pair in pairs]
