"""The evaluation's jobs. Parsers and encoders load only in these."""

from contextlib import suppress
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from annotator.jobs.kinds import WorkerQueue, job_kind
from annotator.jobs.models import Job
from annotator.projects.permissions import Can
from annotator.runs.interface import description_app, model_app
from annotator.runs.models import Run
from annotator.runs.tasks import run_ready
from annotator.text.messages import InputError
from annotator.text.progress import Progress
from rewriter.evaluation import experiments, paraphrases, scores, studies
from rewriter.evaluation.models import Retrieval, Score

Row = TypeVar("Row", bound=Model)


def _subject(job: Job, rows: QuerySet[Row], name: str) -> Row:
    if row := rows.filter(pk=job.parameters[name]).first():
        return row
    raise InputError("What this job was about has been deleted.")


@job_kind("evaluation.paraphrases", title=_("Reading a paraphrase table"), queue=WorkerQueue.SHORT, needs=Can.TRAIN)
def read_paraphrases(job: Job, progress: Progress) -> None:
    paraphrases.read_table(_subject(job, job.project.paraphrase_tables.all(), "table"))


@job_kind("evaluation.score", title=_("Scoring"), queue=WorkerQueue.LONG, needs=Can.TRAIN)
@job_kind("evaluation.quick_score", title=_("Scoring"), queue=WorkerQueue.SHORT, needs=Can.TRAIN)
def score(job: Job, progress: Progress) -> None:
    scores.compute_score(_subject(job, Score.objects.all(), "score"), progress)


@job_kind("evaluation.retrieval", title=_("Measuring retrieval"), queue=WorkerQueue.LONG, needs=Can.TRAIN)
def retrieve(job: Job, progress: Progress) -> None:
    scores.compute_retrieval(_subject(job, Retrieval.objects.all(), "retrieval"), progress)


@job_kind("evaluation.analysis", title=_("Checking the aligners"), queue=WorkerQueue.LONG, needs=Can.TRAIN)
def analyse(job: Job, progress: Progress) -> None:
    studies.compute_analysis(_subject(job, job.project.studies.all(), "study"), job.parameters["scorers"], progress)


@job_kind("evaluation.experiment", title=_("Filling the tables"), queue=WorkerQueue.LONG, needs=Can.TRAIN)
def fill_tables(job: Job, progress: Progress) -> None:
    experiments.compute_experiment(_subject(job, job.project.experiments.all(), "experiment"), progress)


@receiver(run_ready)
def evaluate_new_run(run: Run, **kwargs: Any) -> None:
    if model_app(run.task) is description_app():
        if run.is_uploaded:
            with suppress(InputError):  # It came without its captions.
                scores.start_score(run, "strict", by=None)
        experiments.continue_experiments(run)
