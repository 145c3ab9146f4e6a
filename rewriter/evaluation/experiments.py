"""The paper's experiment in a project: three ordinary runs, then one job that scores them together."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils.translation import gettext

from annotator.accounts.models import User
from annotator.jobs.services import start_job
from annotator.projects.audit import audit
from annotator.projects.models import Project, Task
from annotator.projects.permissions import Can, require
from annotator.runs.models import Run
from annotator.runs.services import start_training
from annotator.text.messages import InputError, Message
from annotator.text.progress import Progress
from rewriter.engine.evaluation.experiment import result_tables, score_settings
from rewriter.engine.evaluation.retrieval import METHODS
from rewriter.engine.evaluation.tables import Table, manual_table
from rewriter.engine.interface import PRESETS, TAGS, Example
from rewriter.evaluation.captions import held_out_by_all
from rewriter.evaluation.models import Experiment
from rewriter.evaluation.notes import stored
from rewriter.evaluation.scores import measure_for, searchers_for
from rewriter.evaluation.studies import add_study, standing_of
from rewriter.heldout import read_trained_on

PAPERS_PRESET = "pointer-generator"


@transaction.atomic
def start_experiment(
    project: Project, options: Mapping[str, Any] | None = None, methods: Sequence[str] = METHODS, *, by: User | None
) -> Experiment:
    """Queue a run for each tag setting. `options` are the training form's, and no run is promoted."""
    require(by, Can.TRAIN, project)
    options = {"preset": PAPERS_PRESET, **(options or {})}
    if options["preset"] not in PRESETS:
        raise InputError("%(name)s must be one of: %(choices)s.", name="preset", choices=", ".join(PRESETS))
    runs = [
        start_training(project, options | {"tags": tags}, task=Task.DESCRIPTIONS, promote=False, by=by) for tags in TAGS
    ]
    experiment = project.experiments.create(
        number=project.next_number(project.experiments),
        methods=[method for method in METHODS if method in methods],
        created_by=by,
    )
    experiment.runs.set(runs)
    audit(project, by, "Started experiment %(number)s", number=experiment.number)
    return experiment


def continue_experiments(run: Run) -> None:
    """Called in the transaction that makes the run ready. The lock lets only the last of three runs see all ready."""
    run.project.lock()
    for experiment in run.experiments.filter(job=None, results__isnull=True):
        if experiment.runs.filter(ready_at__isnull=False).count() == len(TAGS):
            experiment.job = start_job(
                "evaluation.experiment",
                run.project,
                {"experiment": experiment.pk},
                by=None,
                subject=f"#{experiment.number}",
                link=experiment.get_absolute_url(),
            )
            experiment.save(update_fields=["job"])


def runs_by_tags(experiment: Experiment) -> dict[str, Run]:
    return {run.options["tags"]: run for run in experiment.runs.select_related("job").order_by("pk")}


def compute_experiment(experiment: Experiment, progress: Progress) -> None:
    runs = runs_by_tags(experiment)
    common = held_out_by_all(list(runs.values()))
    test = [Example(row.caption, row.reference, str(row.programme_id), row.action) for row, *_ in common]
    rewrites = {tags: [rows[position].rewrite for rows in common] for position, tags in enumerate(runs)}
    measure, notes = measure_for(experiment.project, {"aligner": "paper"})
    searchers, reasons = searchers_for(experiment.methods)
    notes += reasons
    if len({frozenset(read_trained_on(run)) for run in runs.values()}) > 1:
        notes.append(Message("Labels changed between the three trainings, so the runs differ in more than their tags."))
    if any(run.data.get("scored_on") != "test" for run in runs.values()):
        notes.append(
            Message(
                "These are the development captions, which also decided when training stopped. "
                "Set test programmes aside for figures to publish."
            )
        )
    experiment.results = score_settings(test, rewrites, measure, searchers, progress)
    experiment.notes = stored(notes)
    with transaction.atomic():
        if not experiment.study:
            seed = runs["none"].options["seed"]
            experiment.study = add_study(experiment.project, list(runs.values()), seed=seed, by=None)
        experiment.save(update_fields=["results", "notes", "study"])


def experiment_tables(experiment: Experiment) -> list[Table]:
    """Tables 1 to 3 in the reader's language. Table 1 is as far as people have come."""
    if experiment.results is None:
        raise InputError("The tables are not ready yet.")
    manual: dict[str, float | None] = {}
    note = Message("The study behind this table was deleted.")
    if experiment.study:
        figures = standing_of(experiment.study).figures()
        by_run = {row["run"]: row["ae"] for row in figures["runs"]}
        manual = {tags: by_run.get(run.pk) for tags, run in runs_by_tags(experiment).items()}
        counts = {"finished": figures["finished"], "captions": figures["captions"]}
        note = Message("%(finished)s of %(captions)s captions are aligned.", counts)
    return [manual_table(manual, [note], gettext), *result_tables(experiment.results, gettext)]
