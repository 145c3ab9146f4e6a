from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.corpus.finding import track_asked
from annotator.corpus.forms import ProgrammeForm, TrackForm
from annotator.corpus.services import change_programme, change_track, set_test_programme
from annotator.pages.forms import errors_on
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can

CUES_A_PAGE = 500


@project_page(Can.BROWSE)
def programme(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    track = track_asked(request, project, programme_id)
    page = page_of(request, track.cues.all(), CUES_A_PAGE)
    return render(request, "corpus/programme.html", {"track": track, "page": page, "tab": "cues"})


@project_page(Can.IMPORT)
def details(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    """Each form changes an instance of its own, so that a refused value stays out of the page's heading."""
    track, sent = track_asked(request, project, programme_id), request.POST or None
    of_track = "time_base" in request.POST
    form = ProgrammeForm(None if of_track else sent, instance=project.programmes.get(pk=programme_id))
    track_form = TrackForm(sent if of_track else None, instance=project.tracks.get(pk=track.pk))
    if (posted := track_form if of_track else form).is_valid():
        with errors_on(posted):
            if of_track:
                change_track(track_form.instance, **track_form.changes(), by=request.user)
            else:
                change_programme(form.instance, **form.changes(), by=request.user)
            messages.success(request, _("Saved."))
            return redirect(request.get_full_path())
    context = {"track": track, "form": form, "track_form": track_form, "tab": "details"}
    return render(request, "corpus/details.html", context)


@project_page(Can.TRAIN)
@require_POST
def set_test(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    programme = get_object_or_404(project.programmes, pk=programme_id)
    set_test_programme(programme, "is_test" in request.POST, by=request.user)
    return redirect(programme)
