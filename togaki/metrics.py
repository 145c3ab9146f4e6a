"""What an operator watches: a log line and Prometheus metrics for requests, and metrics for queues and jobs."""

import logging
import os
import time
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db.models import Count, Min
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from annotator.jobs.kinds import WorkerQueue
from annotator.jobs.models import Job, State
from annotator.jobs.workers import living_workers
from togaki.backup_schedule import last_backup
from togaki.middleware import Handler

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
REQUESTS = Histogram(
    "togaki_request_seconds",
    "Time to answer a request.",
    ["view", "method", "status"],
    buckets=(0.025, 0.1, 0.25, 1, 5, 30),
    registry=None,
)

logger = logging.getLogger("togaki.requests")


def count_requests(get_response: Handler) -> Handler:
    """Addresses and queries hold users' text, so only the view's name is recorded."""

    def middleware(request: HttpRequest) -> HttpResponse:
        began, response = time.perf_counter(), get_response(request)
        seconds, view = time.perf_counter() - began, request.resolver_match.view_name if request.resolver_match else ""
        said = {
            "view": view,
            "method": request.method if request.method in _METHODS else "",
            "status": response.status_code,
        }
        if settings.METRICS_TOKEN:
            REQUESTS.labels(**said).observe(seconds)
        logger.info("%(method)s %(view)s %(status)s", said, extra=said | {"seconds": round(seconds, 4)})
        return response

    return middleware


class _Work(Collector):
    def collect(self) -> Iterator[Any]:
        jobs = GaugeMetricFamily("togaki_jobs", "Jobs, by kind and state.", labels=["kind", "state"])
        for *labels, number in (
            Job.objects.filter(parent=None).order_by().values_list("kind", "state").annotate(Count("pk"))
        ):
            jobs.add_metric(labels, number)
        length, wait, workers = (
            GaugeMetricFamily(f"togaki_{name}", meaning, labels=["queue"])
            for name, meaning in (
                ("queue_length", "Jobs and parts of jobs that wait."),
                ("queue_wait_seconds", "Age of the oldest of them."),
                ("workers", "Workers that are alive."),
            )
        )
        for queue in map(str, WorkerQueue):
            queued, now = Job.objects.filter(state=State.QUEUED, queue=queue), timezone.now()
            length.add_metric([queue], queued.count())
            wait.add_metric(
                [queue], (now - (queued.aggregate(first=Min("created_at"))["first"] or now)).total_seconds()
            )
            workers.add_metric([queue], living_workers().filter(queue=queue).count())
        yield from (jobs, length, wait, workers)
        if last := last_backup():
            yield GaugeMetricFamily(
                "togaki_last_backup_timestamp_seconds", "When one last succeeded.", last.timestamp()
            )


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    registry = CollectorRegistry()
    registry.register(MultiProcessCollector(None) if "PROMETHEUS_MULTIPROC_DIR" in os.environ else REQUESTS)
    registry.register(_Work())
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
