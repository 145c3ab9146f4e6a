"""How often the area that a scan proposes for a place is the marked one.

FOLDER is as for classifier_television.py. MARKS.jsonl has a line for each of its programmes, with its `id` and its
`marks`, each with a `key`, a `category` and perhaps an `area` and a `name`.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from classifier_television import read

from annotator.gazetteer.places import gazetteer
from annotator.gazetteer.proposing import Proposer
from classifier.engine import CATEGORIES, scan
from classifier.engine.judging import judge_scan
from classifier.engine.training import fit_starter


def outcome(proposer: Proposer, passage, mark: dict) -> str:
    area = proposer.subject("place", passage.key, passage.first, passage.last).area
    return "none" if area is None else "right" if area.spelling == mark["area"] else "wrong"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", metavar="FOLDER", type=Path)
    options.add_argument("marks", metavar="MARKS.jsonl", type=Path)
    options.add_argument("--series", nargs="+", help="only these")
    arguments = options.parse_args()
    rows = map(json.loads, arguments.marks.read_text(encoding="utf-8").splitlines())
    marks = {(row["id"], mark["key"]): mark for row in rows for mark in row["marks"] if mark.get("area")}
    place, classifier = CATEGORIES["place"], fit_starter(CATEGORIES["place"])
    gazetteer().towns_with("")
    counts, seconds = Counter(), Counter()
    for programme in read(arguments.folder, place):
        if arguments.series and programme.series not in arguments.series:
            continue
        started = time.process_time()
        hits = judge_scan(scan(classifier, programme.sentences), programme.verdicts, place).hits
        scanned, proposer = time.process_time(), Proposer(programme.sentences)
        marked = [(verdict, verdict) for verdict in programme.verdicts if verdict.label]
        for places, pairs in (("found", hits), ("marked", marked)):
            for passage, verdict in pairs:
                if mark := marks.get((Path(programme.name).stem, verdict.key)):
                    result = outcome(proposer, passage, mark)
                    counts.update([(programme.series, places, result), ("all", places, result)])
            if places == "found":
                seconds.update(scan=scanned - started, areas=time.process_time() - scanned)
    for series, places in sorted({row[:2] for row in counts}):
        own = {result: counts[series, places, result] for result in ("right", "wrong", "none")}
        shares = {result: round(count / sum(own.values()), 3) for result, count in own.items()}
        print(json.dumps({"series": series, "places": places, "count": sum(own.values())} | shares))
    print(json.dumps({"time_as_a_share_of_the_scan": round(seconds["areas"] / seconds["scan"], 3)}))


if __name__ == "__main__":
    main()
