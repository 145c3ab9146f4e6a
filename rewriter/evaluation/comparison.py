"""Several runs, each against the oldest, by their stored scores."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from annotator.corpus.models import tracks_for
from annotator.jobs.models import ACTIVE
from annotator.pages.panels import Panel
from annotator.runs.models import Run
from annotator.text.messages import InputError
from rewriter.evaluation.captions import captions_of, unseen_captions
from rewriter.evaluation.reports import comparable_scores, compare_scores


def compare(runs: Sequence[Run]) -> Panel:
    first, *others = runs
    tests = tracks_for(first.project, first.task).filter(programme__is_test=True)
    jobs = [score.job for run in runs for score in run.ae_scores.filter(job__state__in=ACTIVE).only("job")]
    context = {
        "first": first,
        "others": others,
        "rows": [row for run in others if (row := _against(run, first))],
        "unscanned": [run for run in runs if tests.exclude(scans__run=run).exists()],
        "jobs": jobs,
        "is_stale": not jobs and any(map(_is_stale, runs)),
    }
    return Panel("evaluation/runs.html", context)


def _against(run: Run, first: Run) -> dict[str, Any] | None:
    with suppress(InputError):  # They share no captions.
        for pair in comparable_scores(run, first)[:1]:
            return {"run": run, "score": pair[0], "test": compare_scores(*pair)[0]}
    return None


def _is_stale(run: Run) -> bool:
    """Whether it has captions to be scored on that its newest score lacks."""
    newest = run.ae_scores.filter(summary__isnull=False).defer("alignments").first()
    with suppress(InputError):  # It has none at all.
        return unseen_captions(run) != (newest and captions_of(newest))
    return False
