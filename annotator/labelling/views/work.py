"""The pages that annotators label on."""

from typing import Any

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.corpus.finding import track_asked
from annotator.corpus.models import Category, Sentence, Track, tracks_for
from annotator.corpus.segments import sentences_in
from annotator.jobs.models import ACTIVE
from annotator.labelling import keys, leases, negatives, payloads, ranking
from annotator.labelling.guidelines import guidelines_of
from annotator.labelling.models import Assignment, Mark, Turn
from annotator.labelling.progress import labels_for
from annotator.labelling.queues import hints_hidden
from annotator.labelling.sign_offs import has_signed_off, unfinished_categories
from annotator.labelling.views.base import return_to, visibility_of
from annotator.media.files import media_source
from annotator.pages.ids import id_in
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can
from annotator.runs.services import start_training

SENTENCES_A_PAGE = 3000


def _desk(request: PageRequest, script: str, page_keys: list[keys.Key], **given: Any) -> dict[str, Any]:
    """What every labelling page needs. Its script reads `given`."""
    project = request.project
    given |= {"history": reverse("labelling:history", args=[project.pk]), "task": request.task}
    return {
        "given": given,
        "script": f"js/labelling/{script}.js",
        "keys": page_keys,
        "comment_key": next(key.keys[0] for key in page_keys if key.command == "comment"),
        "guidelines": guidelines_of(project, request.task),
        "has_programmes": tracks_for(project, request.task).exists(),
    }


def _to_start(request: PageRequest) -> HttpResponse:
    return redirect(request.project.page_url("labelling:start", request.task))


def balance_rows(request: PageRequest) -> list[tuple[Any, ...]]:
    """For labelling/balance.html."""
    return [
        (category, counts, negatives.random_negatives(category, request.user).count())
        for category, counts in zip(
            request.project.categories.all(), labels_for(request.project, Task.SEGMENTS).balance(), strict=False
        )
    ]


@project_page(Can.ANNOTATE)
def start(request: PageRequest, project: Project) -> HttpResponse:
    return {Task.SEGMENTS: _own_programmes, Task.DESCRIPTIONS: _describe}[request.task](request, project)


def _describe(request: PageRequest, project: Project) -> HttpResponse:
    context = _desk(request, "describe", keys.DESCRIBE, cue=id_in(request.GET, "cue"))
    return render(request, "labelling/describe.html", context)


def _own_programmes(request: PageRequest, project: Project) -> HttpResponse:
    turns = Turn.objects.filter(queue__project=project, item__cue=None, user=request.user)
    assigned = Assignment.objects.filter(user=request.user)
    # With OR, PostgreSQL reads every track.
    ids = assigned.order_by().values("programme__tracks").union(turns.order_by().values("item__track"))
    own = (
        tracks_for(project, request.task)
        .select_related("programme")
        .filter(pk__in=ids, signed_off_at=None)
        .filter(~Exists(turns.exclude(state=Turn.State.HELD).filter(item__track=OuterRef("pk"))))
    )
    page = page_of(request, own.annotate(assigned=Exists(assigned.filter(programme=OuterRef("programme")))))
    done, total = labels_for(project, request.task).progress()
    context = {"page": page, "done": done, "total": total, "balance": balance_rows(request)}
    return render(request, "labelling/start.html", context)


@project_page(Can.ANNOTATE, task=Task.SEGMENTS)
@require_POST
def next_programme(request: PageRequest, project: Project) -> HttpResponse:
    if item := leases.next_item(project, request.task, by=request.user):
        return redirect(item.track.page_url("labelling:transcript"))
    messages.info(request, _("Every programme is fully marked, skipped by you, or in a colleague's hands."))
    return _to_start(request)


@project_page(Can.VIEW, task=Task.SEGMENTS)
def transcript(request: PageRequest, project: Project, programme_id: int) -> HttpResponse:
    track, user = track_asked(request, project, programme_id, request.task), request.user
    rows = track.sentence_set.select_related("first_cue", "last_cue")
    visibility = visibility_of(request)
    mark = visibility.marks(track).filter(pk=id_in(request.GET, "mark")).first()
    page, asked = page_of(request, rows, SENTENCES_A_PAGE), None
    if "page" not in request.GET and (asked := _sentence_asked(request, track, mark)):
        page = page.paginator.get_page(asked.position // SENTENCES_A_PAGE + 1)
    categories = list(project.categories.all())
    context = {"track": track, "tab": "transcript", "page": page, "categories": categories}
    if page and categories:
        writable = Can.ANNOTATE in request.granted
        names = [category.name for category in categories]
        holders, category = _holders(track), mark.category.name if mark else request.GET.get("category")
        context |= _desk(
            request,
            "transcript",
            keys.TRANSCRIPT if writable else keys.READING,
            programme=track.programme_id,
            track=track.pk,
            title=track.programme.title,
            media=media_source(track.programme),
            writable=writable,
            holding=user.username in holders,
            category=category if category in names else names[0],
            offset=page.start_index() - 1,
            asked=asked is not None,
            mark=mark and mark.uuid,
            cursor=asked.position % SENTENCES_A_PAGE if asked else 0,
            sentences=[payloads.sentence_data(sentence) for sentence in page],
            marks=payloads.transcript_marks(track, visibility),
            hints=payloads.transcript_hints(track),
            commented=payloads.commented_cues(track, visibility),
        )
        context |= {
            "signed": has_signed_off(track, user),
            "unfinished": list(unfinished_categories(track)),
            "hints_hidden": hints_hidden(track),
        }
        if writable and holders and user.username not in holders:
            context["warning"] = _("%(names)s is marking this programme.") % {"names": ", ".join(holders)}
    return render(request, "labelling/transcript.html", context)


def _sentence_asked(request: PageRequest, track: Track, mark: Mark | None) -> Sentence | None:
    """The first of a mark, or of the cue that `?cue=` names."""
    if mark:
        return next(iter(sentences_in(mark)), None)
    if (cue := track.cues.filter(pk=id_in(request.GET, "cue")).first()) is None:
        return None
    rows = track.sentence_set.all()
    return rows.filter(first_cue=cue).first() or rows.filter(last_cue__position__gte=cue.position).first()


def _holders(track: Track) -> list[str]:
    turns = Turn.objects.filter(item__track=track, item__cue=None, expires_at__gt=timezone.now())
    return list(turns.values_list("user__username", flat=True))


@project_page(Can.ANNOTATE, task=Task.SEGMENTS)
def quick(request: PageRequest, project: Project) -> HttpResponse:
    category = project.categories.filter(pk=id_in(request.GET, "category")).first() or project.categories.first()
    if category is None:
        return _to_start(request)
    context = _desk(request, "quick", keys.QUICK, category=category.name) | _training(category)
    return render(request, "labelling/quick.html", context)


def _training(category: Category) -> dict[str, Any]:
    fresh = ranking.labels_since_training(category)
    return {
        "category": category,
        "run": ranking.latest_run(category),
        "training": category.runs.filter(ready_at=None, job__state__in=ACTIVE).first(),
        "fresh": fresh,
        "due": fresh >= ranking.RETRAIN_AFTER,
    }


@project_page(Can.ANNOTATE, task=Task.SEGMENTS)
def training(request: PageRequest, project: Project, category_id: int) -> HttpResponse:
    """Quick mode's offer to train again. Its runs order the queue, and are not promoted, which would start a scan."""
    category = get_object_or_404(project.categories, pk=category_id)
    if request.method == "POST" and not _training(category)["training"]:
        start_training(project, category=category, promote=False, by=request.user)
    return render(request, "labelling/training.html", _training(category))


@project_page(Can.VIEW, task=Task.SEGMENTS)
@require_POST
def random_negatives(request: PageRequest, project: Project, category_id: int) -> HttpResponse:
    category = get_object_or_404(project.categories, pk=category_id)
    if "remove" in request.POST:
        text, count = (
            _("Removed %(count)s random negatives"),
            negatives.remove_random_negatives(category, by=request.user),
        )
    else:
        text, count = _("Added %(count)s random negatives"), negatives.add_random_negatives(category, by=request.user)
    messages.success(request, text % {"count": count})
    return return_to(request, request.headers.get("Referer"))
