from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.jobs.models import ACTIVE, State
from annotator.pages.charts import Chart, Series
from annotator.pages.ids import id_in, ids_in
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest
from annotator.projects.models import Project, Task
from annotator.runs.views import MOST_COMPARED
from annotator.text.messages import InputError
from rewriter.engine.evaluation.tables import METHOD_NAMES
from rewriter.evaluation import reports, scores
from rewriter.evaluation.captions import unseen_captions
from rewriter.evaluation.forms import RetrievalForm, ScoreForm, run_label
from rewriter.evaluation.models import Score
from rewriter.evaluation.views.common import cleaned, measure_label, ready_run, to_change, to_read

CAPTIONS_A_PAGE = 10


@to_read
def run_page(request: PageRequest, project: Project, run_id: int) -> HttpResponse:
    run = ready_run(project, run_id)
    stored = list(run.ae_scores.defer("alignments").select_related("job"))
    done = [score for score in stored if score.summary]
    asked = next((score for score in stored if score.pk == id_in(request.GET, "score")), None)
    shown = asked or next(iter(done or stored), None)
    retrieval = run.retrievals.select_related("job").first()
    context: dict[str, Any] = {
        "run": run,
        "label": run_label(run),
        "score": shown,
        "scores": [(score, measure_label(score.measure)) for score in done if score.measure],
        "others": [
            (other.pk, run_label(other))
            for other in project.runs.ready().for_task(Task.DESCRIPTIONS).exclude(pk=run.pk)
        ],
        "retrieval": retrieval,
        "mrrs": [(METHOD_NAMES[row["method"]], row) for row in (retrieval and retrieval.results) or ()],
        "score_form": ScoreForm(),
        "retrieval_form": RetrievalForm(),
    }
    try:
        if shown and shown.summary:
            context |= _details(request, shown)
        else:
            unseen_captions(run)
    except InputError as error:
        context["problem"] = error.message
    return render(request, "evaluation/run.html", context)


def _details(request: PageRequest, score: Score) -> dict[str, Any]:
    captions = reports.scored_captions(score)
    parts = reports.breakdown(captions)
    bars = Series(_("Captions"), [((tenth + 0.5) / 10, n) for tenth, n in enumerate(parts["distribution"])], "bars")
    action = request.GET.get("action")
    faulty = [one for one in captions if one.alignment.ae < 1 and action in (None, one.row.action)]
    page = page_of(request, reports.worst_first(faulty), CAPTIONS_A_PAGE)
    return parts | {
        "measure": measure_label(score.measure or {}),
        "histogram": Chart(_("Distribution of AE"), [bars], "AE", _("Captions"), x_range=(0, 1)),
        "many_sentences": reports.MANY_SENTENCES,
        "action": action,
        "page": page,
        "worst": [one.as_json() for one in page],
    }


@to_change
@require_POST
def score_run(request: PageRequest, project: Project, run_id: int) -> HttpResponse:
    return redirect(scores.start_score(ready_run(project, run_id), **cleaned(ScoreForm(request.POST)), by=request.user))


@to_change
@require_POST
def measure_retrieval(request: PageRequest, project: Project, run_id: int) -> HttpResponse:
    scores.start_retrieval(ready_run(project, run_id), **cleaned(RetrievalForm(request.POST)), by=request.user)
    return redirect("evaluation:run", project.pk, run_id)


@to_read
def compare(request: PageRequest, project: Project, run_id: int) -> HttpResponse:
    first, second = ready_run(project, run_id), ready_run(project, id_in(request.GET, "with"))
    pairs = reports.comparable_scores(first, second)
    newest = (run.ae_scores.defer("alignments").select_related("job").first() for run in (first, second))
    context: dict[str, Any] = {
        "first": first,
        "second": second,
        "labels": [run_label(first), run_label(second)],
        "measures": [(score, measure_label(score.measure or {})) for score, _other in pairs],
        "jobs": [score.job for score in newest if score and score.job and score.job.state in (*ACTIVE, State.FAILED)],
        "score_form": ScoreForm(),
    }
    if pairs:
        chosen = next((pair for pair in pairs if pair[0].pk == id_in(request.GET, "score")), pairs[0])
        try:
            summary, differing = reports.compare_scores(*chosen)
        except InputError as error:
            context["problem"] = error.message
        else:
            page = page_of(request, differing, CAPTIONS_A_PAGE)
            shown = [(one.as_json(), other.as_json()) for one, other in page]
            context |= {"score": chosen[0], "summary": summary, "page": page, "differing": shown}
    return render(request, "evaluation/compare.html", context)


@to_change
@require_POST
def score_both(request: PageRequest, project: Project, run_id: int) -> HttpResponse:
    runs = [ready_run(project, pk) for pk in (run_id, *(ids_in(request.POST, "with")[:MOST_COMPARED] or [0]))]
    for run in runs:
        scores.start_score(run, **cleaned(ScoreForm(request.POST)), by=request.user)
    if "side_by_side" in request.POST:
        query = urlencode({"run": [run.pk for run in runs]}, doseq=True)
        return redirect(f"{reverse('runs:compare', args=[project.pk])}?{query}")
    return redirect(f"{reverse('evaluation:compare', args=[project.pk, run_id])}?with={runs[1].pk}")
