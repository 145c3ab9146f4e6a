from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.accounts.models import User
from annotator.corpus.models import Category
from annotator.jobs.models import ACTIVE, Job, State
from annotator.jobs.services import cancel_job, start_job
from annotator.pages.forms import form_problem
from annotator.projects.audit import audit
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can, require
from annotator.runs import archives
from annotator.runs.interface import ModelApp, model_app
from annotator.runs.models import Promotion, Run
from annotator.text.messages import InputError


def _add_run(project: Project, **fields: Any) -> Run:
    return project.runs.create(number=project.next_number(project.runs), **fields)


def _start(kind: str, run: Run, by: User | None, *, quick: bool = False, **parameters: Any) -> Job:
    subject, link = f"#{run.number}", run.get_absolute_url()
    return start_job(kind, run.project, {"run": run.pk, **parameters}, by=by, subject=subject, link=link, quick=quick)


def _with_defaults(project: Project, app: ModelApp, options: Mapping[str, Any]) -> dict[str, Any]:
    form_class = app.options_form
    blank = form_class(project)
    if unknown := sorted(options.keys() - blank.fields.keys()):
        raise InputError(
            "There is no option %(name)s. The options are: %(known)s.", name=unknown[0], known=", ".join(blank.fields)
        )
    form = form_class(project, {field.name: field.initial for field in blank} | dict(options))
    if not form.is_valid():
        raise form_problem(form)
    return form.cleaned_data


def start_training(
    project: Project,
    options: Mapping[str, Any] | None = None,
    *,
    task: str = "",
    category: Category | None = None,
    promote: bool = True,
    by: User | None,
) -> Run:
    """Queue a run. Options that are left out take their defaults, and the task and category are the project's first."""
    require(by, Can.TRAIN, project)
    app = model_app(Task.of(category) if category else task or project.task)
    category = category or project.categories.first() if app.task.has_categories else None
    options = _with_defaults(project, app, options or {})
    app.check_ready(project, category, options)
    with transaction.atomic():
        run = _add_run(project, category=category, preset=options["preset"], options=options, created_by=by)
        run.job = _start("runs.train", run, by, promote=promote)
        run.save(update_fields=["job"])
        audit(project, by, "Started run %(number)s", number=run.number)
    return run


def upload_run(project: Project, file: File, *, by: User | None) -> Run:
    """Add a run that was downloaded from another project. A worker checks the model before it can be used."""
    require(by, Can.TRAIN, project)
    manifest = archives.read_manifest(file, file.name or "")
    if manifest["task"] not in project.tasks:
        raise InputError("This run was trained for the other kind of project.", file=file.name or "")
    stored = Run()
    file.seek(0)
    default_storage.save(archives.archive_name(stored), file)
    with transaction.atomic():
        category = None
        if Task(manifest["task"]).has_categories:
            name, rules = (manifest["category"] or "place")[:50], manifest["category_rules"]
            category, _ = project.categories.get_or_create(name=name, defaults={"rules": rules})
        fields = {name: manifest[name] for name in ("options", "data", "scores")} | {"preset": manifest["preset"][:50]}
        run = _add_run(project, category=category, key=stored.key, is_uploaded=True, created_by=by, **fields)
        run.job = _start(
            "runs.check", run, by, other_rules=bool(category and category.rules != manifest["category_rules"])
        )
        run.save(update_fields=["job"])
        audit(project, by, "Uploaded run %(number)s", number=run.number)
    return run


def _require_ready(run: Run, by: User | None) -> None:
    require(by, Can.TRAIN, run.project)
    if not run.ready_at:
        raise InputError("Run %(number)s has no model yet.", number=run.number)


@transaction.atomic
def start_scan(run: Run, *, test_only: bool = False, new_only: bool = False, by: User | None) -> Job:
    """Make suggestions for the programmes that the run has not scanned yet.

    `new_only` leaves out those that a scan under way will come to.
    """
    _require_ready(run, by)
    parameters = {"run": run.pk, "test_only": test_only, "new_only": new_only}
    waiting = run.project.jobs.filter(kind="runs.scan", state=State.QUEUED, parameters=parameters).first()
    return waiting or _start("runs.scan", run, by, quick=True, test_only=test_only, new_only=new_only)


@transaction.atomic
def promote_run(run: Run, *, by: User | None) -> None:
    """Put a run in use in place of its category's last. It scans every programme, now and as they are imported."""
    _require_ready(run, by)
    run.project.lock()
    for replaced in run.project.runs.promoted().filter(category=run.category).exclude(pk=run.pk):
        scans = run.project.jobs.filter(kind="runs.scan", state__in=ACTIVE, parameters__run=replaced.pk)
        for scan in scans.filter(parameters__test_only=False):
            cancel_job(scan, by=by)
    run.project.runs.filter(category=run.category).update(is_promoted=False)
    run.is_promoted = True
    run.save(update_fields=["is_promoted"])
    Promotion.objects.create(run=run, by=by)
    audit(run.project, by, "Promoted run %(number)s", number=run.number)
    start_scan(run, by=by)


def promoted_before(run: Run) -> Run | None:
    """The run that was in use before this one. Going back to a run forgets those that came after it."""
    trail: list[int] = []
    history = Promotion.objects.filter(run__project=run.project, run__category=run.category).order_by("pk")
    for pk in history.values_list("run", flat=True):
        trail = [*takewhile(pk.__ne__, trail), pk]
    return run.project.runs.get(pk=trail[-2]) if len(trail) > 1 else None


@transaction.atomic
def delete_run(run: Run, *, by: User | None) -> None:
    """Remove a run that never got a model. Finished runs stay, because entries name them."""
    require(by, Can.TRAIN, run.project)
    if run.ready_at or (run.job and run.job.is_active):
        raise InputError("Only a run that failed or was cancelled can be deleted.")
    audit(run.project, by, "Deleted run %(number)s", number=run.number)
    archives.discard(run)
    Job.objects.filter(pk=run.job_id or 0).delete()
    run.delete()
