import random
from typing import Any

from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import Category
from annotator.jobs.kinds import WorkerQueue, job_kind
from annotator.jobs.models import Job
from annotator.projects.permissions import Can
from annotator.text.messages import InputError
from annotator.text.progress import Progress, Stage
from classifier import stored, testing
from classifier.datasets import project_examples
from classifier.forms import engine_options
from classifier.rules import rules_of
from classifier.similar import find_similar


def _category(job: Job) -> Category:
    category = job.project.categories.filter(name=job.parameters["category"]).first()
    if category is None:
        raise InputError("The category %(name)s has been deleted.", name=job.parameters["category"])
    return category


@job_kind("classifier.experiment", title=_("Experiment"), queue=WorkerQueue.LONG, needs=Can.TRAIN)
def run_experiment(job: Job, progress: Progress) -> dict[str, Any]:
    from classifier.engine.experiment import experiment

    category, options = _category(job), engine_options(job.parameters)
    examples = project_examples(category)
    random.Random(options.seed).shuffle(examples)
    # The paper has as many negatives as positives.
    classes = [[example for example in examples if example.label is label] for label in (True, False)]
    size = min(job.parameters["segments"], *map(len, classes))
    chosen = classes[0][:size] + classes[1][:size]
    return {"rows": experiment(chosen, rules_of(category), options, job.parameters["trials"], progress)}


@job_kind("classifier.test", title=_("Testing runs"), queue=WorkerQueue.LONG, needs=Can.TRAIN)
def score_on_test_programmes(job: Job, progress: Progress) -> None:
    runs = list(job.project.runs.ready().filter(pk__in=job.parameters["runs"]))
    for number, run in enumerate(runs):
        saved = stored.load(run)
        stage = Stage(progress, 0, 1).piece(number, len(runs))
        stage.step(0, 1)
        run.scores["test"] = testing.evaluate(run, saved, stage)
        run.save(update_fields=["scores"])


@job_kind("classifier.similar", title=_("Finding similar segments"), queue=WorkerQueue.LONG, needs=Can.SEE_ALL)
def search_everything(job: Job, progress: Progress) -> dict[str, Any]:
    return find_similar(_category(job), job.parameters["text"], job.parameters["key"], most=None, progress=progress)
