from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotator.projects.models import Project, Task
from annotator.runs.models import Run
from rewriter.engine.evaluation.measure import SCORERS
from rewriter.engine.evaluation.tables import METHOD_NAMES
from rewriter.engine.interface import PRESETS
from rewriter.evaluation.experiments import PAPERS_PRESET
from rewriter.evaluation.studies import MAX_SAMPLE_SIZE, SAMPLE_SIZE
from rewriter.forms import RewriterOptions

MAX_SEED = 2**31 - 1
ALIGNER_NAMES = {
    "strict": _("Strict"),
    "paper": _("The paper's mix"),
    "rouge": "ROUGE-L",
    "bert": "BERT",
    "sultan": "Sultan",
    "grader": _("The grader"),
}


def run_label(run: Run) -> str:
    tags = run.options.get("tags", "none")
    return f"{run} · {run.preset}" + ("" if tags == "none" else f" · tags={tags}")


def methods_field() -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=_("Search methods"),
        choices=METHOD_NAMES,
        initial=list(METHOD_NAMES),
        widget=forms.CheckboxSelectMultiple,
        help_text=_("BERT downloads 440 MB once, and takes minutes for a thousand captions."),
    )


class TableForm(forms.Form):
    file = forms.FileField(label=_("File"))


class ScoreForm(forms.Form):
    aligner = forms.ChoiceField(label=_("Aligner"), choices=ALIGNER_NAMES)
    missed_threshold = forms.FloatField(label=_("Threshold for missed"), min_value=0, max_value=1, required=False)
    surplus_threshold = forms.FloatField(
        label=_("Threshold for surplus"),
        min_value=0,
        max_value=1,
        required=False,
        help_text=_("Leave them empty for the paper's."),
    )
    one_to_one = forms.BooleanField(label=_("One to one: a repeated sentence is surplus"), required=False)


class RetrievalForm(forms.Form):
    methods = methods_field()


class RunsField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, run: Any) -> str:
        return run_label(run)


class StudyForm(forms.Form):
    runs = RunsField(Run.objects.none(), label=_("Runs"))
    size = forms.IntegerField(label=_("Sample size"), initial=SAMPLE_SIZE, min_value=1, max_value=MAX_SAMPLE_SIZE)
    seed = forms.IntegerField(label=_("Seed"), initial=0, min_value=0, max_value=MAX_SEED)

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.fields["runs"].queryset = project.runs.ready().for_task(Task.DESCRIPTIONS)  # type: ignore[attr-defined]


class AnalysisForm(forms.Form):
    scorers = forms.MultipleChoiceField(
        label=_("Aligners"),
        choices={name: ALIGNER_NAMES[name] for name in SCORERS},
        initial=list(SCORERS),
        widget=forms.CheckboxSelectMultiple,
    )


class ExperimentForm(RewriterOptions):
    """The training form, without the one option that the experiment varies."""

    tags = None  # type: ignore[assignment]
    methods = methods_field()

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(project, *args)
        self.main: tuple[str, ...] = (*self.main, "methods")
        preset: Any = self.fields["preset"]
        preset.choices = [choice for choice in preset.choices if choice[0] in PRESETS]
        preset.initial, preset.help_text = PAPERS_PRESET, ""
