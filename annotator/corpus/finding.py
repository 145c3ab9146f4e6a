"""Which of a programme's tracks a request is about."""

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from annotator.corpus.models import Programme, Track
from annotator.pages.ids import id_in
from annotator.projects.models import Project, Task


def track_in(programme: Programme, track_id: int | None, task: Task | None = None) -> Track:
    """The track with that id, or else the one for the task, or else the main one."""
    if track_id:
        track = programme.tracks.filter(pk=track_id).first()
    else:
        track = programme.track_for(task) if task else programme.main_track
    if track is None or task not in (None, track.task):
        raise Http404("The programme has no such track.")
    return track


def track_asked(request: HttpRequest, project: Project, programme_id: int | str, task: Task | None = None) -> Track:
    """`?track=` chooses among those of the programme that the address names."""
    return track_in(get_object_or_404(project.programmes, pk=programme_id), id_in(request.GET, "track"), task)
