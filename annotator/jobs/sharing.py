"""Lets workers that have nothing else to do take a share of a running job's computing."""

import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from django.db import connection, transaction
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext_lazy as _

from annotator.jobs.kinds import EITHER, QUICK, job_kind
from annotator.jobs.memory import rare_collections
from annotator.jobs.models import ACTIVE, Job, Parcel, State
from annotator.jobs.running import busy
from annotator.jobs.workers import living_workers
from annotator.projects.permissions import Can
from annotator.text.progress import Progress

KIND = "jobs.share"
OFFERED_A_WORKER = 3
Given = TypeVar("Given")
Outcome = TypeVar("Outcome")


def _seal(content: bytes) -> bytes:
    return salted_hmac(KIND, content, algorithm="sha256").digest()


def _wrap(value: object) -> bytes:
    content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return _seal(content) + content


def _unwrap(job_id: int) -> Any:
    """None unless a process with this secret key wrapped it. The job that offered it then does the work itself."""
    parcel = bytes(Parcel.objects.filter(job=job_id).values_list("content", flat=True).first() or b"")
    return pickle.loads(parcel[32:]) if constant_time_compare(parcel[:32], _seal(parcel[32:])) else None


@job_kind(KIND, title=_("A share of another job"), queue=EITHER, needs=Can.MANAGE)
def do_share(job: Job, progress: Progress) -> None:
    if not callable(work := _unwrap(job.pk)):
        return
    with rare_collections():
        outcome = _wrap([work()])
    Parcel.objects.filter(job=job).update(content=outcome)


def helpers() -> int:
    """How many other workers could take a share."""
    return 0 if connection.in_atomic_block else max(0, living_workers().exclude(queue=QUICK).count() - busy.is_set())


@dataclass
class _Share(Generic[Outcome]):
    work: Callable[[], Outcome]
    job_id: int
    outcome: list[Outcome]

    def take_back(self) -> bool:
        """Do it here, unless a worker has taken it."""
        queued = Job.objects.filter(pk=self.job_id, state=State.QUEUED)
        if self.outcome or not (queued.exists() and queued.update(state=State.CANCELLED)):
            return False
        self.outcome = [self.work()]
        return True

    def collect(self) -> bool:
        if not self.outcome and not Job.objects.filter(pk=self.job_id, state__in=ACTIVE).exists():
            found = _unwrap(self.job_id)
            self.outcome = found if isinstance(found, list) else [self.work()]
        return bool(self.outcome)


def shared_map(
    job: Job | None, function: Callable[[Given], Outcome], inputs: Iterable[Given], progress: Callable[[], object]
) -> Iterator[Outcome]:
    """`map`, for a function that writes nothing and takes about a second. It, its inputs and its outcomes must pickle.

    The inputs are read a few ahead. While one is in other hands, this process does a later one, or calls `progress`.
    """
    if job is None or not (ahead := OFFERED_A_WORKER * helpers()):
        yield from map(function, inputs)
        return
    shares = deque[_Share[Outcome]]()

    def first() -> Outcome:
        while not shares[0].collect():
            if not any(share.take_back() for share in reversed(shares)):
                progress()
                time.sleep(0.02)
        share = shares.popleft()
        Job.objects.filter(pk=share.job_id).delete()
        return share.outcome[0]

    try:
        for given in inputs:
            work = partial(function, given)
            content = _wrap(work)
            with transaction.atomic():
                offer = Job.objects.create(project_id=job.project_id, kind=KIND, queue=EITHER, parent=job)
                Parcel.objects.create(job=offer, content=content)
            shares.append(_Share(work, offer.pk, []))
            if len(shares) > ahead + 1:
                yield first()
        while shares:
            yield first()
    finally:
        job.parts.filter(kind=KIND).delete()
