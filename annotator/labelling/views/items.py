"""One caption or passage: its labels side by side, its history, and settling it."""

from collections.abc import Sequence
from typing import TypeVar

from django import forms
from django.contrib import messages
from django.db.models import Prefetch
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from annotator.accounts.models import User
from annotator.corpus.finding import track_asked
from annotator.corpus.segments import sentences_in
from annotator.labelling import payloads
from annotator.labelling.guidelines import guidelines_of
from annotator.labelling.history import history_of
from annotator.labelling.marking import rivals_of
from annotator.labelling.models import Description, Label, Mark, Origin, Standing
from annotator.labelling.progress import labels_for
from annotator.labelling.services import add_comment, settle_caption, settle_mark
from annotator.labelling.settling import readers_of
from annotator.labelling.views.base import return_to, visibility_of
from annotator.pages.forms import HiddenVersion, errors_on, form_problem
from annotator.pages.ids import id_in
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can
from annotator.text.messages import InputError

LINES_SHOWN = 50

L = TypeVar("L", Mark, Description)


class RulingForm(forms.Form):
    sentences = forms.CharField(
        label=gettext_lazy("Or write the description that counts"),
        help_text=gettext_lazy("One sentence a line, or the word None."),
        widget=forms.Textarea({"rows": 3, "lang": "en"}),
    )
    version = HiddenVersion()


class CommentForm(forms.Form):
    text = forms.CharField()


def _chosen(request: PageRequest, rivals: Sequence[L]) -> L | None:
    """The label that the form chose, if it is still as the page showed it."""
    if "chosen" not in request.POST:
        return None
    chosen = next((one for one in rivals if one.pk == id_in(request.POST, "chosen")), None)
    if chosen is None or request.POST.get("seen", str(chosen.version)) != str(chosen.version):
        raise InputError("That label has changed since you opened the page. Nothing was settled: look at it again.")
    return chosen


def _ruling_version(rivals: Sequence[L]) -> int:
    """Of the ruling that the page shows, or 0 without one."""
    rulings = sorted((one for one in rivals if one.origin == Origin.RULING), key=lambda one: one.updated_at)
    return rulings[-1].version if rulings else 0


def _after_settling(request: PageRequest, was_in_dispute: bool, here: str) -> HttpResponse:
    """Whoever is working through the disputes goes straight on to the next."""
    messages.success(request, _("Settled"))
    if not was_in_dispute:
        return redirect(here)
    following = labels_for(request.project, request.task).disputed(visibility_of(request).blind_in).first()
    return redirect(following) if following else redirect(request.project.page_url("teamwork:disputes", request.task))


@project_page(Can.VIEW, task=Task.DESCRIPTIONS)
def caption(request: PageRequest, project: Project, cue_id: int) -> HttpResponse:
    cue, visibility = get_object_or_404(payloads.cues_in(project, request.task), pk=cue_id), visibility_of(request)
    rivals, sees_all = (
        list(visibility.descriptions(cue.track).filter(cue=cue)),
        visibility.sees_all_in(cue.track_id),
    )
    in_dispute = sees_all and any(one.standing == Standing.DISPUTED for one in rivals)
    chosen, version = _chosen(request, rivals), _ruling_version(rivals)
    form = RulingForm(request.POST if request.method == "POST" else None, initial={"version": version})
    if chosen or form.is_valid():
        with errors_on(form):
            sentences = chosen.sentences if chosen else form.cleaned_data["sentences"].splitlines()
            settle_caption(cue, sentences, version=id_in(request.POST, "version") or None, by=request.user)
            return _after_settling(request, in_dispute, request.path)
    context = {
        "track": cue.track,
        "cue": cue,
        "around": payloads.caption_data(cue),
        "rivals": rivals,
        "in_dispute": in_dispute,
        "sees_all": sees_all,
        "form": form,
        "version": version,
        "lines": history_of(cue, cue, visibility)[:LINES_SHOWN],
        "guidelines": guidelines_of(project, request.task),
    }
    return render(request, "labelling/caption.html", context)


@project_page(Can.VIEW, task=Task.SEGMENTS)
def mark(request: PageRequest, project: Project, mark_id: int) -> HttpResponse:
    mark = get_object_or_404(Mark, pk=mark_id, track__project=project, track__published=True)
    visibility = visibility_of(request)
    sees_all = visibility.sees_all_in(mark.track_id)
    visible = set(visibility.marks(mark.track).values_list("pk", flat=True))
    if mark.pk not in visible:
        raise Http404
    rivals = [rival for rival in rivals_of(mark) if rival.pk in visible]
    in_dispute = sees_all and any(one.standing == Standing.DISPUTED for one in rivals)
    if (chosen := _chosen(request, rivals)) and request.POST.get("label") in Label.values:
        ruling = settle_mark(
            chosen, request.POST["label"], version=id_in(request.POST, "version") or None, by=request.user
        )
        return _after_settling(request, in_dispute, ruling.get_absolute_url())
    silent = readers_of(mark.track_id) - {rival.author_id for rival in rivals} if in_dispute else set()
    first = min((rival.first_cue for rival in rivals), key=lambda cue: cue.position)
    last = max((rival.last_cue for rival in rivals), key=lambda cue: cue.position)
    context = {
        "track": mark.track,
        "cue": mark.first_cue,
        "mark": mark,
        "context": [(one, any(map(one.overlaps, rivals))) for one in sentences_in(mark, context=2)],
        "rivals": rivals,
        "passed_over": User.objects.filter(pk__in=silent),
        "in_dispute": in_dispute,
        "sees_all": sees_all,
        "labels": Label.choices,
        "version": _ruling_version(rivals),
        "lines": history_of(first, last, visibility)[:LINES_SHOWN],
        "guidelines": guidelines_of(project, request.task),
    }
    return render(request, "labelling/mark.html", context)


@project_page(Can.VIEW, task=Task.DESCRIPTIONS)
def captions(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    track, visibility = track_asked(request, project, programme_id, request.task), visibility_of(request)
    shown, sees_all = visibility.descriptions(track), visibility.sees_all_in(track.pk)
    if sees_all:
        shown = shown.filter(standing__in=[Standing.SETTLED, Standing.DISPUTED])
    page = page_of(request, track.cues.prefetch_related(Prefetch("descriptions", shown, "shown")), 200)
    context = {"track": track, "tab": "captions", "page": page, "sees_all": sees_all}
    return render(request, "labelling/captions.html", context)


@project_page(Can.VIEW)
def history(request: PageRequest, project: Project) -> HttpResponse:
    """The history beside the work."""
    first = payloads.cues_in(project).filter(pk=id_in(request.GET, "first")).first()
    last = payloads.cues_in(project).filter(pk=id_in(request.GET, "last")).first()
    lines = history_of(first, last or first, visibility_of(request))[:LINES_SHOWN] if first else []
    return render(request, "labelling/history.html", {"lines": lines})


@project_page(Can.VIEW)
@require_POST
def comment(request: PageRequest, project: Project, cue_id: int) -> HttpResponse:
    cue, form = get_object_or_404(payloads.cues_in(project), pk=cue_id), CommentForm(request.POST)
    if not form.is_valid():
        raise form_problem(form)
    add_comment(cue, form.cleaned_data["text"], by=request.user)
    return return_to(request, request.POST.get("next"))
