"""A run's page, and the comparison of runs."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from math import log10
from typing import Any

import numpy as np
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from numpy.typing import NDArray
from scipy.special import expit

from annotator.pages.charts import Chart, Series
from annotator.pages.panels import Panel
from annotator.runs.models import Run
from annotator.text.messages import InputError
from annotator.text.shares import Share
from classifier import stored
from classifier.drawing import draw_subtree
from classifier.engine import metrics
from classifier.engine.boosting import LEVELS
from classifier.engine.explaining import readable
from classifier.engine.model import Classifier
from classifier.passages import Passage, passages
from classifier.scans import Scanner
from classifier.testing import HeldBack, Result

WORST_SHOWN = 10
# The gain, from half of the labels to all of them, above which more labels are advised.
WORTHWHILE_GAIN = 0.01
# Below this many positives of its own, a run's curve is too rough to say that more would not help.
ENOUGH_POSITIVES = 100


def _damaged(error: InputError) -> Panel:
    """The rest of the page stays usable, so that another run can be promoted."""
    return Panel("classifier/damaged.html", {"problem": error.message})


def _share(truths: NDArray[np.bool_]) -> Share:
    return Share(int(truths.sum()), len(truths))


def subtree_cards(saved: stored.Stored, indices: Sequence[int]) -> list[dict[str, Any]]:
    classifier, part = saved.classifier, saved.classifier.subtrees
    return [
        {
            "number": index + 1,
            "tree": draw_subtree(readable(part.subtrees[index], classifier.category), classifier.category.key_label),
            "weight": part.weights[index],
            "prior": part.priors[index],
            "times": part.counts[index],
            "threshold": int(part.thresholds[index]) / LEVELS,
            "positives": _share(saved.matches[index, classifier.labels]),
            "negatives": _share(saved.matches[index, ~classifier.labels]),
        }
        for index in indices
    ]


def tellingness(saved: stored.Stored) -> NDArray[np.float64]:
    """How far each subtree's vote moves the positives away from the negatives."""
    labels = saved.classifier.labels
    apart = saved.matches[:, labels].mean(axis=1) - saved.matches[:, ~labels].mean(axis=1)
    return saved.classifier.subtrees.weights * apart


def _judged(classifier: Classifier) -> NDArray[np.bool_]:
    """The segments to draw curves from: those of finished programmes if they have positives, else all its own."""
    return classifier.scanned if classifier.labels[classifier.scanned].any() else classifier.own


def _precision_chart(named: Sequence[tuple[str, Classifier]]) -> Chart | None:
    series = [
        Series(name, metrics.precision_against_recall(one.held_out[_judged(one)], one.labels[_judged(one)]))
        for name, one in named
        if one.confusion.accuracy is not None
    ]
    return Chart(_("Precision against recall"), series, _("Recall"), _("Precision"), (0, 1), (0, 1)) if series else None


def _learning_charts(named: Sequence[tuple[str, Classifier]]) -> list[Chart]:
    """One for the runs that were measured by scanning, and one for those that had only segments."""
    axes = {True: (_("Positives trained on"), _("Scan F1")), False: (_("Segments trained on"), _("Accuracy"))}
    charts = []
    for by_scan, labels in axes.items():
        series = [
            Series(name, one.report.learning_curve)
            for name, one in named
            if one.report.learning_curve and one.labels[one.scanned].any() == by_scan
        ]
        charts += [Chart(_("Learning curve"), series, *labels, y_range=(0 if by_scan else 0.5, 1))] * bool(series)
    return charts


def _sampler_charts(classifier: Classifier) -> list[Chart]:
    report = classifier.report
    energy = [(step, log10(max(value, 1e-30))) for step, value in enumerate(report.energy, 1)]
    charts = [Chart(_("Energy"), [Series("", energy)], _("Step"), _("Energy (log10)"))]
    if sizes := report.effective_sample_size:
        series = [Series("", list(enumerate(sizes, 1)))]
        charts.append(Chart(_("Effective sample size"), series, _("Step"), _("Particles"), y_range=(0, max(sizes))))
    return charts


def headline_scan(run: Run) -> metrics.Retrieval | None:
    """On the test programmes if the run has seen none of them, and otherwise cross-validated."""
    test = Result.of(run)
    if test and test.scan.marked and not test.seen:
        return test.scan
    with suppress(LookupError, TypeError, ValueError, OverflowError):  # An uploaded run's scores may hold anything.
        scan = metrics.Retrieval(*map(int, run.scores["scan"]))
        return scan if scan.marked else None
    return None


def _worst_errors(run: Run, saved: stored.Stored, scanner: Scanner) -> list[tuple[Passage, float]]:
    classifier = saved.classifier
    labels, scores = classifier.labels, expit(classifier.held_out + classifier.shift(scanner.share))
    wrong = np.flatnonzero(classifier.own & ((scores >= scanner.threshold) != labels))
    # Half from each side, or the many faint misses would hide the passages that nobody marked.
    missed, extra = (sorted(wrong[labels[wrong] == label], key=lambda at: -abs(scores[at] - label)) for label in (1, 0))
    worst = [index for pair in zip_longest(extra, missed) for index in pair if index is not None][:WORST_SHOWN]
    worst = [index for index in worst if saved.examples[index].sentences]
    listed = passages(run.project, [saved.examples[index] for index in worst], foreign=run.is_uploaded)
    return list(zip(listed, scores[worst].tolist(), strict=True))


def describe(run: Run) -> Panel:
    try:
        saved = stored.load(run)
    except InputError as error:
        return _damaged(error)
    classifier, report = saved.classifier, saved.classifier.report
    scanner, judged, curve = Scanner(run, classifier), _judged(classifier), report.learning_curve
    gain = curve[-1][1] - min(curve, key=lambda point: abs(2 * point[0] - curve[-1][0]))[1] if curve else 0.0
    held_back, confusion = HeldBack(run.category) if run.category else None, classifier.confusion
    test, scan = Result.of(run), headline_scan(run)
    context = {
        "scan": scan,
        "held_out": scanner.held_out(),
        "test": test,
        "leads_with_test": test and test.scan == scan and not test.seen,
        "test_is_stale": held_back and not held_back.is_empty and not held_back.result_of(run),
        "confusion": confusion,
        "report": report,
        "threshold": scanner.threshold,
        "precision_chart": _precision_chart([("", classifier)]),
        "learning_charts": _learning_charts([("", classifier)]),
        "gain": 100 * gain,
        "more_would_help": gain >= WORTHWHILE_GAIN or confusion.positives.total < ENOUGH_POSITIVES,
        "sampler_charts": _sampler_charts(classifier),
        "errors": _worst_errors(run, saved, scanner),
        "cards": subtree_cards(saved, np.argsort(-tellingness(saved))[:6].tolist()),
        "learners": len(classifier.subtrees.subtrees),
    }
    if confusion.accuracy is not None:
        reliability = metrics.reliability(expit(classifier.held_out[judged]), classifier.labels[judged])
        series = [Series(_("This run"), reliability, "dots"), Series(_("Perfect"), [(0, 0), (1, 1)], "dashed")]
        context["calibration_chart"] = Chart(_("Calibration"), series, _("Score"), _("Share positive"), (0, 1), (0, 1))
    return Panel("classifier/run.html", context)


def compare(runs: Sequence[Run]) -> Panel:
    try:
        classifiers = [stored.load(run).classifier for run in runs]
    except InputError as error:
        return _damaged(error)
    assert runs[0].category
    held_back = HeldBack(runs[0].category)
    results = [held_back.result_of(run) for run in runs]
    rows = []
    for run, classifier, result in zip(runs, classifiers, results, strict=True):
        row = {
            "run": run,
            "confusion": classifier.confusion,
            "held_out": Scanner(run, classifier).held_out(),
            "test": result,
        }
        if result and results[0] and run != runs[0]:
            pairs = list(zip(result.right, results[0].right, strict=False))
            wins, losses = pairs.count(("1", "0")), pairs.count(("0", "1"))
            row["against_first"] = {"wins": wins, "losses": losses, "p": metrics.sign_test(wins, losses)}
        rows.append(row)
    named = [
        (gettext("Run %(number)s") % {"number": run.number}, one) for run, one in zip(runs, classifiers, strict=True)
    ]
    job = runs[0].project.jobs.filter(kind="classifier.test", parameters__runs=[run.pk for run in runs]).first()
    context = {
        "rows": rows,
        "held_back": held_back,
        "is_stale": None in results,
        "test_job": job if job and job.state != "finished" else None,
        "charts": list(filter(None, [_precision_chart(named), *_learning_charts(named)])),
    }
    return Panel("classifier/compare.html", context)
