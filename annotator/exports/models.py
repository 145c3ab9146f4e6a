import uuid

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.pages.stale import fingerprint
from annotator.projects.models import Project


class EntryChange(models.Model):
    """A line of the feed. Transactions commit in another order than their ids, so it is numbered once it is seen."""

    class Action(models.TextChoices):
        ADDED = "added"
        CHANGED = "changed"
        REMOVED = "removed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="entry_changes", db_index=False)
    number = models.BigIntegerField(null=True)
    entry_id = models.BigIntegerField()
    action = models.CharField(max_length=10, choices=Action)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_change_a_number")]
        indexes = [
            models.Index(fields=["project", "id"], condition=Q(number=None), name="change_to_number"),
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.entry_id}"


class ClipList(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="clip_lists")
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.CharField(_("name"), max_length=200)
    shared = models.BooleanField(_("Share it with the project"), default=False)
    handles = models.FloatField(_("Handles, in seconds"), default=0)
    # Search adds to the list that its owner used last.
    used_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-used_at", "-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("exports:clip-list", args=[self.project_id, self.pk])


class Standing(models.Manager["Clip"]):
    def get_queryset(self) -> models.QuerySet["Clip"]:
        return super().get_queryset().filter(is_removed=False)


class Clip(models.Model):
    """Seconds into a programme's media. It points to no cue or entry, so it outlives any change to those."""

    # The API's id. A page chooses it, so that sending a clip twice adds it once.
    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    clip_list = models.ForeignKey(ClipList, models.CASCADE, related_name="clips")
    position = models.PositiveIntegerField()
    programme = models.ForeignKey(Programme, models.SET_NULL, null=True, related_name="+")
    start = models.FloatField()
    end = models.FloatField()
    name = models.CharField(max_length=300)
    text = models.TextField(blank=True)
    note = models.TextField(_("Note"), blank=True, max_length=2000)
    is_removed = models.BooleanField(default=False)  # so that it can be put back

    # The first manager also serves `clip_list.clips`.
    objects = Standing()
    with_removed = models.Manager["Clip"]()

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def source(self) -> Programme | None:
        """Its programme, unless that has been deleted."""
        return self.programme if self.programme and self.programme.published else None

    @property
    def version(self) -> int:
        return fingerprint(self.start, self.end, self.name, self.note)
