"""The kinds of job. An app registers its own in a `tasks` module, with `job_kind`."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from django_stubs_ext import StrOrPromise

from annotator.projects.permissions import Can
from annotator.text.progress import Progress

if TYPE_CHECKING:
    from annotator.jobs.models import Job

Work = Callable[["Job", Progress], dict[str, Any] | None]


class WorkerQueue(StrEnum):
    SHORT = "short"
    LONG = "long"


# A worker of this name takes only the quick jobs of both queues, so that it is never busy for long. None is required.
QUICK = "quick"
# The queue of work that another job shares out. Workers of both queues take it.
EITHER = "either"


@dataclass(frozen=True)
class JobKind:
    title: StrOrPromise
    queue: str
    needs: Can
    work: Work


KINDS: dict[str, JobKind] = {}


def job_kind(name: str, *, title: StrOrPromise, queue: str, needs: Can) -> Callable[[Work], Work]:
    """Register `work(job, progress)`, whose return value becomes `job.result`.

    `needs` is the permission to start, cancel and retry it. Work is started again after a killed worker or a retry,
    so it must be safe to repeat. The name is stored, and can never change.
    """

    def register(work: Work) -> Work:
        KINDS[name] = JobKind(title, queue, needs, work)
        return work

    return register
