from typing import Any

import numpy as np
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.corpus.models import Category, Sentence, tracks_for
from annotator.pages.forms import errors_on
from annotator.pages.ids import id_in, ids_in
from annotator.pages.paging import page_of
from annotator.projects.access import PageRequest, project_page
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can
from annotator.runs.models import Run
from annotator.text.messages import InputError
from classifier import services, stored
from classifier.drawing import draw_subtree
from classifier.engine.parsing import parse
from classifier.engine.trees import Example
from classifier.forms import LONGEST_QUERY, CategoryForm, ExperimentForm, SimilarForm
from classifier.passages import KINDS, passages, rows_of
from classifier.rules import key_finder, rules_of
from classifier.run_page import subtree_cards, tellingness
from classifier.similar import AT_ONCE, find_similar, written_key

PREVIEW_SENTENCES = 300


def _ready_run(project: Project, run_id: int) -> Run:
    return get_object_or_404(project.runs.ready().for_task(Task.SEGMENTS), pk=run_id)


@project_page(Can.SEE_ALL, task=Task.SEGMENTS)
def gallery(request: PageRequest, project: Project, run_id: int) -> HttpResponse:
    run = _ready_run(project, run_id)
    saved = stored.load(run)
    part = saved.classifier.subtrees
    orders = {
        "telling": (_("Most telling"), -tellingness(saved)),
        "for": (_("Most for"), -part.weights),
        "against": (_("Most against"), part.weights),
        "times": (_("Most sampled"), -part.counts),
        "prior": (_("Highest prior"), -part.priors),
    }
    order = request.GET.get("order", "") if request.GET.get("order") in orders else "telling"
    page = page_of(request, np.argsort(orders[order][1], kind="stable").tolist(), 24)
    context = {
        "run": run,
        "page": page,
        "cards": subtree_cards(saved, list(page)),
        "order": order,
        "rules": saved.classifier.category,
    }
    return render(
        request,
        "classifier/gallery.html",
        context | {"orders": [(name, label) for name, (label, _key) in orders.items()]},
    )


@project_page(Can.SEE_ALL, task=Task.SEGMENTS)
def subtree(request: PageRequest, project: Project, run_id: int, number: int) -> HttpResponse:
    run = _ready_run(project, run_id)
    saved = stored.load(run)
    if not 1 <= number <= len(saved.matches):
        raise Http404
    matched = [saved.examples[index] for index in np.flatnonzero(saved.matches[number - 1])]
    matched = [example for example in matched if example.sentences]
    page = page_of(request, sorted(matched, key=lambda example: not example.label), 25)
    context = {
        "run": run,
        "card": subtree_cards(saved, [number - 1])[0],
        "page": page,
        "passages": passages(project, list(page), foreign=run.is_uploaded),
    }
    return render(request, "classifier/subtree.html", context)


def _query(request: PageRequest, project: Project) -> dict[str, Any] | None:
    """What was typed, or the segment that a link names, as `?mark=12`."""
    first = project.categories.first()
    for kind in KINDS:
        if kind in request.GET:
            row = get_object_or_404(rows_of(project, kind), pk=id_in(request.GET, kind))
            category = row.run.category if kind == "suggestion" else row.category
            key = written_key(row.text, row.key, key_finder(category))
            # Of a passage too long for the form, the part that begins with the key's sentence.
            start = row.text.rfind("\n", 0, row.text.find(key)) + 1 if len(row.text) > LONGEST_QUERY else 0
            return {"category": category.name, "text": row.text[start : start + LONGEST_QUERY], "key": key}
    return {"category": first and first.name} | request.GET.dict() if "text" in request.GET else None


def _similar_page(
    request: PageRequest, form: SimilarForm, result: dict[str, Any] | None, **context: Any
) -> HttpResponse:
    if result and form.is_valid():
        neighbours, label = result["neighbours"], rules_of(form.cleaned_data["category"]).key_label
        listed = passages(request.project, [Example(**neighbour["example"]) for neighbour in neighbours])
        context["neighbours"] = [
            (passage, neighbour["similarity"], [draw_subtree(branches, label) for branches in neighbour["shared"]])
            for passage, neighbour in zip(listed, neighbours, strict=True)
        ]
    return render(request, "classifier/similar.html", {"form": form, "result": result, "at_once": AT_ONCE, **context})


@project_page(Can.SEE_ALL, task=Task.SEGMENTS)
def similar(request: PageRequest, project: Project) -> HttpResponse:
    form, result = SimilarForm(project, request.POST or _query(request, project)), None
    if form.is_valid():
        with errors_on(form):
            if request.method == "POST":
                return redirect(services.start_similar(**form.cleaned_data, by=request.user).link)
            result = find_similar(**form.cleaned_data)
    return _similar_page(request, form, result)


@project_page(Can.SEE_ALL, task=Task.SEGMENTS)
def similar_job(request: PageRequest, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs, kind="classifier.similar", pk=job_id)
    return _similar_page(request, SimilarForm(project, job.parameters), job.result, job=job)


@project_page(Can.TRAIN, task=Task.SEGMENTS)
def categories(request: PageRequest, project: Project) -> HttpResponse:
    rows = [(category, rules_of(category)) for category in project.categories.all()]
    return render(request, "classifier/categories.html", {"rows": rows})


@project_page(Can.TRAIN, task=Task.SEGMENTS)
def edit_category(request: PageRequest, project: Project, category_id: int | None = None) -> HttpResponse:
    category = (
        get_object_or_404(project.categories, pk=category_id) if category_id is not None else Category(project=project)
    )
    form = CategoryForm(request.POST or None, initial=rules_of(category).to_json() if category.pk else None)
    form.fields["name"].disabled = category_id is not None
    if form.is_valid():
        with errors_on(form):
            services.save_category(category, form.cleaned_data, by=request.user)
            messages.success(request, _("Saved. New key terms count at once, and the other rules from the next run."))
            return redirect("classifier:category", project.pk, category.pk)
    context: dict[str, Any] = {"form": form, "category": category if category_id is not None else None}
    if category_id is not None:
        sentences = Sentence.objects.filter(track__in=tracks_for(project, Task.SEGMENTS).order_by("-pk")[:20])
        finder, texts = key_finder(category), sentences.values_list("text", flat=True)[:PREVIEW_SENTENCES]
        context["found"] = list(dict.fromkeys(term.text for one in parse(texts) for term in finder.find(one)))[:60]
    return render(request, "classifier/category.html", context)


@project_page(Can.TRAIN, task=Task.SEGMENTS)
@require_POST
def delete_category(request: PageRequest, project: Project, category_id: int) -> HttpResponse:
    services.delete_category(get_object_or_404(project.categories, pk=category_id), by=request.user)
    return redirect("classifier:categories", project.pk)


@project_page(Can.TRAIN, task=Task.SEGMENTS)
def experiment(request: PageRequest, project: Project) -> HttpResponse:
    form = ExperimentForm(project, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            values = form.cleaned_data | {"category": form.cleaned_data["category"].name}
            return redirect(services.start_experiment(project, values, by=request.user).link)
    main = ("category", "segments", "nodes", "trials")
    context = {
        "form": form,
        "main": [form[name] for name in main],
        "more": [field for field in form if field.name not in main],
        "page": page_of(request, project.jobs.filter(kind="classifier.experiment"), 10),
    }
    return render(request, "classifier/experiment.html", context)


@project_page(Can.IMPORT, task=Task.SEGMENTS)
@require_POST
def use_starter(request: PageRequest, project: Project) -> HttpResponse:
    services.use_starter(project, by=request.user)
    return redirect(project.page_url("review:suggestions", request.task))


@project_page(Can.TRAIN, task=Task.SEGMENTS)
@require_POST
def score_runs(request: PageRequest, project: Project) -> HttpResponse:
    runs = list(project.runs.ready().for_task(Task.SEGMENTS).filter(pk__in=ids_in(request.POST, "run")[:6]))
    if not runs:
        raise InputError("Choose a finished run.")
    return redirect(services.start_test(runs, by=request.user).link)
