"""Accuracy of each preset in five folds that keep programmes whole, and F1 of scans of programmes left out."""

import argparse
import csv
import json
from collections import defaultdict

import numpy as np
from classifier_data import DATA, examples, figures, overlap, programmes

from classifier.engine import CATEGORIES, Options, fit, scan
from classifier.engine.metrics import Retrieval
from classifier.engine.options import DEFAULT_EMBEDDING

CASES = {
    "paper": ("places.jsonl", "place", {"preset": "paper"}),
    "no-floor": ("places.jsonl", "place", {"preset": "paper", "threshold_floor": 0}),
    "no-equal-shares": ("places.jsonl", "place", {"preset": "paper", "equal_shares": 0}),
    "published": ("places.jsonl", "place", {"preset": "paper", "threshold_floor": 0, "equal_shares": 0}),
    "adaboost": ("places.jsonl", "place", {"preset": "adaboost"}),
    "best": ("places.jsonl", "place", {}),
    "embedding": ("places.jsonl", "place", {"embedding": DEFAULT_EMBEDDING}),
    "persons": ("persons.jsonl", "person", {}),
}


def accuracy(case: str, seeds: int) -> dict:
    """A fit cross-validates itself, calibration included. The seed also draws the folds."""
    name, category, options = CASES[case]
    fits = (fit(examples(name), CATEGORIES[category], Options(seed=seed, **options)) for seed in range(seeds))
    by_seed = [round(one.confusion.accuracy, 3) for one in fits]
    return {"case": case, "accuracy": round(float(np.mean(by_seed)), 3), "by_seed": by_seed}


def count_hits(found: list, marked: list) -> int:
    """Pair found with marked times one to one, the best overlap first. A pair shares at least 0.3 of its union."""
    pairs = [(overlap(one, other), i, j) for i, one in enumerate(found) for j, other in enumerate(marked)]
    hits: dict[int, int] = {}
    for _, i, j in sorted((pair for pair in pairs if pair[0] >= 0.3), reverse=True):
        if i not in hits and j not in hits.values():
            hits[i] = j
    return len(hits)


def scan_f1() -> dict:
    """Each programme is scanned by a default fit without its segments. A find on an unsure passage is an error."""
    marked = defaultdict(list)
    for row in csv.DictReader((DATA / "programmes" / "marks.csv").read_text("utf-8").splitlines()):
        if row["label"] == "positive":
            marked[row["file"].removesuffix(".srt")].append((float(row["start"]), float(row["end"])))
    places, counts = examples("places.jsonl"), []
    for name, sentences in programmes().items():
        classifier = fit([example for example in places if example.programme != name])
        found = [(sentences[one.first].start, sentences[one.last].end) for one in scan(classifier, sentences)]
        counts.append((count_hits(found, marked[name]), len(found), len(marked[name])))
    return {"case": "scan"} | figures(Retrieval.total(counts))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--cases", nargs="+", choices=[*CASES, "scan"], default=[*CASES, "scan"])
    options.add_argument("--seeds", type=int, default=3)
    arguments = options.parse_args()
    for case in arguments.cases:
        print(json.dumps(scan_f1() if case == "scan" else accuracy(case, arguments.seeds)), flush=True)


if __name__ == "__main__":
    main()
