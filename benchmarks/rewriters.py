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
from rewriter.engine.interface import PRESETS, TAGS, Options, Rewrite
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


def train(arguments: argparse.Namespace) -> dict[str, float]:
    pairs = read("actions_train.jsonl")
    pretraining = []
    if arguments.pretrain_share:
        files = sorted(str(path) for path in (DATA / "split").iterdir() if path.suffix in (".tsv", ".complex"))
        corpus = read_pretraining(files)
        pretraining = random.Random(0).sample(corpus, round(arguments.pretrain_share * len(corpus)))
    options = Options(arguments.preset, arguments.tags, arguments.epochs, arguments.seed, coverage=arguments.coverage)
    examples = as_examples(sample(pairs, arguments.pairs) if arguments.pairs else pairs)
    others = sample(pairs, len(pairs) - CHOOSING)[len(examples) :] if arguments.undescribed else []
    undescribed = as_examples([replace(pair, sentences=None) for pair in others])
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
    parser.add_argument("--pretrain-share", type=float, default=0, help="of the pairs in split/")
    parser.add_argument("--beam-sizes", type=int, nargs="+", default=[], help="to try beside the default")
    arguments = parser.parse_args()

    figures = {} if (arguments.folder / models.MANIFEST).exists() else train(arguments)
    rewriter, pairs = models.load(arguments.folder), read("actions_dev.jsonl")
    inputs = [pair.caption for pair in pairs], [pair.action or "" for pair in pairs]
    rewrites = rewriter.rewrite(*inputs)
    rows = ({"id": pair.id, "sentences": rewrite.sentences} for pair, rewrite in zip(pairs, rewrites, strict=True))
    (arguments.folder / "dev.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    figures |= score(pairs, rewrites)
    if isinstance(rewriter, WithRules):
        figures["share_by_rules"] = float(np.mean([rewrite.by_rules for rewrite in rewrites]))
        figures["without_rules"] = score(pairs, rewriter.model.rewrite(*inputs))
    for size in arguments.beam_sizes:
        searched = replace(rewriter, beam_size=size).rewrite(*inputs)
        figures[f"strict_ae_beam_{size}"] = score(pairs, searched)["strict_ae"]
    print(json.dumps({"folder": arguments.folder.name} | figures))


if __name__ == "__main__":
    main()
