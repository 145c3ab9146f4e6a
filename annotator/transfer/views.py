from django.contrib import messages
from django.db.models import Case, When
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotator.formats import limits
from annotator.jobs.running import run_job
from annotator.pages.forms import errors_on
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.review.results import entries_of
from annotator.transfer import exporting, services
from annotator.transfer.forms import FORMATS, ExportForm
from annotator.transfer.models import Import, Report
from annotator.transfer.removal import work_held

# Up to this size a preview is made while the browser waits, which is quicker than asking a worker.
INSTANT_PREVIEW_BYTES = 500_000

COUNT_NAMES = {
    "programmes": _("Programmes"),
    "cues": _("Cues"),
    "sentences": _("Sentences"),
    "marks": _("Marks"),
    "descriptions": _("Descriptions"),
    "signed_off": _("Fully marked"),
    "corrected": _("Corrected programmes"),
    "relabelled": _("Changed labels"),
    "updated": _("Programmes given details"),
    "left_out": _("Rows left out"),
    "lost": _("Work whose text is gone"),
}


def _named(counts: dict[str, int]) -> list[tuple[object, int]]:
    return [(title, counts[name]) for name, title in COUNT_NAMES.items() if counts.get(name)]


@project_page(Can.IMPORT)
def imports(request: PageRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        files = request.FILES.getlist("files")
        record = services.start_import(
            project, files, preview=True, fully_marked="fully_marked" in request.POST, by=request.user
        )
        packed = any(upload.name.lower().endswith((".zip", ".xlsx")) for upload in record.uploads.all())
        if record.job_id and not packed and sum(file.size or 0 for file in files) <= INSTANT_PREVIEW_BYTES:
            run_job(record.job_id)
        return redirect(record)
    page = page_of(request, project.imports.select_related("job", "created_by"), 20)
    context = {
        "page": page,
        "rows": [(record, _named(record.summary)) for record in page],
        "live": any(record.job and record.job.is_active for record in page),
        "file_megabytes": limits.FILE_BYTES // limits.MEGABYTE,
    }
    return render(request, "transfer/imports.html", context)


@project_page(Can.IMPORT)
def detail(request: PageRequest, project: Project, import_id: int) -> HttpResponse:
    record = get_object_or_404(project.imports.select_related("job"), pk=import_id)
    needs_a_look = Case(
        When(outcome=Report.Outcome.FAILED, then=0), When(outcome=Report.Outcome.CHANGED, then=1), default=2
    )
    page = page_of(request, record.reports.order_by(needs_a_look, "pk"))
    summary = record.summary
    context = {
        "record": record,
        "page": page,
        "reports": [(report, _named(report.counts)) for report in page],
        "totals": _named(summary),
        "has_good_files": summary.get("files", 0) > summary.get("failed", 0) + summary.get("unchanged", 0),
    }
    return render(request, "transfer/import.html", context)


@project_page(Can.IMPORT)
def lost_work(request: PageRequest, project: Project, import_id: int) -> HttpResponse:
    record = get_object_or_404(project.imports, pk=import_id)
    page = page_of(request, record.lost_work.select_related("programme", "author"))
    return render(request, "transfer/lost.html", {"record": record, "page": page})


@project_page(Can.IMPORT)
@require_POST
def confirm(request: PageRequest, project: Project, import_id: int) -> HttpResponse:
    return redirect(services.confirm_import(get_object_or_404(project.imports, pk=import_id), by=request.user))


@project_page(Can.IMPORT)
def delete(request: PageRequest, project: Project, import_id: int) -> HttpResponse:
    record = get_object_or_404(project.imports, pk=import_id)
    if request.method != "POST":
        return render(request, "transfer/delete.html", {"record": record, "held": work_held(record)})
    services.delete_import(record, by=request.user)
    if record.step != Import.Step.PREVIEW:
        messages.success(request, gettext("The import's programmes are gone from the project."))
    return redirect("transfer:imports", project.pk)


@project_page(Can.EXPORT)
def export(request: PageRequest, project: Project) -> HttpResponseBase:
    form = ExportForm(project, request.GET if "format" in request.GET else None, initial=request.GET.dict())
    if form.is_valid():
        chosen = form.cleaned_data
        with errors_on(form):
            return exporting.export_entries(
                project,
                chosen["format"],
                programme=chosen["programme"],
                category=chosen.get("category", ""),
                bulk=not chosen["without_bulk"],
                site=request.build_absolute_uri("/"),
                by=request.user,
            ).response()
    context = {
        "form": form,
        "formats": FORMATS.items(),
        "chosen": request.GET.get("format", "csv"),
        "entry_count": entries_of(project).count(),
        "label_count": exporting.labels_of(project).count(),
    }
    return render(request, "transfer/export.html", context)


@project_page(Can.EXPORT)
def export_labels(request: PageRequest, project: Project) -> HttpResponseBase:
    return exporting.export_labels(project, by=request.user).response()
