from django.contrib import messages
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from annotator.corpus.finding import track_asked
from annotator.media import files
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.text.messages import InputError


@project_page(Can.IMPORT)
def page(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    track = track_asked(request, project, programme_id)
    programme = track.programme
    if request.method == "POST":
        upload = request.FILES.get("file")
        if not (upload and upload.size) and "remove" not in request.POST:
            raise InputError("Choose a video or audio file that is not empty.")
        files.set_media(programme, upload, by=request.user)
        messages.success(request, _("Saved."))
        return redirect(request.get_full_path())
    context = {"source": files.media_source(programme), "kinds": files.CONTENT_TYPES, "limit": files.LARGEST_GB}
    return render(request, "media/page.html", {"track": track, "tab": "media", **context})


@project_page(Can.BROWSE)
@require_safe
def file(request: PageRequest, project: Project, programme_id: int) -> HttpResponseBase:
    return files.serve_media(get_object_or_404(project.programmes, pk=programme_id), request.headers.get("Range", ""))
