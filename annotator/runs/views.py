from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.corpus.models import tracks_for
from annotator.jobs.views import curves_of
from annotator.pages.forms import errors_on, form_problem
from annotator.pages.ids import ids_in
from annotator.pages.once import once
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.runs import archives, services
from annotator.runs.forms import TrainingForm, UploadForm
from annotator.runs.interface import model_app
from annotator.runs.models import Run
from annotator.text.messages import InputError

MOST_COMPARED = 6


def _find(project: Project, run_id: int) -> Run:
    return get_object_or_404(project.runs.select_related("job", "category", "created_by"), pk=run_id)


@project_page(Can.SEE_ALL)
def run_list(request: PageRequest, project: Project) -> HttpResponse:
    page = page_of(request, project.runs.select_related("job", "category").defer("job__log", "job__curves"), 25)
    rows = [(run, model_app(run.task).headline(run) if run.ready_at else ()) for run in page]
    live = any(run.job and run.job.is_active for run in page)
    return render(request, "runs/list.html", {"page": page, "rows": rows, "live": live, "upload_form": UploadForm()})


@project_page(Can.TRAIN)
def train(request: PageRequest, project: Project) -> HttpResponse:
    app, task = model_app(request.task), request.task
    form, options = TrainingForm(project, task, request.POST or None), app.options_form(project, request.POST or None)
    if form.is_valid() and options.is_valid():
        with errors_on(form), once(request) as is_first:
            if is_first:
                services.start_training(project, options.cleaned_data, task=task, **form.cleaned_data, by=request.user)
            return redirect(project.runs.filter(created_by=request.user).first() or project)
    more = [field for field in options if field.name not in options.main]
    context = {
        "form": form,
        "options": options,
        "main": [options[name] for name in options.main],
        "more": more,
        "more_is_open": any(field.errors for field in more),
        "offer": app.offer(project),
    }
    return render(request, "runs/train.html", context)


@project_page(Can.SEE_ALL)
def detail(request: PageRequest, project: Project, run_id: int) -> HttpResponse:
    run = _find(project, run_id)
    app = model_app(run.task)
    context = {
        "run": run,
        "options": app.options_form(project).summary(run.options),
        "curves": curves_of(run.job) if run.job else [],
    }
    if run.ready_at:
        scans = project.jobs.filter(kind="runs.scan", parameters__run=run.pk)
        context |= {
            "body": app.describe(run),
            "scan": scans.filter(ended_at=None).last() or scans.first(),
            "scanned": run.scans.count(),
            "programmes": tracks_for(project, run.task).count(),
            "suggestions": run.suggestions.count(),
            "earlier": services.promoted_before(run) if run.is_promoted else None,
        }
    return render(request, "runs/detail.html", context)


@project_page(Can.SEE_ALL)
def compare(request: PageRequest, project: Project) -> HttpResponse:
    runs = list(project.runs.ready().filter(pk__in=ids_in(request.GET, "run")).order_by("pk")[: MOST_COMPARED + 1])
    if not 2 <= len(runs) <= MOST_COMPARED or len({run.category_id for run in runs}) > 1:
        messages.warning(request, _("Tick two to six finished runs of one category to compare them."))
        return redirect("runs:list", project.pk)
    return render(request, "runs/compare.html", {"runs": runs, "body": model_app(runs[0].task).compare(runs)})


@project_page(Can.TRAIN)
@require_POST
def upload(request: PageRequest, project: Project) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        raise form_problem(form)
    return redirect(services.upload_run(project, form.cleaned_data["file"], by=request.user))


def archive_response(run: Run, request: HttpRequest) -> FileResponse:
    if not run.ready_at or not default_storage.exists(archives.archive_name(run)):
        raise InputError("Run %(number)s has no model yet.", number=run.number)
    with_captions = request.GET.get("captions") == "true"
    file = archives.repacked(run, {} if with_captions else model_app(run.task).without_captions(run))
    return FileResponse(file, as_attachment=True, filename=f"togaki-{run.task}-run-{run.number}.zip")


@project_page(Can.TRAIN)
def download(request: PageRequest, project: Project, run_id: int) -> FileResponse:
    return archive_response(_find(project, run_id), request)


@project_page(Can.TRAIN)
@require_POST
def promote(request: PageRequest, project: Project, run_id: int) -> HttpResponse:
    run = _find(project, run_id)
    services.promote_run(run, by=request.user)
    messages.success(request, _("Run %(number)s is now in use.") % {"number": run.number})
    return redirect(run)


@project_page(Can.TRAIN)
@require_POST
def scan(request: PageRequest, project: Project, run_id: int) -> HttpResponse:
    run = _find(project, run_id)
    services.start_scan(run, test_only="test_only" in request.POST, by=request.user)
    return redirect(run)


@project_page(Can.TRAIN)
@require_POST
def delete(request: PageRequest, project: Project, run_id: int) -> HttpResponse:
    services.delete_run(_find(project, run_id), by=request.user)
    return redirect("runs:list", project.pk)
