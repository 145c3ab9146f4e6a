from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest
from annotator.projects.models import Project, Task
from rewriter.evaluation import paraphrases
from rewriter.evaluation.forms import TableForm, run_label
from rewriter.evaluation.studies import standing_of, verdicts_of
from rewriter.evaluation.views.common import cleaned, measure_label, to_change, to_read


@to_read
def home(request: PageRequest, project: Project) -> HttpResponse:
    page = page_of(request, project.runs.ready().for_task(Task.DESCRIPTIONS), 20)
    rows = []
    for run in page:
        score = run.ae_scores.filter(summary__isnull=False).defer("alignments").first()
        rows.append((run, run_label(run), score, score and score.measure and measure_label(score.measure)))
    verdicts = verdicts_of(project)
    context = {
        "page": page,
        "rows": rows,
        "standings": [standing_of(study, verdicts) for study in project.studies.prefetch_related("runs")],
        "experiments": project.experiments.prefetch_related("runs"),
        "tables": paraphrases.tables_of(project),
    }
    return render(request, "evaluation/home.html", context)


@to_change
@require_POST
def upload_paraphrases(request: PageRequest, project: Project) -> HttpResponse:
    paraphrases.upload_table(project, cleaned(TableForm(request.POST, request.FILES))["file"], by=request.user)
    return redirect("evaluation:home", project.pk)


@to_change
@require_POST
def remove_paraphrases(request: PageRequest, project: Project, table_id: int) -> HttpResponse:
    paraphrases.remove_table(get_object_or_404(paraphrases.tables_of(project), pk=table_id), by=request.user)
    return redirect("evaluation:home", project.pk)
