"""Quick mode, simulated: labels chosen by informativeness against labels taken at random.

For each seed a third of `places.jsonl` is held out by programme, and the rest waits to be labelled. Both annotators
begin with the same random labels. One goes on at random; the other retrains after each batch and takes the most
informative next. Every model is a default fit.
"""

import argparse
import json

import numpy as np
from classifier_data import examples

from classifier.engine import Classifier, Example, Options, fit
from classifier.engine.selection import informativeness
from classifier.engine.training import split

FIRST, BATCH, CHOSEN, RANDOM = 40, 20, 200, 300


def accuracy(classifier: Classifier, held_out: list[Example]) -> float:
    verdicts = zip(held_out, classifier.predict(held_out), strict=True)
    return float(np.mean([(score >= 0.5) == example.label for example, score in verdicts]))


def simulate(places: list[Example], seed: int) -> dict[str, float]:
    rest, held = split(places, 3, seed)[0][0]
    waiting = [places[index] for index in np.random.default_rng(seed).permutation(rest)]
    held_out, options = [places[index] for index in held], Options(seed=seed)
    results = {f"random {size}": accuracy(fit(waiting[:size], options=options), held_out) for size in (CHOSEN, RANDOM)}
    labelled, waiting = waiting[:FIRST], waiting[FIRST:]
    while len(labelled) <= CHOSEN:
        classifier = fit(labelled, options=options)
        results[f"chosen {len(labelled)}"] = accuracy(classifier, held_out)
        order = np.argsort([-informativeness(score) for score in classifier.predict(waiting)], kind="stable")
        waiting = [waiting[index] for index in order]
        labelled, waiting = labelled + waiting[:BATCH], waiting[BATCH:]
    return results


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--seeds", type=int, default=10)
    places = examples("places.jsonl")
    runs = [simulate(places, seed) for seed in range(options.parse_args().seeds)]
    for name in runs[0]:
        values = np.array([run[name] for run in runs])
        lead = values - [run[f"random {RANDOM}"] for run in runs]
        row = {"accuracy": values.mean(), "lead": lead.mean(), "standard_error": lead.std() / len(runs) ** 0.5}
        print(json.dumps({"labels": name} | {key: round(float(value), 3) for key, value in row.items()}))


if __name__ == "__main__":
    main()
