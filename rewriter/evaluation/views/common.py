from typing import Any

from django.forms import Form
from django.shortcuts import get_object_or_404

from annotator.pages.forms import form_problem
from annotator.projects.access import project_page
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can
from annotator.runs.models import Run
from rewriter.evaluation.forms import ALIGNER_NAMES

to_read = project_page(Can.SEE_ALL, task=Task.DESCRIPTIONS)
to_change = project_page(Can.TRAIN, task=Task.DESCRIPTIONS)


def ready_run(project: Project, run_id: int) -> Run:
    return get_object_or_404(project.runs.ready().for_task(Task.DESCRIPTIONS), pk=run_id)


def cleaned(form: Form) -> dict[str, Any]:
    if not form.is_valid():
        raise form_problem(form)
    return form.cleaned_data


def measure_label(measure: dict[str, Any]) -> str:
    label = "{} · {missed:g} / {surplus:g}".format(ALIGNER_NAMES[measure["aligner"]], **measure["thresholds"])
    return label + " · 1:1" * measure["one_to_one"]
