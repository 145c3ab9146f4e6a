import uuid

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import User
from annotator.corpus.models import Category
from annotator.gazetteer.subjects import JAPAN, Level
from annotator.projects.models import Project
from annotator.text.messages import Message

LEVELS = {
    Level.COUNTRY.value: _("Country"),
    Level.PREFECTURE.value: _("Prefecture"),
    Level.TOWN.value: _("City, town or village"),
    Level.WARD.value: _("Ward"),
}
# What `select_related` needs to show a name with the places that it lies in, at the usual depth.
PARENTS = "parent__parent__parent__parent"


class Present(models.Manager["Name"]):
    def get_queryset(self) -> models.QuerySet["Name"]:
        return super().get_queryset().filter(is_removed=False)


class Name(models.Model):
    """One place, person or other subject. Only `names.storing` writes one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="names")
    kind = models.CharField(max_length=50)  # a category's name, though an authority list may have others
    spelling = models.CharField(max_length=200)
    aliases = models.JSONField(default=list)
    readings = models.JSONField(default=list)
    outside_ids = models.JSONField(default=list)  # each is `scheme:value`
    note = models.CharField(max_length=500, blank=True)
    level = models.CharField(max_length=10, choices=LEVELS, blank=True)
    parent = models.ForeignKey("self", models.RESTRICT, null=True, related_name="children")
    # Its prefecture, or its country if abroad, which may be itself. It follows from the parents.
    area = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    uuid = models.UUIDField(default=uuid.uuid4)  # its id in a table, where it has no other
    # An editor or a list made or changed it, or something in it. Any other is listed only while it has entries.
    is_kept = models.BooleanField(default=False)
    # The row of a merged or deleted name stays, so that it can come back, and its id leads on.
    is_removed = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    # The first manager also serves `project.names` and `name.children`.
    objects = Present()
    with_removed = models.Manager["Name"]()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.spelling

    def get_absolute_url(self) -> str:
        return reverse("names:name", args=[self.project_id, self.pk])

    @property
    def kind_label(self) -> str:
        return str(Category(name=self.kind))

    @property
    def where(self) -> str:
        """Its address, without Japan."""
        return " ".join(one.spelling for one in reversed(self.parents) if JAPAN not in one.outside_ids)

    @property
    def parents(self) -> list["Name"]:
        """From the nearest outwards."""
        return [self.parent, *self.parent.parents] if self.parent else []


class Role(models.TextChoices):
    SPELLING = "spelling"
    ALIAS = "alias"
    READING = "reading"
    ID = "id"


class Alias(models.Model):
    """A text by which a name is found. It follows from the name: an id as it is, and any other made `plain`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    name = models.ForeignKey(Name, models.CASCADE, related_name="alias_set")
    role = models.CharField(max_length=10, choices=Role)
    text = models.CharField(max_length=200)

    class Meta:
        indexes = [models.Index(fields=["project", "text"], name="alias_by_text")]
        constraints = [
            models.UniqueConstraint(fields=["project", "text"], condition=models.Q(role="id"), name="one_name_an_id")
        ]

    def __str__(self) -> str:
        return self.text


class Lineage(models.Model):
    """Says that a name is, or lies in, another. `name__lineage__ancestor=hokkaido` finds everything there."""

    name = models.ForeignKey(Name, models.CASCADE, related_name="lineage")
    ancestor = models.ForeignKey(Name, models.CASCADE, related_name="within")

    def __str__(self) -> str:
        return f"{self.name} in {self.ancestor}"


class NameList(models.Model):
    """The row that is held while a project's names are written."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return str(self.project)


class NameChange(models.Model):
    """One action of an editor's on names, with what it takes to undo it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="name_changes")
    name = models.ForeignKey(Name, models.CASCADE, null=True, related_name="changes")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    template = models.TextField()
    values = models.JSONField(default=dict)
    added = models.JSONField(default=list)
    # Of [name, its changed fields before, and after], and of [entry, its name before, and after].
    edited = models.JSONField(default=list)
    moved = models.JSONField(default=list)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return str(self.message)

    @property
    def message(self) -> Message:
        return Message(self.template, self.values)
