"""The classifier's actions, for pages and the API alike."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, RestrictedError
from django.urls import reverse

from annotator.accounts.models import User
from annotator.corpus.models import Category
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.services import start_job
from annotator.pages.forms import form_problem
from annotator.projects.audit import audit
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.runs.models import Run
from annotator.runs.services import start_training
from annotator.text.messages import InputError
from classifier.datasets import project_examples
from classifier.engine import starter
from classifier.engine.trees import check_enough
from classifier.forms import CategoryForm, ExperimentForm
from classifier.rules import rules_of


def save_category(category: Category, values: Mapping[str, Any], *, by: User | None) -> Category:
    """Add or change a category. Values that are left out stay as they are, and so does the name once it is saved."""
    require(by, Can.TRAIN, category.project)
    is_new = category.pk is None
    name = str(values.get("name", "")).strip().lower() if is_new else category.name
    present = rules_of(category if not is_new else Category(name=name or "?")).to_json()
    form = CategoryForm(present | dict(values) | {"name": name})
    if not form.is_valid():
        raise form_problem(form)
    category.name = name
    # Only what differs is kept, so that a built-in category goes on following the shipped rules.
    category.rules = {}
    defaults = rules_of(category).to_json()
    category.rules = {
        field: value
        for field, value in form.cleaned_data.items()
        if value != "" and (sorted(value) if isinstance(value, list) else value) != defaults[field]
    }
    try:
        with transaction.atomic():
            category.save()
            if is_new:
                audit(category.project, by, "Added the category %(name)s", name=name)
            else:
                audit(category.project, by, "Changed the category %(name)s", name=name)
    except IntegrityError:
        raise InputError("The project already has a category called %(name)s.", name=name) from None
    return category


@transaction.atomic
def delete_category(category: Category, *, by: User | None) -> None:
    require(by, Can.TRAIN, category.project)
    category.project.lock()
    if category.project.categories.count() == 1:
        raise InputError("A project needs at least one category.")
    try:
        category.delete()
    except RestrictedError:
        raise InputError("This category has marks, runs or entries, so it cannot be deleted.") from None
    audit(category.project, by, "Deleted the category %(name)s", name=category.name)


def awaiting_starter(project: Project) -> list[Category]:
    """The categories that the starter knows, and that have no run in use or on its way."""
    runs = project.runs.filter(Q(is_promoted=True) | Q(ready_at=None, job__state__in=ACTIVE), category=OuterRef("pk"))
    return list(project.categories.filter(~Exists(runs), name__in=starter.CATEGORIES))


@transaction.atomic
def use_starter(project: Project, *, by: User | None) -> list[Run]:
    """Give each such category its first run. It replaces nothing, so whoever may import programmes may ask for it."""
    require(by, Can.IMPORT, project)
    project.lock()
    runs = [start_training(project, category=category, by=None) for category in awaiting_starter(project)]
    if runs:
        audit(project, by, "Asked for the starter's suggestions")
    return runs


def start_experiment(project: Project, values: Mapping[str, Any], *, by: User | None) -> Job:
    """Repeat the paper's table 2 on the project's labels. Values that are left out take the paper's."""
    require(by, Can.TRAIN, project)
    blank = ExperimentForm(project)
    if unknown := sorted(values.keys() - blank.fields.keys()):
        raise InputError(
            "There is no option %(name)s. The options are: %(known)s.", name=unknown[0], known=", ".join(blank.fields)
        )
    first = project.categories.values_list("name", flat=True).first()
    form = ExperimentForm(project, {field.name: field.initial for field in blank} | {"category": first} | dict(values))
    if not form.is_valid():
        raise form_problem(form)
    category = form.cleaned_data["category"]
    check_enough(project_examples(category))
    parameters = form.cleaned_data | {"category": category.name}
    link = reverse("classifier:experiment", args=[project.pk])
    return start_job("classifier.experiment", project, parameters, by=by, link=link)


def start_test(runs: Sequence[Run], *, by: User | None) -> Job:
    """Score runs on the test programmes as they are now."""
    project, ids = runs[0].project, sorted(run.pk for run in runs)
    compared = f"{reverse('runs:compare', args=[project.pk])}?{urlencode({'run': ids}, doseq=True)}"
    link = compared if len(ids) > 1 else runs[0].get_absolute_url()
    return start_job("classifier.test", project, {"runs": ids}, by=by, link=link)


@transaction.atomic
def start_similar(category: Category, text: str, key: str, *, by: User | None) -> Job:
    """Compare a segment with every other, however many there are."""
    parameters = {"category": category.name, "text": text, "key": key}
    job = start_job("classifier.similar", category.project, parameters, by=by, subject=key)
    job.link = reverse("classifier:similar-job", args=[category.project_id, job.pk])
    job.save(update_fields=["link"])
    return job
