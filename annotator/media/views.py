from contextlib import suppress

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from annotator.corpus.finding import track_asked
from annotator.corpus.models import Programme, TrackKind
from annotator.formats import limits
from annotator.formats.containers import SUFFIXES
from annotator.media import files, generation, pieces, services
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.text.messages import InputError


def _change(request: PageRequest, programme: Programme) -> None:
    sent, user = request.POST, request.user
    if sent.get("generate") in TrackKind.values:
        generation.start_generating(programme, TrackKind(sent["generate"]), by=user)
    elif "prepare" in sent:
        services.start_media_job("media.prepare", programme, by=user)
    elif "remove" in sent:
        services.set_media(programme, None, by=user)
    elif place := sent.get("place", "").strip():
        services.set_media(programme, pieces.placed_at(place), by=user)
    elif ids := pieces.upload_ids(sent.get("uploads", "")):
        services.use_upload(programme, ids[0], by=user)
    elif (upload := request.FILES.get("file")) and upload.size:
        services.set_media(programme, upload, by=user)
    else:
        raise InputError("Choose a video or audio file that is not empty.")


@project_page(Can.IMPORT)
def page(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    track = track_asked(request, project, programme_id)
    programme = track.programme
    if request.method == "POST":
        _change(request, programme)
        if not {"generate", "prepare"} & request.POST.keys():
            messages.success(request, _("Saved."))
        return redirect(request.get_full_path())
    jobs = services.jobs_of(programme)
    context = {"source": files.media_source(programme), "kinds": SUFFIXES, "limits": limits}
    context |= {"jobs": [job for job in jobs if job.state != "finished"], "is_prepared": bool(jobs)}
    context |= {"offers": generation.offers(programme, jobs), "folders": settings.MEDIA_FOLDERS}
    context["page"] = page_of(request, programme.shots.all(), 120)
    return render(request, "media/page.html", {"track": track, "tab": "media", **context})


@project_page(Can.BROWSE)
@require_safe
def file(request: PageRequest, project: Project, programme_id: int) -> HttpResponseBase:
    return files.serve_media(get_object_or_404(project.programmes, pk=programme_id), request.headers.get("Range", ""))


@project_page(Can.BROWSE)
@require_safe
def picture(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    seconds = 0.0
    with suppress(ValueError):
        seconds = min(float(limits.SECONDS), float(request.GET.get("t", "")))
    return files.serve_picture(get_object_or_404(project.programmes, pk=programme_id), seconds)
