"""A suggestion's evidence, and the ways to start training."""

from django.db.models import Count
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotator.labelling.models import Label
from annotator.labelling.settled import finished_tracks
from annotator.pages.panels import Panel
from annotator.projects.models import Project
from annotator.review.results import training_decisions
from annotator.runs.models import Suggestion
from classifier.datasets import training_marks
from classifier.drawing import draw_sentence, draw_subtree
from classifier.engine.options import FEWEST_OF_EACH
from classifier.engine.reasons import REASONS
from classifier.services import awaiting_starter

PARTS = {
    "start": _("Starting point"),
    "subtrees": _("Subtrees"),
    "context": _("The key's context"),
    "wording": _("Wording"),
    "setting": _("Place in the programme"),
    "embedding": _("Sentence embedding"),
    "surroundings": _("Neighbouring sentences"),
}
_HALF_BAR = 60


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
    reasons = [(gettext(REASONS[fact]), effect) for fact, effect in facts.get("reasons", []) if fact in REASONS]
    bars = [
        {
            "name": PARTS[name],
            "value": value,
            "phrases": reasons if name == "setting" else facts.get("phrases", {}).get(name),
            "is_translated": name == "setting",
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


def offer(project: Project) -> Panel:
    rows = []
    for category in project.categories.all():
        counts = dict(training_marks(category).order_by().values_list("label").annotate(Count("pk")))
        row = {
            "category": category,
            "positives": counts.get(Label.POSITIVE, 0),
            "negatives": counts.get(Label.NEGATIVE, 0),
            "decisions": training_decisions(project, category).count(),
            "finished": finished_tracks(category).filter(programme__is_test=False).count(),
        }
        rows.append(row)
    return Panel("classifier/offer.html", {"rows": rows, "fewest": FEWEST_OF_EACH, "first_run": first_run(project)})


def first_run(project: Project) -> Panel | None:
    waiting = awaiting_starter(project)
    return Panel("classifier/starter.html", {"waiting": waiting}) if waiting else None
