"""The classifier's pieces of the platform's pages."""

from collections.abc import Sequence
from math import log10
from typing import Any

import numpy as np
from django.db.models import Count
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from numpy.typing import NDArray
from scipy.special import expit

from annotator.labelling.models import Label
from annotator.pages.charts import Chart, Series
from annotator.pages.panels import Panel
from annotator.projects.models import Project
from annotator.review.results import training_decisions
from annotator.runs.models import Run, Suggestion
from annotator.text.messages import InputError
from classifier import stored
from classifier.datasets import SAMPLE_FILES, training_marks
from classifier.drawing import draw_sentence, draw_subtree
from classifier.engine import metrics
from classifier.engine.boosting import LEVELS
from classifier.engine.explaining import readable
from classifier.engine.model import Classifier
from classifier.engine.options import FEWEST_OF_EACH
from classifier.passages import passages
from classifier.scans import Scanner
from classifier.testing import HeldBack

PARTS = {
    "start": _("Starting point"),
    "subtrees": _("Subtrees"),
    "context": _("The key's context"),
    "wording": _("Wording"),
    "embedding": _("Sentence embedding"),
    "surroundings": _("Neighbouring sentences"),
}
WORST_SHOWN = 10
# The gain in accuracy, from half of the labels to all of them, above which more labels are advised.
WORTHWHILE_GAIN = 0.01
_HALF_BAR = 60


def _damaged(error: InputError) -> Panel:
    """The rest of the page stays usable, so that another run can be promoted."""
    return Panel("classifier/damaged.html", {"problem": error.message})


def evidence(suggestion: Suggestion) -> Panel:
    facts = suggestion.evidence
    subtrees = facts.get("subtrees", [])
    sentences = []
    for position, nodes in enumerate(facts.get("sentences", [])):
        classes = [""] * len(nodes)
        for number, subtree in enumerate(subtrees, 1):
            for node in (node for sentence, node in subtree["nodes"] if sentence == position):
                classes[node] += f" in-{number} {'for' if subtree['effect'] > 0 else 'against'}"
        sentences.append(draw_sentence(nodes, classes))
    drawn = [
        subtree | {"rank": number, "tree": draw_subtree(subtree["branches"], facts["key_label"])}
        for number, subtree in enumerate(subtrees, 1)
    ]
    scale = _HALF_BAR / max([2.0, *(abs(value) for _name, value in facts.get("parts", []))])
    bars = [
        {
            "name": PARTS[name],
            "value": value,
            "phrases": facts.get("phrases", {}).get(name),
            "x": _HALF_BAR + round(min(value, 0) * scale),
            "width": round(abs(value) * scale),
        }
        for name, value in facts.get("parts", [])
    ]
    sides = [
        (_("Subtrees for"), "for", [subtree for subtree in drawn if subtree["effect"] > 0]),
        (_("Subtrees against"), "against", [subtree for subtree in drawn if subtree["effect"] <= 0]),
    ]
    context = {"sentences": sentences, "sides": sides, "bars": bars}
    return Panel("classifier/evidence.html", context | {"explained": suggestion})


def _share(truths: NDArray[np.bool_]) -> metrics.Share:
    return metrics.Share(int(truths.sum()), len(truths))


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


def _precision_chart(named: Sequence[tuple[str, Classifier]]) -> Chart:
    series = [Series(name, metrics.precision_against_recall(one.held_out, one.labels)) for name, one in named]
    return Chart(_("Precision against recall"), series, _("Recall"), _("Precision"), (0, 1), (0, 1))


def _learning_chart(named: Sequence[tuple[str, Classifier]]) -> Chart:
    series = [Series(name, one.report.learning_curve) for name, one in named]
    return Chart(_("Learning curve"), series, _("Segments trained on"), _("Accuracy"), y_range=(0.5, 1))


def _sampler_charts(classifier: Classifier) -> list[Chart]:
    report = classifier.report
    energy = [(step, log10(max(value, 1e-30))) for step, value in enumerate(report.energy, 1)]
    charts = [Chart(_("Energy"), [Series("", energy)], _("Step"), _("Energy (log10)"))]
    if sizes := report.effective_sample_size:
        series = [Series("", list(enumerate(sizes, 1)))]
        charts.append(Chart(_("Effective sample size"), series, _("Step"), _("Particles"), y_range=(0, max(sizes))))
    return charts


def describe(run: Run) -> Panel:
    try:
        saved = stored.load(run)
    except InputError as error:
        return _damaged(error)
    classifier, report = saved.classifier, saved.classifier.report
    labels, scores = classifier.labels, expit(classifier.held_out)
    said = scores >= 0.5
    worst = [index for index in np.argsort(-np.abs(scores - labels))[:WORST_SHOWN] if said[index] != labels[index]]
    errors = passages(run.project, [saved.examples[index] for index in worst], foreign=run.is_uploaded)
    calibration = [
        Series(_("This run"), metrics.reliability(scores, labels), "dots"),
        Series(_("Perfect"), [(0, 0), (1, 1)], "dashed"),
    ]
    curve = report.learning_curve
    gain = curve[-1][1] - min(curve, key=lambda point: abs(2 * point[0] - curve[-1][0]))[1] if curve else 0.0
    held_back = HeldBack(run.category) if run.category else None
    context = {
        "accuracy": classifier.accuracy,
        "report": report,
        "threshold": Scanner(run, classifier).threshold,
        "positives": _share(said[labels]),
        "negatives": _share(~said[~labels]),
        "precision_chart": _precision_chart([("", classifier)]),
        "calibration_chart": Chart(_("Calibration"), calibration, _("Score"), _("Share positive"), (0, 1), (0, 1)),
        "learning_chart": _learning_chart([("", classifier)]),
        "gain": 100 * gain,
        "more_would_help": gain >= WORTHWHILE_GAIN or len(labels) < 100,
        "sampler_charts": _sampler_charts(classifier),
        "errors": list(zip(errors, scores[worst].tolist(), strict=True)),
        "cards": subtree_cards(saved, np.argsort(-tellingness(saved))[:6].tolist()),
        "learners": len(classifier.subtrees.subtrees),
        "test": held_back.result_of(run) if held_back and not held_back.is_empty else None,
    }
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
        row = {"run": run, "accuracy": classifier.accuracy, "test": result}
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
        "charts": [_precision_chart(named), _learning_chart(named)],
    }
    return Panel("classifier/compare.html", context)


def offer(project: Project) -> Panel:
    rows = []
    for category in project.categories.all():
        counts = dict(training_marks(category).order_by().values_list("label").annotate(Count("pk")))
        row = {
            "category": category,
            "positives": counts.get(Label.POSITIVE, 0),
            "negatives": counts.get(Label.NEGATIVE, 0),
            "decisions": training_decisions(project, category).count(),
            "has_samples": category.name in SAMPLE_FILES,
        }
        rows.append(row)
    return Panel("classifier/offer.html", {"rows": rows, "fewest": FEWEST_OF_EACH})
