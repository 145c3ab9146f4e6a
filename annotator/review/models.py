from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import User
from annotator.corpus.models import Category, Segment, Track
from annotator.jobs.models import Job
from annotator.names.models import Name
from annotator.pages.stale import fingerprint
from annotator.projects.models import Project, Task
from annotator.runs.models import Run, Suggestion

ACTION = "action"  # the kind of an entry that is a description


class Verdict(models.TextChoices):
    ACCEPT = "accept", _("Accepted")
    EDIT = "edit", _("Accepted with edits")
    REJECT = "reject", _("Rejected")
    ADD = "add", _("Added by an editor")


class Reason(models.TextChoices):
    WRONG = "wrong", _("Not what the programme shows")
    KEY = "key", _("Wrong key term")
    DUPLICATE = "duplicate", _("Already covered")
    UNNEEDED = "unneeded", _("Right, but not worth keeping")
    OTHER = "other", _("Another reason")


class Batch(models.Model):
    """One use of "accept all above this score". Its decisions are undone together."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="batches")
    min_score = models.FloatField()
    expected = models.JSONField(default=dict)  # the `Estimate` that the editor was shown
    count = models.PositiveIntegerField(default=0)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.run} ≥ {self.min_score}"


class Decision(Segment):
    """An editor's verdict. Its segment is the one that was suggested, so it outlives the suggestion."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    suggestion = models.OneToOneField(Suggestion, models.SET_NULL, null=True, related_name="decision")
    category = models.ForeignKey(Category, models.RESTRICT, null=True, related_name="decisions")
    key = models.CharField(max_length=200, blank=True)
    run = models.ForeignKey(Run, models.RESTRICT, null=True, related_name="decisions")
    score = models.FloatField(null=True)

    verdict = models.CharField(max_length=10, choices=Verdict)
    reason = models.CharField(max_length=10, choices=Reason, blank=True)
    note = models.CharField(max_length=500, blank=True)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="decisions")
    # Set when the suggestion was drawn at random from its run's: the lowest score that could have been drawn.
    drawn_from = models.FloatField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.verdict}: {self.text}"

    @property
    def version(self) -> int:
        """A correction of its entry gives it a new one."""
        return fingerprint(self.pk, self.at.timestamp())

    @property
    def task(self) -> Task:
        return Task.of(self.category_id)


class Entry(Segment):
    """An approved piece of metadata. One that an editor added has no run or score."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="entries")
    decision = models.OneToOneField(Decision, models.CASCADE, related_name="entry")
    category = models.ForeignKey(Category, models.RESTRICT, null=True, related_name="entries")
    key = models.CharField(max_length=200, blank=True)
    # A description has none, and nor has an entry from before there were names, until a job gives it one.
    name = models.ForeignKey(Name, models.RESTRICT, null=True, related_name="entries")
    # What the entry says: the passage, as the editor left it, or the action sentences. A sentence a line.
    wording = models.TextField()
    run = models.ForeignKey(Run, models.RESTRICT, null=True, related_name="entries")
    score = models.FloatField(null=True)
    approver = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    approved_at = models.DateTimeField(default=timezone.now)
    bulk = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "entries"

    def __str__(self) -> str:
        return self.wording

    @property
    def version(self) -> int:
        """The same as its decision's."""
        return fingerprint(self.decision_id, self.approved_at.timestamp())

    @property
    def kind(self) -> str:
        """As exports spell it."""
        return self.category.name if self.category else ACTION

    @property
    def task(self) -> Task:
        return Task.of(self.category_id)


class OpenSuggestion(models.Model):
    """A suggestion that no decision covers. The queue reads only these, so decided work never slows it."""

    suggestion = models.OneToOneField(Suggestion, models.CASCADE, primary_key=True, related_name="waiting")
    run = models.ForeignKey(Run, models.CASCADE, related_name="waiting", db_index=False)
    track = models.ForeignKey(Track, models.CASCADE, related_name="+", db_index=False)
    score = models.FloatField()
    flags = models.JSONField(default=list)
    lot = models.FloatField()  # random, and fixed, so that a sample in this order can be left and resumed
    drawn_from = models.FloatField(null=True)
    held_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    held_until = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["run", "-score", "suggestion"], name="waiting_by_score"),
            models.Index(fields=["run", "lot"], name="waiting_by_lot"),
            models.Index(fields=["run", "suggestion"], name="waiting_in_order"),
            models.Index(fields=["track", "run", "-score", "suggestion"], name="waiting_by_track"),
        ]

    def __str__(self) -> str:
        return str(self.suggestion)
