"""Train a neural rewriter on model-labelled descriptions, and report on ../shared/data/en/actions_dev.jsonl.

python benchmarks/rewriters.py DIR                                  best, on all pairs
python benchmarks/rewriters.py DIR --pairs 500 --undescribed        best, on the pairs of a few random videos
python benchmarks/rewriters.py DIR --preset pointer-generator --pretrain-share 0.333 --beam-sizes 1 4

A DIR that already holds a model is scored without training. The rewrites go to DIR/dev.jsonl.
"""

import argparse
import json
import random
import runpy
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from annotator.formats import Pair, read_pairs
from annotator.text.progress import ConsoleProgress
from rewriter.cli import as_examples, read_pretraining
from rewriter.engine import models
from rewriter.engine.evaluation import make_measure, summarise
from rewriter.engine.interface import DEPARTURES, PRESETS, TAGS, Options, Rewrite
from rewriter.engine.rules import RuleRewriter
from rewriter.engine.second_opinion import WithRules

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data" / "en"
CHOOSING = 1500
strict_ae = runpy.run_path(str(SHARED / "tools" / "strict_ae.py"))["strict_ae"]


def read(name: str) -> list[Pair]:
    return read_pairs(name, (DATA / name).read_bytes())


def sample(pairs: list[Pair], count: int) -> list[Pair]:
    """Whole videos in a seeded order. The pairs kept for choosing settings come last."""
    videos = sorted({pair.video for pair in pairs})
    random.Random(0).shuffle(videos)
    rank = {video: place for place, video in enumerate(videos)}
    ordered = sorted(pairs, key=lambda pair: rank[pair.video])
    return (ordered[CHOOSING:] + ordered[:CHOOSING])[:count]


def other_styles() -> tuple[list[Pair], list[Pair]]:
    """200 pairs to train on, and the rest, from other videos."""
    pairs = read("other_styles_dev.jsonl")
    videos = sorted({pair.video or pair.id for pair in pairs})
    random.Random(0).shuffle(videos)
    pairs.sort(key=lambda pair: videos.index(pair.video or pair.id))
    return pairs[:200], [pair for pair in pairs[200:] if not pair.video or pair.video != pairs[199].video]


def train(arguments: argparse.Namespace) -> dict[str, float]:
    pairs = read("actions_train.jsonl")
    pretraining = []
    if arguments.pretrain_share:
        files = sorted(str(path) for path in (DATA / "split").iterdir() if path.suffix in (".tsv", ".complex"))
        corpus = read_pretraining(files)
        pretraining = random.Random(0).sample(corpus, round(arguments.pretrain_share * len(corpus)))
    options = Options(
        arguments.preset,
        arguments.tags,
        arguments.epochs,
        arguments.seed,
        coverage=arguments.coverage,
        without=arguments.without,
    )
    examples = as_examples(sample(pairs, arguments.pairs) if arguments.pairs else pairs)
    others = sample(pairs, len(pairs) - CHOOSING)[len(examples) :] if arguments.undescribed else []
    undescribed = as_examples([replace(pair, sentences=None) for pair in others])
    if arguments.other_styles:
        examples, unlabelled = as_examples(other_styles()[0]), DATA / "other_styles_unlabelled.jsonl"
        undescribed = (
            as_examples(read_pairs(unlabelled.name, unlabelled.read_bytes(), sentences=False)) * arguments.undescribed
        )
    started = time.process_time()
    summary = models.fit(
        examples,
        arguments.folder,
        options,
        ConsoleProgress(),
        pretraining=pretraining,
        undescribed=undescribed,
        checkpoints=arguments.folder,
    )
    return summary | {"cpu_minutes": round((time.process_time() - started) / 60, 1)}


def score(pairs: list[Pair], rewrites: list[Rewrite]) -> dict[str, float]:
    references, outputs = [list(pair.sentences or ()) for pair in pairs], [rewrite.sentences for rewrite in rewrites]
    scores = np.array([strict_ae(*sides) for sides in zip(references, outputs, strict=True)])
    confidences = np.array([rewrite.confidence for rewrite in rewrites])
    confident, rest = np.array_split(scores[np.argsort(-confidences, kind="stable")], 2)
    said_none, is_none = (np.array([not sentences for sentences in side]) for side in (outputs, references))
    figures = {
        "strict_ae": scores.mean(),
        "standard_error": scores.std() / len(scores) ** 0.5,
        "exactly_right": np.mean([a == b for a, b in zip(references, outputs, strict=True)]),
        "none_f1": 2 * (said_none & is_none).sum() / (said_none.sum() + is_none.sum()),
        "confident_half_ae": confident.mean(),
        "other_half_ae": rest.mean(),
        "confidence_auc": roc_auc_score(scores == 1, confidences),
    }
    return {name: round(float(value), 3) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--preset", choices=PRESETS, default=PRESETS[0])
    parser.add_argument("--tags", choices=TAGS, default=TAGS[0])
    parser.add_argument("--pairs", type=int)
    parser.add_argument(
        "--undescribed", action="store_true", help="give the captions that --pairs left out to the rules"
    )
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--coverage", action="store_true")
    parser.add_argument("--without", nargs="+", choices=DEPARTURES, default=[])
    parser.add_argument(
        "--other-styles", action="store_true", help="train on 200 pairs of other styles, and score the rest"
    )
    parser.add_argument("--pretrain-share", type=float, default=0, help="of the pairs in split/")
    parser.add_argument("--beam-sizes", type=int, nargs="+", default=[], help="to try beside the default")
    arguments = parser.parse_args()

    figures = {} if (arguments.folder / models.MANIFEST).exists() else train(arguments)
    rewriter, pairs = (
        models.load(arguments.folder),
        other_styles()[1] if arguments.other_styles else read("actions_dev.jsonl"),
    )
    inputs = [pair.caption for pair in pairs], [pair.action or "" for pair in pairs]
    rewrites = rewriter.rewrite(*inputs)
    rows = ({"id": pair.id, "sentences": rewrite.sentences} for pair, rewrite in zip(pairs, rewrites, strict=True))
    (arguments.folder / "dev.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    figures |= score(pairs, rewrites)
    sides = [(pair.sentences or (), rewrite.sentences) for pair, rewrite in zip(pairs, rewrites, strict=True)]
    figures["by_togakis_strict_measure"] = round(summarise(make_measure("strict").align_all(sides))["ae"], 3)
    if isinstance(rewriter, WithRules):
        figures["rules_alone"] = score(pairs, RuleRewriter().rewrite(*inputs))["strict_ae"]
        figures["share_by_rules"] = float(np.mean([rewrite.by_rules for rewrite in rewrites]))
        figures["without_rules"] = score(pairs, rewriter.model.rewrite(*inputs))
    for size in arguments.beam_sizes:
        searched = replace(rewriter, beam_size=size).rewrite(*inputs)
        figures[f"strict_ae_beam_{size}"] = score(pairs, searched)["strict_ae"]
    print(json.dumps({"folder": arguments.folder.name} | figures))


if __name__ == "__main__":
    main()
