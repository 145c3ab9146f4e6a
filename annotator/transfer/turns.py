"""Jobs that may be about the same programmes take turns, in the order in which they were asked for.

Two imports at once do not see each other's new programmes, so they could double them.
"""

import time
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotator.jobs.models import Job, State
from annotator.jobs.running import NotQuick
from annotator.text.progress import Progress
from annotator.transfer.models import Claim
from annotator.transfer.translations import untagged
from annotator.transfer.uploads import stem

WRITING_JOBS = [f"transfer.{step}" for step in ("import", "undo", "delete", "restore", "tidy")]
# Claimed by an import with a table, whose rows may name a programme by an id that only another's table gives it.
TABLES = ""


def claim(job: Job, names: Iterable[str] | None) -> set[str] | None:
    """Names are those of files, archive ids and digests. Until a job has claimed any, it may change anything."""
    plain = None if names is None else {untagged(stem(name)).casefold() for name in names}
    fields = {"attempt": job.attempt, "names": None if plain is None else list(plain), "is_writing": False}
    Claim.objects.filter(job__ended_at__isnull=False).delete()
    Claim.objects.update_or_create(job=job, defaults=fields)
    return plain


def _is_free(job: Job, names: set[str] | None) -> bool:
    alive = Q(state=State.RUNNING, heartbeat_at__gt=timezone.now() - timedelta(seconds=settings.WORKER_TIMEOUT))
    # Any other job would wait for ever on one that is queued for its own worker.
    earlier = alive | Q(state=State.QUEUED) if job.is_quick else alive
    others = job.project.jobs.filter(earlier, kind__in=WRITING_JOBS).exclude(pk=job.pk)
    for pk, attempt, state in others.values_list("pk", "attempt", "state"):
        other = Claim.objects.filter(job=pk, attempt=attempt).first() or Claim()
        is_ahead = pk < job.pk or (other.is_writing and state == State.RUNNING)
        if is_ahead and (names is None or other.names is None or not names.isdisjoint(other.names)):
            return False
    return True


def wait_for_turn(job: Job, progress: Progress, names: Iterable[str] | None = None) -> None:
    claimed = claim(job, names)
    while True:
        if _is_free(job, claimed):
            with transaction.atomic():
                job.project.lock()
                if _is_free(job, claimed):
                    Claim.objects.filter(job=job).update(is_writing=True)
                    return
        if job.is_quick:
            raise NotQuick
        progress.step(0, 1)
        time.sleep(0.5)
