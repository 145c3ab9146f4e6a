"""Scans of marked television, each series by a model that has seen none of it.

FOLDER holds fully marked caption files and their marks.csv. A file's series is its name without the closing digits,
and a file of over 100 sentences counts as a whole programme.
"""

import argparse
import json
import re
import resource
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from classifier_data import figures, overlap

from annotator.formats.reading import read_file
from annotator.text.progress import SILENT, Stage
from classifier.engine import CATEGORIES, Category, Classifier, Options, scan
from classifier.engine.calibration import calibrate
from classifier.engine.judging import judge_scan
from classifier.engine.lessons import Lessons
from classifier.engine.marked import Marked
from classifier.engine.metrics import Retrieval
from classifier.engine.options import DEFAULT_EMBEDDING
from classifier.engine.training import fit_starter, held_out_log_odds, learn, make_trainers, out_of_fold, split
from classifier.marked_files import marked_files

AN_HOUR = 31  # Travelogues that one person marks in about that time.
Scanned = list[tuple[Marked, list]]


def read(folder: Path, category: Category) -> list[Marked]:
    table = folder / "marks.csv"
    programmes = marked_files(table, read_file(table.name, table.read_bytes()).marks, folder, category.name, SILENT)
    return [replace(one, series=re.sub(r"\d+$", "", Path(one.name).stem)) for one in programmes]


def is_whole(programme: Marked) -> bool:
    return len(programme.sentences) > 100


def train(programmes: list[Marked], category: Category, **options: str) -> Classifier:
    """As `togaki classifier fit` trains, which knows nothing of series."""
    lessons = Lessons.of_programmes([replace(one, series="") for one in programmes], category)
    return learn(lessons, category, Options(**options))


def without_subtrees(programmes: list[Marked], category: Category) -> Classifier:
    """`best`, with its other parts weighed and its threshold set as if it had no GibbsBoost."""
    classifier, options = train(programmes, category), Options()
    lessons = Lessons.of_programmes([replace(one, series="") for one in programmes], category)
    trainers = make_trainers(lessons, category, options, SILENT)
    del trainers["subtrees"]
    folds, _ = split(lessons.examples, options.folds, options.seed)
    scores = out_of_fold(trainers, folds, Stage(SILENT, 0, 1))
    calibration = calibrate(scores, lessons.labels, lessons.mass)
    return replace(
        classifier,
        weights=np.append(0, calibration.weights),
        intercept=float(calibration.log_odds(classifier.centres[1:])),
        held_out=held_out_log_odds(scores, lessons, folds),
    )


def scanned(classifier: Classifier, programmes: list[Marked]) -> Scanned:
    return [(programme, scan(classifier, programme.sentences)) for programme in programmes]


def across_series(programmes: list[Marked], fit) -> Scanned:
    results = []
    for series in dict.fromkeys(programme.series for programme in programmes):
        classifier = fit([one for one in programmes if one.series != series])
        results += scanned(classifier, [one for one in programmes if one.series == series])
    return results


def from_an_hour(programmes: list[Marked], category: Category) -> Scanned:
    """Each series that is long enough trains in turn, on its first programmes, and scans all the others."""
    results = []
    for series in dict.fromkeys(programme.series for programme in programmes):
        if len(own := [one for one in programmes if one.series == series]) >= AN_HOUR:
            results += scanned(train(own[:AN_HOUR], category), [one for one in programmes if one.series != series])
    return results


def score(results: Scanned, category: Category) -> dict:
    counts, overlaps = [], []
    for programme, found in results:
        judgement = judge_scan(found, programme.verdicts, category)
        counts.append(judgement.counts)
        for pair in judgement.hits:
            times = [(programme.sentences[one.first].start, programme.sentences[one.last].end) for one in pair]
            overlaps.append(overlap(*times))
    return figures(Retrieval.total(counts)) | {"overlap": round(float(np.mean(overlaps or [0])), 3)}


def cost(programmes: list[Marked], category: Category) -> dict:
    """One default fit on everything, and how many of the positives the candidates hold."""
    started = time.process_time()
    classifier = train(programmes, category)
    candidates = classifier.own & classifier.candidates
    marked = sum(bool(verdict.label) for programme in programmes for verdict in programme.verdicts)
    return {
        "cpu_seconds": round(time.process_time() - started, 1),
        "peak_gb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, 2),
        "candidates": int(candidates.sum()),
        "candidate_recall": round(int((candidates & classifier.labels).sum()) / marked, 3),
    }


def with_plain_trees(programmes: list[Marked], category: Category) -> Scanned:
    """`paper`, with sentences that have no verb left as they are parsed."""
    with patch("classifier.engine.setting.reshape", lambda sentence, category: sentence):
        return across_series(programmes, lambda some: train(some, category, preset="paper"))


CASES = {
    "starter": lambda marked, category: scanned(fit_starter(category), marked),
    "hour": from_an_hour,
    "best": lambda marked, category: across_series(marked, lambda some: train(some, category)),
    "no-subtrees": lambda marked, category: across_series(marked, lambda some: without_subtrees(some, category)),
    "paper": lambda marked, category: across_series(marked, lambda some: train(some, category, preset="paper")),
    "plain-trees": with_plain_trees,
    "adaboost": lambda marked, category: across_series(marked, lambda some: train(some, category, preset="adaboost")),
    "embedding": lambda marked, category: across_series(
        marked, lambda some: train(some, category, embedding=DEFAULT_EMBEDDING)
    ),
}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", metavar="FOLDER", type=Path)
    options.add_argument("--cases", nargs="+", choices=["cost", *CASES], default=["cost", *list(CASES)[:-1]])
    options.add_argument("--categories", nargs="+", choices=CATEGORIES, default=list(CATEGORIES))
    arguments = options.parse_args()
    for category in map(CATEGORIES.get, arguments.categories):
        programmes = read(arguments.folder, category)
        for case in arguments.cases:
            row = {"category": category.name, "case": case}
            if case == "cost":
                row |= cost(programmes, category)
            else:
                results = CASES[case](programmes, category)
                for name, whole in (("travelogues", False), ("whole", True)):
                    row[name] = score([pair for pair in results if is_whole(pair[0]) == whole], category)
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
