from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.pages.forms import errors_on
from annotator.projects.access import PageRequest
from annotator.projects.models import Project
from annotator.runs.interface import model_app
from rewriter.engine.evaluation.tables import COLUMNS, DATA_DIFFERS, FORMATS
from rewriter.engine.interface import TAGS
from rewriter.evaluation.experiments import experiment_tables, runs_by_tags, start_experiment
from rewriter.evaluation.forms import ExperimentForm
from rewriter.evaluation.models import Experiment
from rewriter.evaluation.views.common import to_change, to_read


@to_change
def new_experiment(request: PageRequest, project: Project) -> HttpResponse:
    form = ExperimentForm(project, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            methods = form.cleaned_data.pop("methods")
            return redirect(start_experiment(project, form.cleaned_data, methods, by=request.user))
    more = [field for field in form if field.name not in form.main]
    context = {
        "form": form,
        "main": [form[name] for name in form.main],
        "more": more,
        "more_is_open": any(field.errors for field in more),
        "offer": model_app(request.task).offer(project),
    }
    return render(request, "evaluation/new_experiment.html", context)


@to_read
def experiment_page(request: PageRequest, project: Project, experiment_id: int) -> HttpResponse:
    experiment = get_object_or_404(project.experiments.select_related("job", "study"), pk=experiment_id)
    runs, results = runs_by_tags(experiment), experiment.results
    context = {
        "experiment": experiment,
        "settings": [(COLUMNS[tags], runs.get(tags), results and results["ae"][tags]) for tags in TAGS],
        "data_differs": DATA_DIFFERS,
    }
    if results:
        context |= {
            "tables": experiment_tables(experiment),
            "comparisons": [
                (COLUMNS[row["first"]], COLUMNS[row["second"]], runs[row["first"]], runs[row["second"]], row)
                for row in results["comparisons"]
            ],
        }
    return render(request, "evaluation/experiment.html", context)


def table_response(experiment: Experiment, number: int, extension: str) -> HttpResponse:
    tables = {table.number: table for table in experiment_tables(experiment)}
    if number not in tables or extension not in FORMATS:
        raise Http404
    name = f"togaki-experiment-{experiment.number}-table-{number}.{extension}"
    return HttpResponse(
        tables[number].render(extension),
        content_type=f"{FORMATS[extension]}; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


@to_read
def download(request: PageRequest, project: Project, experiment_id: int, number: int, extension: str) -> HttpResponse:
    return table_response(get_object_or_404(project.experiments, pk=experiment_id), number, extension)
