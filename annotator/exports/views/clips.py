from typing import Any, NamedTuple

from django.db.models import Count, Q
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.exports import clips
from annotator.exports.forms import EDIT_FORMATS, ClipForm, ClipListForm
from annotator.exports.models import Clip, ClipList
from annotator.media.files import media_source
from annotator.pages.forms import errors_on
from annotator.pages.ids import id_in
from annotator.pages.once import once
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project
from annotator.projects.permissions import Can


class Row(NamedTuple):
    clip: Clip
    form: ClipForm
    media: str
    start: float  # with the handles
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


def _find(request: PageRequest, list_id: int) -> ClipList:
    return get_object_or_404(clips.lists_for(request.project, request.user), pk=list_id)


@project_page(Can.BROWSE)
def clip_lists(request: PageRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        with once(request) as is_first:
            if is_first:
                clips.add_list(project, request.POST.get("name", "").replace("\0", "").strip()[:200], by=request.user)
        return redirect(clips.current_list(project, by=request.user))
    lists = clips.lists_for(project, request.user).annotate(count=Count("clips", filter=Q(clips__is_removed=False)))
    return render(request, "exports/clip_lists.html", {"page": page_of(request, lists.order_by("-used_at", "-pk"))})


def _page(request: PageRequest, clip_list: ClipList, refused: dict[int, ClipForm], **context: Any) -> HttpResponse:
    rows = [
        Row(
            each,
            refused.get(each.pk) or ClipForm(each),
            media_source(each.source) if each.source else "",
            *clips.with_handles(each, clip_list.handles),
        )
        for each in clips.clips_of(clip_list)
    ]
    is_own = clip_list.owner == request.user
    removed = Clip.with_removed.filter(clip_list=clip_list, pk=id_in(request.GET, "removed"), is_removed=True)
    context = {"form": ClipListForm(instance=clip_list)} | context
    context |= {"clip_list": clip_list, "rows": rows, "is_own": is_own, "formats": EDIT_FORMATS.items()}
    context |= {"seconds": sum(row.seconds for row in rows), "removed": removed.first() if is_own else None}
    context["has_several_rates"] = len({row.form.clock.rate for row in rows}) > 1
    return render(request, "exports/clip_list.html", context)


@project_page(Can.BROWSE)
def clip_list(request: PageRequest, project: Project, list_id: int) -> HttpResponse:
    shown = _find(request, list_id)
    if "use" in request.POST:
        clips.change_list(shown, by=request.user)
        return redirect("search:search", project.pk)
    form = ClipListForm(request.POST or None, instance=_find(request, list_id))
    if form.is_valid():
        with errors_on(form):
            return redirect(clips.change_list(shown, **form.cleaned_data, by=request.user))
    return _page(request, shown, {}, form=form)


@project_page(Can.BROWSE)
@require_POST
def clip(request: PageRequest, project: Project, clip_id: int) -> HttpResponse:
    clip = get_object_or_404(Clip.with_removed, pk=clip_id, clip_list__project=project, clip_list__owner=request.user)
    address = clip.clip_list.get_absolute_url()
    to_its_row = redirect(f"{address}#clip-{clip.pk}")
    if "remove" in request.POST:
        clips.change_clip(clip, is_removed=True, by=request.user)
        return redirect(f"{address}?removed={clip.pk}")
    if "put_back" in request.POST or "number" in request.POST:
        clips.change_clip(clip, is_removed=False, number=id_in(request.POST, "number") or None, by=request.user)
        return to_its_row
    if "snap" in request.POST:
        clips.change_clip(clip, snap=True, by=request.user)
        return to_its_row
    form = ClipForm(clip, request.POST)
    if form.is_valid():
        with errors_on(form):
            clips.change_clip(clip, **form.changes(), by=request.user)
            return to_its_row
    return _page(request, clip.clip_list, {clip.pk: form})


@project_page(Can.BROWSE)
@require_POST
def delete(request: PageRequest, project: Project, list_id: int) -> HttpResponse:
    clips.delete_list(_find(request, list_id), by=request.user)
    return redirect("exports:clip-lists", project.pk)


@project_page(Can.BROWSE)
def export(request: PageRequest, project: Project, list_id: int) -> HttpResponseBase:
    format_name = name if (name := request.GET.get("format", "")) in EDIT_FORMATS else "otio"
    site = request.build_absolute_uri("/")
    return clips.export_clips(_find(request, list_id), format_name, site=site, by=request.user).response()
