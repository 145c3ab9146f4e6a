from typing import Any

from django.contrib import messages
from django.db.models import Case, Q, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotator.corpus.finding import track_asked
from annotator.corpus.forms import chosen_in
from annotator.corpus.models import Track, TrackKind
from annotator.corpus.services import find_programme
from annotator.formats import containers, limits
from annotator.jobs.running import run_job
from annotator.media.pieces import upload_ids
from annotator.pages.forms import errors_on
from annotator.pages.ids import id_in, ids_in
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import UNDO_DAYS, Project
from annotator.projects.permissions import Can
from annotator.text.messages import InputError, Message
from annotator.transfer import services
from annotator.transfer.cutting import usual_kind
from annotator.transfer.forms import MergeForm
from annotator.transfer.models import Import, Report
from annotator.transfer.removal import PEOPLES, work_held, work_on
from annotator.transfer.undoing import check_undoable
from annotator.transfer.unplaced import unplaced_in

# Up to this size a preview is made while the browser waits, which is quicker than asking a worker.
INSTANT_PREVIEW_BYTES = 500_000

COUNT_NAMES = {
    "programmes": _("Programmes"),
    "tracks": _("Tracks of other programmes"),
    "media": _("Media"),
    "cues": _("Cues"),
    "sentences": _("Sentences"),
    "marks": _("Marks"),
    "descriptions": _("Descriptions"),
    "signed_off": _("Fully marked"),
    "corrected": _("Corrected programmes"),
    "relabelled": _("Changed labels"),
    "updated": _("Programmes given details"),
    "left_out": _("Rows left out"),
    "kept": _("Work that follows its words"),
    "lost": _("Unplaced work"),
    "returned": _("Work brought into the text"),
    "reopened": _("Sign-offs withdrawn"),
}
HELD_NAMES = {
    "programmes": _("Programmes"),
    "tracks": _("Tracks of other programmes"),
    "marks": _("Marks by annotators"),
    "descriptions": _("Descriptions by annotators"),
    "imported": _("Labels from files"),
    "decisions": _("Editors' decisions"),
    "entries": _("Entries"),
    "sign_offs": _("Sign-offs"),
    "comments": _("Comments"),
    "sentences": _("Sentences split or joined"),
    "media": _("Uploaded media"),
    "unplaced": _("Unplaced work"),
}


def _named(counts: dict[str, int]) -> list[tuple[object, int]]:
    return [(title, counts[name]) for name, title in COUNT_NAMES.items() if counts.get(name)]


def _find(project: Project, import_id: int) -> Import:
    return get_object_or_404(project.imports.select_related("job"), pk=import_id)


def _to_preview(record: Import) -> HttpResponse:
    uploads = list(record.uploads.all())
    packed = any(upload.name.lower().endswith((".zip", ".xlsx")) for upload in uploads)
    is_small = sum(upload.size for upload in uploads) <= INSTANT_PREVIEW_BYTES if uploads else record.subject
    if record.job_id and is_small and not packed:
        run_job(record.job_id)
    return redirect(record)


@project_page(Can.IMPORT)
def imports(request: PageRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        folders = request.POST.get("folders", "")  # One field, since Django allows a form only so many.
        files = services.in_folders(request.FILES.getlist("files"), folders.split("|") if folders else [])
        fully_marked = "fully_marked" in request.POST
        kind = TrackKind.SPEECH if "all_speech" in request.POST else ""
        options: dict[str, Any] = {"fully_marked": fully_marked, "kind": kind, "by": request.user}
        in_pieces = upload_ids(request.POST.get("uploads", ""))
        return _to_preview(services.start_import(project, files, preview=True, in_pieces=in_pieces, **options))
    page = page_of(request, project.imports.select_related("job", "created_by"), 20)
    context = {
        "page": page,
        "rows": [(record, _named(record.summary)) for record in page],
        "live": any(record.job and record.job.is_active for record in page),
        "file_megabytes": limits.FILE_BYTES // limits.MEGABYTE,
        "media_gigabytes": limits.MEDIA_GB,
        "media_suffixes": containers.SUFFIXES,
        "unplaced": unplaced_in(project).count(),
        "has_programmes": project.programmes.exists(),
    }
    return render(request, "transfer/imports.html", context)


@project_page(Can.IMPORT)
def detail(request: PageRequest, project: Project, import_id: int) -> HttpResponse:
    record = _find(project, import_id)
    needs_a_look = Case(
        When(outcome=Report.Outcome.FAILED, then=0),
        When(Q(outcome=Report.Outcome.CHANGED) | ~Q(namesake=""), then=1),
        default=2,
    )
    page = page_of(request, record.reports.order_by(needs_a_look, "pk"))
    summary = record.summary
    context = {
        "record": record,
        "page": page,
        "reports": [(report, _named(report.counts)) for report in page],
        "totals": _named(summary),
        "has_good_files": summary.get("files", 0) > summary.get("failed", 0) + summary.get("unchanged", 0),
        "unplaced": unplaced_in(project).filter(import_record=record).count(),
        "days": UNDO_DAYS,
    }
    return render(request, "transfer/import.html", context)


@project_page(Can.IMPORT)
@require_POST
def confirm(request: PageRequest, project: Project, import_id: int) -> HttpResponse:
    return redirect(services.confirm_import(_find(project, import_id), seen=request.POST.get("seen"), by=request.user))


@project_page(Can.IMPORT)
@require_POST
def discard(request: PageRequest, project: Project, import_id: int) -> HttpResponse:
    services.discard_preview(_find(project, import_id), by=request.user)
    return redirect("transfer:imports", project.pk)


@project_page(Can.IMPORT)
@require_POST
def corrects(request: PageRequest, project: Project, import_id: int) -> HttpResponse:
    record = _find(project, import_id)
    report = record.reports.filter(pk=id_in(request.POST, "report")).first()
    if report is None:
        return redirect(record)
    programme = find_programme(project, report.namesake)
    return _to_preview(services.choose_correction(record, report.name, programme, by=request.user))


@project_page(Can.IMPORT)
def delete(request: PageRequest, project: Project, import_id: int) -> HttpResponse:
    record, outdated = _find(project, import_id), None
    if request.method == "POST":
        try:
            services.delete_import(record, seen=_seen(request), by=request.user)
        except services.Outdated as error:
            outdated = error.message
        else:
            if record.step != Import.Step.PREVIEW:
                messages.success(request, gettext("The import's programmes are gone from the project."))
            return redirect("transfer:imports", project.pk)
    return _warning(request, work_held(record), outdated, record=record)


def _seen(request: PageRequest) -> dict[str, int]:
    return {name: id_in(request.POST, name) for name in HELD_NAMES}


def _warning(request: PageRequest, held: dict[str, int], outdated: Message | None, **context: Any) -> HttpResponse:
    context |= {
        "held": [(name, title, held[name]) for name, title in HELD_NAMES.items()],
        "has_work": any(held[name] for name in PEOPLES),
        "outdated": outdated,
        "days": UNDO_DAYS,
    }
    return render(request, "transfer/delete.html", context)


@project_page(Can.IMPORT)
def delete_programmes(request: PageRequest, project: Project) -> HttpResponse:
    chosen, outdated = chosen_in(project, request.GET), None
    programmes = project.programmes.all() if chosen is None else chosen
    if not programmes.exists():
        return redirect("programmes", project.pk)
    if request.method == "POST":
        try:
            services.delete_programmes(project, programmes, seen=_seen(request), by=request.user)
        except services.Outdated as error:
            outdated = error.message
        else:
            messages.success(request, gettext("The programmes are deleted. The Import page can restore them."))
            return redirect("programmes", project.pk)
    held = work_on(project.tracks.filter(programme__in=programmes))
    return _warning(request, held, outdated, titles=programmes.values_list("title", flat=True)[:11])


@project_page(Can.IMPORT)
def undo(request: PageRequest, project: Project, import_id: int) -> HttpResponse:
    record, obstacle = _find(project, import_id), None
    if request.method == "POST":
        return redirect(services.undo_import(record, by=request.user))
    try:
        check_undoable(record)
    except InputError as error:
        obstacle = error.message
    return render(request, "transfer/undo.html", {"record": record, "obstacle": obstacle})


@project_page(Can.IMPORT)
@require_POST
def restore(request: PageRequest, project: Project, import_id: int) -> HttpResponse:
    return redirect(services.restore_import(_find(project, import_id), by=request.user))


@project_page(Can.IMPORT)
@require_POST
def clean(request: PageRequest, project: Project) -> HttpResponse:
    return _to_preview(services.start_cleaning(project, preview=True, by=request.user))


@project_page(Can.IMPORT)
def correct(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    """The three ways to give one programme other text. Each leads to a preview."""
    track, user = track_asked(request, project, programme_id), request.user
    programme = track.programme
    if files := request.FILES.getlist("files"):
        kind = track.kind if track.kind != usual_kind(track.language, project.tasks) == TrackKind.PICTURE else ""
        return _to_preview(services.start_import(project, files, preview=True, corrects=programme, kind=kind, by=user))
    if "edit" in request.POST:
        return _edit(request, track)
    if "clean" in request.POST:
        return _to_preview(services.start_cleaning(project, programme, preview=True, by=user))
    form = MergeForm(project, request.POST if "corrects" in request.POST else None)
    if form.is_valid():
        with errors_on(form):
            return _to_preview(services.start_merge(track, form.cleaned_data["corrects"], preview=True, by=user))
    context = {"track": track, "tab": "correct", "form": form, "days": UNDO_DAYS}
    context["unplaced"] = unplaced_in(project).filter(track__programme=programme).count()
    context["page"] = page_of(request, track.cues.all(), 100) if track.made_by else None
    return render(request, "transfer/correct.html", context)


def _edit(request: PageRequest, track: Track) -> HttpResponse:
    rows = zip(ids_in(request.POST, "cue"), *map(request.POST.getlist, ("seen", "text")), strict=False)
    edits = {pk: (seen, text) for pk, seen, text in rows if text != seen}
    if edits:
        record = services.start_edit(track, edits, by=request.user)
        run_job(record.job_id or 0)
        record.refresh_from_db()
        if record.state != "finished" or record.summary.get("left_out"):
            return redirect(record)
    messages.success(request, gettext("Saved."))
    return redirect(request.get_full_path())
