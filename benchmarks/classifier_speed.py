"""CPU time of fitting and scanning, as ratios within one run."""

import argparse
import json
import random
import resource
import time
from collections.abc import Callable
from itertools import cycle, islice
from typing import Any

import numpy as np
from classifier_data import DATA, examples, programmes

from classifier.engine import CATEGORIES, Example, Options, fit, scan
from classifier.engine.explaining import explain
from classifier.engine.keys import KeyFinder
from classifier.engine.parsing import ginza_pipeline, parse
from classifier.engine.words import _word, normalise


def seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    """The least CPU time of so many runs, each starting with no word cached."""
    times = []
    for _ in range(repeats):
        _word.cache_clear()
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return round(min(times), 2)


def balanced(count: int) -> list[Example]:
    everything = examples("places_308.jsonl")
    random.Random(0).shuffle(everything)
    return [one for label in (True, False) for one in [e for e in everything if e.label is label][: count // 2]]


def nodes() -> dict:
    """A whole fit, with parsing and five-fold calibration, on as many segments as one of the paper's folds."""
    segments = balanced(154)
    three, six = (seconds(lambda n=n: fit(segments, options=Options("paper", nodes=n)), 3) for n in (3, 6))
    return {"3_nodes": three, "6_nodes": six, "ratio": round(six / three, 2), "best": seconds(lambda: fit(segments), 3)}


def adaboost(nodes: int = 5) -> dict:
    """On 154 segments. AdaBoost's time grows with the number of subtrees, and GibbsBoost's hardly does."""
    segments, fits = balanced(154), []
    gibbs = seconds(lambda: fit(segments, options=Options("paper", nodes=nodes)), 3)
    ada = seconds(lambda: fits.append(fit(segments, options=Options("adaboost", nodes=nodes))))
    report = {"segments": len(segments), "subtrees": fits[0].report.pool}
    return report | {"gibbsboost": gibbs, "adaboost": ada, "ratio": round(ada / gibbs, 1)}


def adaboost_at_3() -> dict:
    return adaboost(3)


def scanning() -> dict:
    """A scan with its evidence, against GiNZA's pipeline without its entity recogniser, already loaded."""
    classifier, files = fit(examples("places.jsonl")), list(programmes().values())
    texts = [sentence.text for sentences in files for sentence in sentences]

    def scan_files(count: int) -> None:
        for sentences in islice(cycle(files), count):
            _word.cache_clear()
            explain(classifier, scan(classifier, sentences), classifier.usual_share)

    whole, some = float(np.median([seconds(lambda: scan_files(len(files))) for _ in range(5)])), texts[::3]
    pipeline = ginza_pipeline()
    ginza = len(some) / seconds(lambda: list(pipeline.pipe(some, batch_size=64, disable=["ner"])))
    return {
        "sentences_a_second": round(len(texts) / whole),
        "ginza": round(ginza, 1),
        "ratio": round(len(texts) / whole / ginza, 1),
        "sentences_a_programme": round(len(texts) / len(files)),
        "programmes_a_core_hour": round(3600 * len(files) / whole),
        "ten_times_the_programmes": round(seconds(lambda: scan_files(10 * len(files))) / whole, 1),
    }


def scaling() -> dict:
    """Real passages, labelled for load only: positive where the key term is the first sentence's topic."""
    rows = [json.loads(line)["sentences"] for line in (DATA / "passages.jsonl").read_text("utf-8").splitlines()]
    finder, segments = KeyFinder(CATEGORIES["place"]), []
    for number, sentences in enumerate(rows):
        parses = list(parse(map(normalise, sentences)))
        nouns = [word.text for parsed in parses for word in parsed.words if word.tag.startswith("名詞")]
        for key in list(dict.fromkeys([term for parsed in parses for term in finder.ranked(parsed)] + nouns))[:2]:
            segments.append(Example(sentences, key, f"{key}は" in sentences[0], str(number)))
    random.Random(0).shuffle(segments)
    small, large = seconds(lambda: fit(segments[:1000])), seconds(lambda: fit(segments[:10_000]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return {"1000": small, "10000": large, "ratio": round(large / small, 1), "peak_gb": round(peak, 2)}


def main() -> None:
    # Scaling is first, so that the peak memory is its own.
    cases = {case.__name__: case for case in (scaling, nodes, scanning, adaboost, adaboost_at_3)}
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--cases", nargs="+", choices=cases, default=list(cases))
    for name in options.parse_args().cases:
        print(json.dumps({"case": name, **cases[name]()}), flush=True)


if __name__ == "__main__":
    main()
