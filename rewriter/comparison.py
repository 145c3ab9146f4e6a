"""Runs side by side, on described captions that none of them learnt from."""

import random
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from annotator.pages.panels import Panel
from annotator.runs.models import Run
from rewriter.engine.evaluation import summarise
from rewriter.engine.evaluation.uncertainty import compare as paired_test
from rewriter.examples import testing_data
from rewriter.heldout import HeldOut, read_held_out, read_trained_on
from rewriter.scoring import default_measure

# The page scores them as it opens.
MOST_CAPTIONS = 1000
MOST_SHOWN = 10


def compare(runs: Sequence[Run]) -> Panel:
    unseen = [_unseen(run) for run in runs]
    common = sorted(set.intersection(*map(set, unseen)))
    sample = sorted(random.Random(0).sample(common, min(len(common), MOST_CAPTIONS)))
    tests = runs[0].project.programmes.filter(is_test=True)
    context: dict[str, Any] = {
        "common": len(common),
        "count": len(sample),
        "unscanned": [run for run in runs if tests.exclude(scans__run=run).exists()],
    }
    if sample:
        context |= _scored(runs, [[rows[caption] for caption in sample] for rows in unseen])
    return Panel("rewriter/compare.html", context)


def _unseen(run: Run) -> dict[str, HeldOut]:
    """By caption: what the run held out, and what it has suggested for the test programmes as they are now."""
    rows = {row.caption: row for row in read_held_out(run)}
    trained_on = read_trained_on(run)
    suggested = run.suggestions.filter(programme__is_test=True).values_list("first_cue", "description", "score")
    rewrites = {cue_id: (description or [], score) for cue_id, description, score in suggested}
    for test in testing_data(run.project):
        if test.cue_id in rewrites and test.cue_id not in trained_on:
            rows[test.caption] = HeldOut(*test[:5], *rewrites[test.cue_id])
    return rows


def _scored(runs: Sequence[Run], columns: Sequence[Sequence[HeldOut]]) -> dict[str, Any]:
    # Descriptions may have been corrected between runs, and the newest run knows the latest.
    newest, measure = columns[-1], default_measure()
    sides = [[(latest.reference, row.rewrite) for latest, row in zip(newest, rows, strict=True)] for rows in columns]
    alignments = [measure.align_all(pairs) for pairs in sides]
    aes = [[alignment.ae for alignment in column] for column in alignments]
    videos = [row.programme_id for row in newest]
    results = [
        {
            "run": run,
            **summarise(alignments[index]),
            "exactly_right": fmean(reference == rewrite for reference, rewrite in sides[index]),
            "test": paired_test(aes[index], aes[0], videos) if index else None,
        }
        for index, run in enumerate(runs)
    ]
    spreads = [max(scores) - min(scores) for scores in zip(*aes, strict=True)]
    widest = sorted((n for n, spread in enumerate(spreads) if spread), key=lambda n: -spreads[n])[:MOST_SHOWN]
    differences = [
        (newest[n], [(rows[n].rewrite, scores[n]) for rows, scores in zip(columns, aes, strict=True)]) for n in widest
    ]
    return {"results": results, "differences": differences, "aligner": measure.aligner}
