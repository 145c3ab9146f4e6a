from statistics import median

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from annotator.accounts.models import User
from annotator.jobs.kinds import KINDS
from annotator.projects.models import Project


class State(models.TextChoices):
    QUEUED = "queued", _("Queued")
    RUNNING = "running", _("Running")
    FINISHED = "finished", _("Finished")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


ACTIVE = (State.QUEUED, State.RUNNING)
PARTS_THAT_SET_THE_PACE = 20


class Job(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=100)
    queue = models.CharField(max_length=10)
    is_quick = models.BooleanField(default=False)  # It should take seconds, and goes before the others.
    parameters = models.JSONField(default=dict)
    # What the job is about, such as a file's name, and the page that shows its outcome.
    subject = models.CharField(max_length=200, blank=True)
    link = models.CharField(max_length=200, blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    log = models.JSONField(default=list)  # of `Message` fields
    curves = models.JSONField(default=dict)  # name: [[x, y], ...]
    result = models.JSONField(null=True)
    error = models.JSONField(null=True)  # `Message` fields
    cancel_requested = models.BooleanField(default=False)
    # Counts claims. A worker writes only while this is its own number, so one that was given up for dead cannot.
    attempt = models.PositiveIntegerField(default=0)
    lost_workers = models.PositiveIntegerField(default=0)

    # A job that splits into parts is running, with no heartbeat, until the last of them ends.
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    parts_total = models.PositiveIntegerField(default=0)
    parts_ended = models.PositiveIntegerField(default=0)

    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["state", "queue"], name="job_by_state")]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("jobs:detail", args=[self.project_id, self.pk])

    @property
    def title(self) -> StrOrPromise:
        return KINDS[self.kind].title

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def can_be_retried(self) -> bool:
        return self.state in (State.FAILED, State.CANCELLED)

    @property
    def seconds(self) -> float | None:
        return ((self.ended_at or timezone.now()) - self.started_at).total_seconds() if self.started_at else None

    @property
    def seconds_left(self) -> float | None:
        if self.state != State.RUNNING or not self.seconds or self.seconds < 3:
            return None
        if self.parts_total:
            return self._seconds_for_parts()
        return self.seconds * (1 - self.progress) / self.progress if self.progress >= 0.01 else None

    def _seconds_for_parts(self) -> float | None:
        """By the pace of the latest, because parts wait for other jobs. While all of them wait, there is no telling."""
        working = self.parts.filter(state=State.RUNNING).count()
        latest = self.parts.filter(state=State.FINISHED).order_by("-ended_at")[:PARTS_THAT_SET_THE_PACE]
        if not working or not latest:
            return None
        return median(part.seconds or 0 for part in latest) * (self.parts_total - self.parts_ended) / working


class Parcel(models.Model):
    """A piece of work that `sharing` offers to other workers, and then its outcome."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="+")
    content = models.BinaryField()

    def __str__(self) -> str:
        return str(self.job)


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    queue = models.CharField(max_length=10)
    heartbeat_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
