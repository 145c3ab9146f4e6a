from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.corpus.finding import track_asked
from annotator.corpus.models import Cue, Track
from annotator.media.files import media_source
from annotator.pages.forms import errors_on, form_problem
from annotator.pages.ids import id_in, ids_in
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can
from annotator.review import batches, queue, services
from annotator.review.cards import Card, card_of
from annotator.review.forms import CORRECTION_FORMS, AdditionForm, DecisionFilter, EntryFilter, SelectionForm
from annotator.review.kinds import entry_kind
from annotator.review.models import Batch, Verdict
from annotator.review.precision import ENOUGH, estimates
from annotator.review.timeline import ROWS_A_PAGE, Timeline
from annotator.runs.interface import model_app
from annotator.runs.models import Suggestion

FIRST_CARDS, MORE_CARDS = 3, 4
MOST_SKIPPED = 5000
LISTED_PROGRAMMES = 300
LIST_PAGE = 50
SCORES = [0.95, 0.9, 0.8, 0.7, 0.6, 0.5]


def _choices(request: PageRequest, project: Project) -> dict[str, Any]:
    """What the filters offer. A programme beyond the list is reached from its timeline."""
    programmes = project.programmes.only("title", "project")
    listed = list(programmes[:LISTED_PROGRAMMES])
    listed += [one for one in programmes.filter(pk=id_in(request.GET, "programme")) if one not in listed]
    runs = project.runs.ready().select_related("category").defer("data", "scores")
    return {"programmes": listed, "runs": runs if Can.SEE_ALL in request.granted else []}


def _cards(request: PageRequest, project: Project, found: list[Suggestion]) -> list[Card]:
    return [card_of(suggestion, model_app(suggestion.run.task), request.user) for suggestion in found]


@project_page(Can.SEE_ALL)
def suggestions(request: PageRequest, project: Project) -> HttpResponse:
    """The queue. `?suggestion=` puts one first."""
    form = SelectionForm(project, request.GET)
    selection = form.selection(request.task)
    task = request.task = selection.task
    wanted = [id_in(request.GET, "suggestion")]
    wanted = list(
        project.runs.for_task(task).filter(suggestions__waiting__in=wanted).values_list("suggestions", flat=True)
    )
    found = queue.load(wanted) + queue.next_suggestions(selection, FIRST_CARDS, skip=wanted, by=request.user)
    runs = selection.runs()
    coming = ["runs.scan"] if runs else ["runs.train", "runs.scan"]
    context = {
        "form": form,
        "selection": selection,
        "cards": _cards(request, project, found),
        "count": selection.count(),
        "most_counted": queue.MOST_COUNTED,
        "flags": model_app(task).flags if runs else {},
        "orders": queue.Order.choices,
        "reasons": entry_kind(task).reasons,
        "has_run": bool(runs),
        "is_scanned": bool(found) or any(run.scans.exists() for run in runs),
        "scan": None if found else project.jobs.filter(kind__in=coming, ended_at=None).last(),
        "first_run": None if runs else model_app(task).first_run(project),
        "tab": "queue",
    }
    return render(request, task.template("review_queue"), context | _choices(request, project))


@project_page(Can.SEE_ALL)
@require_POST
def more_cards(request: PageRequest, project: Project) -> HttpResponse:
    """The next few for a queue that is open. `skip` names those that it has."""
    selection = SelectionForm(project, request.GET).selection(request.task)
    skip = ids_in(request.POST, "skip")[-MOST_SKIPPED:]
    found = queue.next_suggestions(selection, MORE_CARDS, skip=skip, by=request.user)
    return render(request, "review/cards.html", {"cards": _cards(request, project, found)})


def _list(request: PageRequest, project: Project, rows: QuerySet[Any]) -> dict[str, Any]:
    """A page of a list that is counted only so far beyond it."""
    number = min(id_in(request.GET, "page") or 1, 10**9)
    most = (number - 1) * LIST_PAGE + queue.MOST_COUNTED
    paginator = Paginator(rows, LIST_PAGE)
    paginator.count = count = rows.order_by()[:most].count()
    return {"page": paginator.get_page(number), "is_capped": count == most} | _choices(request, project)


@project_page(Can.BROWSE)
def entries(request: PageRequest, project: Project) -> HttpResponse:
    rows = (
        project.entries.filter(track__published=True)
        .select_related("category", "approver", "name__area")
        .prefetch_related("track__programme", "run")
    )
    filters = EntryFilter(request.GET, rows)
    context = {"origins": filters.filters["origin"].extra["choices"]} | _list(request, project, filters.qs)
    return render(request, "review/entries.html", context)


@project_page(Can.REVIEW)
def entry(request: PageRequest, project: Project, entry_id: int) -> HttpResponse:
    entry = get_object_or_404(project.entries, pk=entry_id, track__published=True)
    form = CORRECTION_FORMS[entry.task](entry, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            corrected = services.correct_entry(entry, **form.changes(), by=request.user)
            messages.success(request, _("Saved."))
            return redirect(
                _line_url(entry.track, entry_kind(entry.task).line_at(corrected.first_cue, corrected.start_offset)[0])
            )
    return render(request, "review/entry.html", {"entry": entry, "form": form})


@project_page(Can.SEE_ALL)
def decisions(request: PageRequest, project: Project) -> HttpResponse:
    rows = (
        project.decisions.filter(batch=None, track__published=True)
        .select_related("by", "entry")
        .prefetch_related("track__programme")
    )
    context = _list(request, project, DecisionFilter(request.GET, rows).qs)
    return render(request, "review/decisions.html", context | {"verdicts": Verdict.choices, "tab": "decisions"})


@project_page(Can.REVIEW)
@require_POST
def undo(request: PageRequest, project: Project, decision_id: int) -> HttpResponse:
    if decision := project.decisions.filter(pk=decision_id, track__published=True).first():
        services.undo_decision(decision, version=id_in(request.POST, "version") or None, by=request.user)
    messages.success(request, _("The decision was undone.") if decision else _("That decision was already gone."))
    origin = request.POST.get("next") or request.headers.get("Referer", "")
    if origin.startswith(("/", "http")) and url_has_allowed_host_and_scheme(origin, request.get_host()):
        return redirect(origin)
    return redirect("review:decisions", project.pk)


@project_page(Can.SEE_ALL)
def bulk(request: PageRequest, project: Project) -> HttpResponse:
    form = SelectionForm(project, request.GET)
    selection = form.selection(request.task)
    run, request.task = next(iter(selection.runs()), None), selection.task
    history = Batch.objects.filter(run__project=project).select_related("run", "by", "job")[:LIST_PAGE]
    context: dict[str, Any] = {"form": form, "run": run, "batches": history, "enough": ENOUGH, "tab": "bulk"}
    if run:
        chosen, *table = estimates(run, [0.9 if selection.min_score is None else selection.min_score, *SCORES])
        context |= {"chosen": chosen, "table": table}
    return render(request, "review/bulk.html", context | _choices(request, project))


@project_page(Can.REVIEW)
@require_POST
def accept_above(request: PageRequest, project: Project) -> HttpResponse:
    form = SelectionForm(project, request.POST)
    form.fields["run"].required = form.fields["min_score"].required = True
    if not form.is_valid():
        raise form_problem(form)
    run, min_score = form.cleaned_data["run"], form.cleaned_data["min_score"]
    batches.accept_above(run, min_score, by=request.user)
    return redirect(f"{reverse('review:bulk', args=[project.pk])}?run={run.pk}&min_score={min_score}")


@project_page(Can.REVIEW)
@require_POST
def undo_batch(request: PageRequest, project: Project, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(Batch, run__project=project, pk=batch_id)
    batches.undo_batch(batch, by=request.user)
    return redirect(f"{reverse('review:bulk', args=[project.pk])}?run={batch.run_id}&min_score={batch.min_score}")


def _line_url(track: Track, position: int, query: str = "") -> str:
    return f"{track.page_url('review:timeline')}&page={position // ROWS_A_PAGE + 1}{query}#line-{position}"


@project_page(Can.BROWSE)
def open_cue(request: PageRequest, project: Project) -> HttpResponse:
    """Leads from `?cue=`, and `offset=` in its text, to that line of the timeline, with the media at its time."""
    cue = Cue.objects.filter(pk=id_in(request.GET, "cue"), track__in=project.tracks.all()).first()
    if cue is None:
        raise Http404
    position, start = entry_kind(cue.track.task).line_at(cue, min(id_in(request.GET, "offset"), len(cue.text)))
    seconds = cue.track.clock.times(start, None)["media_start"]
    return redirect(_line_url(cue.track, position, "" if seconds is None else f"&t={seconds}"))


@project_page(Can.BROWSE)
def timeline(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    track = track_asked(request, project, programme_id)
    form = AdditionForm(project, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            values = form.cleaned_data
            services.add_entry(
                track,
                (values["first"], values["last"]),
                category=values["category"],
                key=values["key"],
                sentences=values["wording"].splitlines() or None,
                by=request.user,
            )
            return redirect(_line_url(track, values["first"]))
    page = page_of(request, entry_kind(track.task).lines(track), ROWS_A_PAGE)
    context = {"track": track, "page": page, "form": form, "media": media_source(track.programme), "tab": "timeline"}
    context["timeline"] = Timeline(track, list(page), Can.SEE_ALL in request.granted)
    return render(request, track.task.template("timeline"), context)
