from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from annotator.accounts.models import User
from annotator.text.messages import Message

UNDO_DAYS = 30
UNDO_TIME = timedelta(days=UNDO_DAYS)


class Task(models.TextChoices):
    """Code never compares a task. It asks the task, or its layer's table: `docs/architecture.md` lists them."""

    SEGMENTS = "segments", _("Segments")
    DESCRIPTIONS = "descriptions", _("Descriptions")

    @classmethod
    def of(cls, category: object) -> "Task":
        """Of a run, a queue, a label, a decision or an entry that has this category, or its id, or None."""
        return next(task for task in cls if task.has_categories == (category is not None))

    @property
    def language(self) -> str:
        """Of the captions that it is done on."""
        return _FACTS[self].language

    @property
    def has_categories(self) -> bool:
        return _FACTS[self].has_categories

    @property
    def summary(self) -> StrOrPromise:
        return _FACTS[self].summary

    @property
    def advice(self) -> StrOrPromise:
        """What its annotators do."""
        return _FACTS[self].advice

    def template(self, name: str) -> str:
        return f"tasks/{self.value}/{name}.html"


class _Facts(NamedTuple):
    language: str
    has_categories: bool
    summary: StrOrPromise
    advice: StrOrPromise


_FACTS = {
    Task.SEGMENTS: _Facts(
        "ja",
        True,
        _("Find the passages of Japanese captions that introduce a place or a person."),
        _("Mark the passages that introduce a place or a person, and some that do not."),
    ),
    Task.DESCRIPTIONS: _Facts(
        "en",
        False,
        _("Rewrite English video captions as simple sentences that say who does what."),
        _("Write each caption's actions as simple sentences."),
    ),
}


class Role(models.TextChoices):
    ANNOTATOR = "annotator", _("Annotator")
    RESEARCHER = "researcher", _("Researcher")
    EDITOR = "editor", _("Editor")
    MANAGER = "manager", _("Manager")
    VIEWER = "viewer", _("Viewer")


class ProjectQuerySet(models.QuerySet["Project"]):
    def standing(self) -> "ProjectQuerySet":
        return self.filter(deleted_at=None)

    def restorable_by(self, user: User | None) -> "ProjectQuerySet":
        deleted = self.filter(deleted_at__gt=timezone.now() - UNDO_TIME)
        if user is None or user.is_superuser:
            return deleted
        return deleted.filter(pk__in=Membership.objects.filter(user=user, role=Role.MANAGER).values("project"))

    def visible_to(self, user: User | AnonymousUser) -> "ProjectQuerySet":
        if user.is_superuser:
            return self.standing()
        return self.standing().filter(pk__in=Membership.objects.filter(user=user.pk).values("project"))


class Project(models.Model):
    name = models.CharField(_("name"), max_length=200)
    # The first, which a route or a page means unless it is asked for the other.
    task = models.CharField(_("task"), max_length=20, choices=Task)
    has_both_tasks = models.BooleanField(default=False)
    # Empty means the default guidelines for the task, in the reader's language.
    guidelines = models.TextField(_("guidelines"), blank=True, max_length=20_000)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True)

    objects = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("overview", args=[self.pk])

    def page_url(self, name: str, task: str = "") -> str:
        """The address of one of its pages, for a task."""
        return reverse(name, args=[self.pk], query={} if task in ("", self.task) else {"task": task})

    def lock(self) -> None:
        """Make others who ask wait until this transaction ends. It comes first in the order of `corpus.locks`."""
        Project.objects.select_for_update(no_key=True).get(pk=self.pk)

    def next_number(self, rows: models.Manager[Any]) -> int:
        """For one of its runs, studies or experiments. Call it in the transaction that adds the row."""
        self.lock()
        return (rows.aggregate(last=models.Max("number"))["last"] or 0) + 1

    @property
    def restore_until(self) -> datetime | None:
        return self.deleted_at and self.deleted_at + UNDO_TIME

    @property
    def tasks(self) -> list[Task]:
        return sorted(Task, key=lambda task: task != self.task)[: 1 + self.has_both_tasks]

    @property
    def missing_tasks(self) -> list[Task]:
        return [task for task in Task if task not in self.tasks]


class Membership(models.Model):
    """One role of one person in one project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user", "role"], name="one_membership_a_role")]

    def __str__(self) -> str:
        return f"{self.user}: {self.role}"


class Invitation(models.Model):
    """The project that an account was made for. Only its managers may reset or deactivate the account."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.user}: {self.project}"


class Event(models.Model):
    """A line of the audit trail. `by` is empty for a command on the server, or for what Togaki does by itself."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    template = models.TextField()
    values = models.JSONField(default=dict)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return str(self.message)

    @property
    def message(self) -> Message:
        return Message(self.template, self.values)

    @property
    def shown_message(self) -> Message:
        """Roles and tasks are stored as the API spells them, and a page shows them in the reader's language."""
        labels, values = dict(Role.choices + Task.choices), dict(self.values)
        for key in values.keys() & {"roles", "task"}:
            values[key] = ", ".join(str(labels.get(word, word)) for word in values[key].split(", "))
        return Message(self.template, values)
