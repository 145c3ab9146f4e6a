"""Accuracy of each preset in five folds that keep programmes whole, and F1 of scans of programmes left out."""

import argparse
import csv
import json
from collections import defaultdict

import numpy as np
from classifier_data import DATA, examples, programmes

from classifier.engine import CATEGORIES, Options, fit, scan
from classifier.engine.metrics import Retrieval, count_hits
from classifier.engine.options import DEFAULT_EMBEDDING

CASES = {
    "paper": ("places.jsonl", "place", {"preset": "paper"}),
    "adaboost": ("places.jsonl", "place", {"preset": "adaboost"}),
    "best": ("places.jsonl", "place", {}),
    "embedding": ("places.jsonl", "place", {"embedding": DEFAULT_EMBEDDING}),
    "persons": ("persons.jsonl", "person", {}),
}


def accuracy(case: str, seeds: int) -> dict:
    """A fit cross-validates itself, calibration included. The seed also draws the folds."""
    name, category, options = CASES[case]
    fits = (fit(examples(name), CATEGORIES[category], Options(seed=seed, **options)) for seed in range(seeds))
    by_seed = [round(one.accuracy.value, 3) for one in fits]
    return {"case": case, "accuracy": round(float(np.mean(by_seed)), 3), "by_seed": by_seed}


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
    total = Retrieval(*map(sum, zip(*counts, strict=True)))
    return {"case": "scan"} | {name: round(getattr(total, name), 3) for name in ("f1", "precision", "recall")}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--cases", nargs="+", choices=[*CASES, "scan"], default=[*CASES, "scan"])
    options.add_argument("--seeds", type=int, default=3)
    arguments = options.parse_args()
    for case in arguments.cases:
        print(json.dumps(scan_f1() if case == "scan" else accuracy(case, arguments.seeds)), flush=True)


if __name__ == "__main__":
    main()
