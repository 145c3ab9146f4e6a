import uuid

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext

from annotator.accounts.models import User
from annotator.corpus.models import Category, Segment, Track
from annotator.jobs.models import Job
from annotator.projects.models import Project, Task


class RunQuerySet(models.QuerySet["Run"]):
    def ready(self) -> "RunQuerySet":
        return self.filter(ready_at__isnull=False)

    def promoted(self) -> "RunQuerySet":
        """The runs in use: at most one for each category, and one for descriptions."""
        return self.filter(is_promoted=True)

    def for_task(self, task: str) -> "RunQuerySet":
        return self.filter(category__isnull=not Task(task).has_categories)


class Run(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    category = models.ForeignKey(Category, models.RESTRICT, null=True, related_name="runs")
    preset = models.CharField(max_length=50)
    # Everything from the training form but the category, so `preset` and `seed` too.
    options = models.JSONField(default=dict)
    # What it was trained on, and how well it did. The model app gives both their shape.
    data = models.JSONField(default=dict)
    scores = models.JSONField(default=dict)

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Names the model's archive in storage, and its unpacked copy on each machine.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    is_uploaded = models.BooleanField(default=False)
    is_promoted = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    ready_at = models.DateTimeField(null=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_run_a_number")]

    def __str__(self) -> str:
        return gettext("Run %(number)s") % {"number": self.number}

    def get_absolute_url(self) -> str:
        return reverse("runs:detail", args=[self.project_id, self.pk])

    @property
    def task(self) -> Task:
        return Task.of(self.category_id)


class Promotion(models.Model):
    """The history that "go back" walks."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="promotions")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return str(self.run)


class Scan(models.Model):
    """Says that a run has made all its suggestions for a track. It is written in the same transaction as they."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="scans")
    track = models.ForeignKey(Track, models.CASCADE, related_name="scans")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "track"], name="one_scan_a_track")]

    def __str__(self) -> str:
        return f"{self.run}: {self.track}"


class Suggestion(Segment):
    """A run's proposal, never altered by review. For descriptions its segment is one whole cue."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="suggestions")
    score = models.FloatField()  # from 0 to 1
    key = models.CharField(max_length=200, blank=True)
    subject = models.JSONField(null=True)  # the name that it proposes, as `Subject.as_json` has it
    description = models.JSONField(null=True)  # a list of sentences; empty means "None"
    flags = models.JSONField(default=list)  # names from the model app's `flags`
    evidence = models.JSONField(default=dict)  # whatever the model app's `explain` needs

    class Meta:
        indexes = [models.Index(fields=["run", "-score"], name="suggestion_by_score")]

    def __str__(self) -> str:
        return self.text

    @property
    def wording(self) -> str:
        """What its entry would say."""
        return self.text if self.description is None else "\n".join(self.description)
