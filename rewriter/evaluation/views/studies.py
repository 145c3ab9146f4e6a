from itertools import product
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.pages.charts import Chart, Series
from annotator.pages.forms import errors_on
from annotator.pages.ids import id_in
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can
from rewriter.evaluation import queue, studies
from rewriter.evaluation.forms import ALIGNER_NAMES, AnalysisForm, StudyForm, run_label
from rewriter.evaluation.views.common import cleaned, ready_run, to_change, to_read

SETTINGS = ("default", "fitted")
AGREEMENT = ("ae", "pearson", "spearman")


@to_change
def new_study(request: PageRequest, project: Project) -> HttpResponse:
    form = StudyForm(project, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            runs = list(form.cleaned_data.pop("runs"))
            return redirect(studies.add_study(project, runs, **form.cleaned_data, by=request.user))
    return render(
        request,
        "evaluation/new_study.html",
        {"form": form, "has_runs": project.runs.ready().for_task(Task.DESCRIPTIONS).exists()},
    )


@to_read
def study_page(request: PageRequest, project: Project, study_id: int) -> HttpResponse:
    study = get_object_or_404(project.studies.select_related("job"), pk=study_id)
    standing = studies.standing_of(study)
    figures, is_outdated = standing.figures(), bool(study.analysis and not standing.analysis)
    study.analysis = standing.analysis
    runs = {run.pk: run for run in study.runs.order_by("pk")}
    by_run = {row["run"]: row | {"automatic": standing.automatic_ae(row["run"])} for row in figures["runs"]}
    aligners = [
        row | {"name": ALIGNER_NAMES[row["aligner"]], "figures": [row[a][b] for a, b in product(SETTINGS, AGREEMENT)]}
        for row in (study.analysis or {}).get("aligners", ())
    ]
    context = {
        "study": study,
        "figures": figures,
        "is_outdated": is_outdated,
        "rows": [(run, run_label(run), by_run.get(pk)) for pk, run in runs.items()],
        "comparisons": [(runs[row["first"]], runs[row["second"]], row) for row in figures["comparisons"]],
        "others": [
            (run.pk, run_label(run)) for run in project.runs.ready().for_task(Task.DESCRIPTIONS).exclude(pk__in=runs)
        ],
        "aligners": aligners,
        "sides": [
            _side(aligners, "missed", _("Finding missed sentences")),
            _side(aligners, "surplus", _("Finding surplus sentences")),
        ],
        "analysis_form": AnalysisForm(),
    }
    return render(request, "evaluation/study.html", context)


def _side(aligners: list[dict[str, Any]], side: str, title: str) -> dict[str, Any]:
    # The mix would only repeat two of the others.
    rows = [(row["name"], row[side]) for row in aligners if row["aligner"] != "paper"]
    curves = [
        Series(name, [(point["threshold"], point["f1"]) for point in row["curve"] if point["f1"] is not None])
        for name, row in rows
    ]
    chart = Chart(_("F1 by threshold"), curves, _("Threshold"), "F1", (0, 1), (0, 1))
    table = [(name, [row[setting] for setting in SETTINGS]) for name, row in rows]
    return {"title": title, "rows": table, "chart": chart, "counts": rows[0][1] if rows else None}


@to_change
@require_POST
def add_run(request: PageRequest, project: Project, study_id: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=study_id)
    studies.add_run(study, ready_run(project, id_in(request.POST, "run")), by=request.user)
    return redirect(study)


@to_change
@require_POST
def analyse(request: PageRequest, project: Project, study_id: int) -> HttpResponse:
    study = get_object_or_404(project.studies, pk=study_id)
    studies.start_analysis(study, **cleaned(AnalysisForm(request.POST)), by=request.user)
    return redirect(study)


@to_change
@require_POST
def delete(request: PageRequest, project: Project, study_id: int) -> HttpResponse:
    studies.delete_study(get_object_or_404(project.studies, pk=study_id), by=request.user)
    return redirect("evaluation:home", project.pk)


@project_page(Can.VIEW, task=Task.DESCRIPTIONS)
def align(request: PageRequest, project: Project) -> HttpResponse:
    """The queue, of one study or of all. `?item=` opens a rewrite again, to correct its links."""
    queue.require_aligner(request.user, project)
    study = project.studies.filter(pk=id_in(request.GET, "study")).first()
    item, waiting = queue.next_item(project, study, by=request.user)
    if reopened := request.GET.get("item"):
        item = queue.find_item(project, reopened)
    context = {
        "item": item,
        "waiting": waiting,
        "study": study,
        "reopened": reopened,
        "previous": queue.item_before(project, request.user, item.id if item else ""),
        "has_studies": project.studies.exists(),
    }
    return render(request, "evaluation/align.html", context)
