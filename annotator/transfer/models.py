from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.jobs.models import Job
from annotator.labelling.models import Label
from annotator.projects.models import Project
from annotator.review.models import Verdict


class Import(models.Model):
    """Files that were brought together. `job` is the latest step taken with them."""

    class Step(models.TextChoices):
        PREVIEW = "preview"
        IMPORT = "import"
        DELETE = "delete"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=200)
    step = models.CharField(max_length=10, choices=Step)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    fully_marked = models.BooleanField(default=False)
    summary = models.JSONField(default=dict)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    published_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("transfer:import", args=[self.project_id, self.pk])

    @property
    def state(self) -> str:
        """The job's state, except for `previewed`, which waits to be confirmed, and `deleting`."""
        state = self.job.state if self.job else "finished"
        if self.step == self.Step.DELETE and state in ("queued", "running"):
            return "deleting"
        return "previewed" if self.step == self.Step.PREVIEW and state == "finished" else state


class Upload(models.Model):
    """A file as it came, kept until it is in. Its name in storage owes nothing to the name it came with."""

    import_record = models.ForeignKey(Import, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=300)
    file = models.FileField(upload_to="imports")
    size = models.BigIntegerField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Report(models.Model):
    """What became of one file, or in a preview what would."""

    class Outcome(models.TextChoices):
        ADDED = "added", _("New")
        CHANGED = "changed", _("Changes")
        UNCHANGED = "unchanged", _("Already imported")
        FAILED = "failed", _("Refused")

    import_record = models.ForeignKey(Import, models.CASCADE, related_name="reports")
    name = models.CharField(max_length=1000)
    format = models.CharField(max_length=20, blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.UNCHANGED)
    counts = models.JSONField(default=dict)
    error = models.JSONField(null=True)  # `Message` fields
    notes = models.JSONField(default=list)  # of `Message` fields
    more_notes = models.PositiveIntegerField(default=0)
    sample = models.JSONField(default=list)  # its first rows, as {"start", "text", "detail"}

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Source(models.Model):
    """Where a programme came from, by which its file is known when it comes again."""

    programme = models.OneToOneField(Programme, models.CASCADE, related_name="source")
    import_record = models.ForeignKey(Import, models.RESTRICT, related_name="sources")
    # The file's name without its folder and suffix, or what a table or JSON calls the programme.
    name = models.CharField(max_length=300, db_index=True)
    # Of a caption file's bytes. Empty for a programme that was put together from segments or pairs.
    digest = models.CharField(max_length=64, blank=True, db_index=True)

    def __str__(self) -> str:
        return self.name


class Addition(models.Model):
    """A label that an import put on an earlier programme, so that deleting the import can take it back."""

    import_record = models.ForeignKey(Import, models.CASCADE, related_name="additions")
    # Of a mark or a description, as the project's task has it.
    label_id = models.BigIntegerField()

    def __str__(self) -> str:
        return str(self.label_id)


class LostWork(models.Model):
    """A label or a decision whose text a corrected file no longer has."""

    class Kind(models.TextChoices):
        MARK = "mark", _("Mark")
        DESCRIPTION = "description", _("Description")
        DECISION = "decision", _("Decision")

    import_record = models.ForeignKey(Import, models.CASCADE, related_name="lost_work")
    programme = models.ForeignKey(Programme, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=12, choices=Kind)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    start = models.FloatField(null=True)
    text = models.TextField()
    verdict = models.CharField(max_length=10, blank=True)
    # The key term, the action sentences, or the entry's wording.
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    @property
    def verdict_name(self) -> StrOrPromise:
        return dict(Label.choices + Verdict.choices).get(self.verdict, "")
