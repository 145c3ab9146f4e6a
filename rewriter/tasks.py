from typing import Any

from django.utils.translation import gettext_lazy as _

from annotator.jobs.kinds import WorkerQueue, job_kind
from annotator.jobs.models import Job
from annotator.projects.permissions import Can
from annotator.text.progress import Progress
from rewriter import pretraining


@job_kind(pretraining.JOB_KIND, title=_("Checking pre-training files"), queue=WorkerQueue.SHORT, needs=Can.TRAIN)
def check_pretraining(job: Job, progress: Progress) -> dict[str, Any]:
    return {"sets": [added.pk for added in pretraining.add_sets(job, progress)]}
