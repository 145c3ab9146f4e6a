import uuid

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import User
from annotator.corpus.models import Category, Cue, Programme, Segment, Track
from annotator.projects.models import Project, Task
from annotator.runs.models import Run


class Label(models.TextChoices):
    POSITIVE = "positive", _("Positive")
    NEGATIVE = "negative", _("Negative")
    UNSURE = "unsure", _("Unsure")


class Origin(models.TextChoices):
    ANNOTATED = "annotated"
    IMPORTED = "imported"  # has no author
    RANDOM = "random"  # a negative drawn from text that nobody marked
    RULING = "ruling"  # made while settling, and counts over all others


class Standing(models.TextChoices):
    SETTLED = "settled", _("Counts")
    SECONDED = "seconded", _("Agrees")  # with the one that counts
    DISPUTED = "disputed", _("In dispute")
    OVERRULED = "overruled", _("Overruled")


class Authored(models.Model):
    """What marks and descriptions share. `standing` is derived: only `annotator.labelling.settling` writes it."""

    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.ANNOTATED)
    standing = models.CharField(max_length=10, choices=Standing, default=Standing.SETTLED)
    external_id = models.CharField(max_length=300, blank=True)
    # An edit names the version that it started from, so that a stale one is noticed.
    version = models.PositiveIntegerField(default=1)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True


class Mark(Segment, Authored):
    # The API's id. A page chooses it, so that it can go on editing a mark that has not reached the server yet.
    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    category = models.ForeignKey(Category, models.RESTRICT, related_name="marks")
    key = models.CharField(max_length=200, blank=True)
    label = models.CharField(max_length=10, choices=Label)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.label}: {self.text}"

    def get_absolute_url(self) -> str:
        return reverse("labelling:mark", args=[self.category.project_id, self.pk])


class Description(Authored):
    project = models.ForeignKey(Project, models.CASCADE, related_name="descriptions", db_index=False)
    track = models.ForeignKey(Track, models.CASCADE, related_name="descriptions")
    cue = models.ForeignKey(Cue, models.CASCADE, related_name="descriptions", db_index=False)
    sentences = models.JSONField()  # empty means "None"
    # For each sentence, the [start, end] code-point ranges of the caption that it came from. Null if not given.
    links = models.JSONField(null=True)
    # The rewriter's sentences, if the author was shown them, and how far the result is from them, from 0 to 1.
    draft = models.JSONField(null=True)
    draft_change = models.FloatField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["project", "standing"], name="description_by_standing")]
        constraints = [models.UniqueConstraint(fields=["cue", "author", "origin"], name="one_description_an_author")]

    def __str__(self) -> str:
        return " ".join(self.sentences) or "None"

    def get_absolute_url(self) -> str:
        return reverse("labelling:caption", args=[self.project_id, self.cue_id])

    @property
    def text(self) -> str:
        """What it labels, as a mark has it."""
        return self.cue.text


class SignOff(models.Model):
    """A reader's or an import's word that a track's positives of one category are all marked."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="sign_offs")
    category = models.ForeignKey(Category, models.CASCADE, related_name="+")
    reader = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    import_id = models.BigIntegerField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.track}: {self.category}"


class Teamwork(models.Model):
    """How a project's queues share out the work."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    overlap_percent = models.PositiveSmallIntegerField(default=0)
    overlap_people = models.PositiveSmallIntegerField(default=2)
    hints_on_test_data = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.project)


class Assignment(models.Model):
    """Keeps a programme's items for the people whom it names."""

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="assignments")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["programme", "user"], name="one_assignment_a_person")]

    def __str__(self) -> str:
        return f"{self.user}: {self.programme}"


class Queue(models.Model):
    """A project's captions, its whole tracks of speech, or its quick-mode candidates for one category."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    task = models.CharField(max_length=20, choices=Task, default=Task.SEGMENTS)
    category = models.OneToOneField(Category, models.CASCADE, null=True, related_name="+")
    # Items are made when first needed, so that imports stay quick. Tracks with a lower id have theirs.
    cursor = models.BigIntegerField(default=0)
    ranked_by = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "task"], condition=Q(category=None), name="one_main_queue")
        ]

    def __str__(self) -> str:
        return str(self.category or self.project)


class SearchedTrack(models.Model):
    """Says that a track has been searched for a category's candidates."""

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="searches", db_index=False)
    track = models.ForeignKey(Track, models.CASCADE, related_name="searches")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "track"], name="one_search_a_track")]

    def __str__(self) -> str:
        return f"{self.queue}: {self.track}"


class Item(models.Model):
    """One piece of work: a whole track; with `cue`, a caption; with `last_cue` too, a candidate segment."""

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="items", db_index=False)
    track = models.ForeignKey(Track, models.CASCADE, related_name="items")
    cue = models.ForeignKey(Cue, models.CASCADE, null=True, related_name="items")
    start_offset = models.PositiveIntegerField(default=0)
    last_cue = models.ForeignKey(Cue, models.CASCADE, null=True, related_name="+")
    end_offset = models.PositiveIntegerField(default=0)
    key = models.CharField(max_length=200, blank=True)
    text = models.TextField(blank=True)

    # How many people should do it, and how many more may still take it.
    wanted = models.SmallIntegerField(default=1)
    vacancies = models.SmallIntegerField(default=1)
    is_assigned = models.BooleanField(default=False)
    # The lowest is served first. A candidate's is below zero once a run has ranked it.
    rank = models.FloatField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["queue", "is_assigned", "rank", "id"], condition=Q(vacancies__gt=0), name="item_free")
        ]

    def __str__(self) -> str:
        return self.text or str(self.cue or self.track.programme)


class Turn(models.Model):
    """One person's part in an item: a lease while it is held, and afterwards the reason not to serve it again."""

    class State(models.TextChoices):
        HELD = "held"
        DONE = "done"
        SKIPPED = "skipped"

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="turns", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="turns", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    expires_at = models.DateTimeField(null=True)  # set only while held

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "user"], name="one_turn_a_person")]
        indexes = [models.Index(fields=["queue"], condition=Q(expires_at__isnull=False), name="turn_held")]

    def __str__(self) -> str:
        return f"{self.user}: {self.state}"


class Activity(models.Model):
    """A line in the history of a caption or a passage. `data` keeps the label as it then was."""

    class Action(models.TextChoices):
        ADDED = "added", _("Labelled")
        CHANGED = "changed", _("Changed the label")
        REMOVED = "removed", _("Removed the label")
        SETTLED = "settled", _("Settled")
        SKIPPED = "skipped", _("Skipped")
        COMMENTED = "commented", _("Commented")
        SPLIT = "split", _("Split a sentence")
        JOINED = "joined", _("Joined two sentences")

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    track = models.ForeignKey(Track, models.CASCADE, related_name="+")
    cue = models.ForeignKey(Cue, models.SET_NULL, null=True, related_name="+")  # of a passage, the first
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField(auto_now_add=True)
    action = models.CharField(max_length=10, choices=Action)
    note = models.TextField(blank=True)
    data = models.JSONField(default=dict)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["project", "by", "id"], name="activity_by_person")]

    def __str__(self) -> str:
        return f"{self.by}: {self.action}"

    @property
    def quote(self) -> str:
        return self.data.get("text") or str(self.cue or self.track.programme)

    @property
    def label_name(self) -> str:
        return str(Label(self.data["label"]).label)
