from uuid import uuid4

from django.db import models

from annotator.accounts.models import User
from annotator.corpus.models import Programme
from annotator.projects.models import Project


class Shot(models.Model):
    """The stretch between two cuts, in seconds into the media. Its thumbnail is a range of `programme.pictures`."""

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="shots", db_index=False)
    start = models.FloatField()
    end = models.FloatField()
    offset = models.BigIntegerField()
    size = models.PositiveIntegerField()

    class Meta:
        ordering = ["start"]
        indexes = [models.Index(fields=["programme", "start"], name="shot_by_start")]

    def __str__(self) -> str:
        return f"{self.start}-{self.end}"


class PartialUpload(models.Model):
    """A media file that comes in pieces, until an import or a programme takes it."""

    uuid = models.UUIDField(default=uuid4, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="partial_uploads")
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.CharField(max_length=300)
    size = models.BigIntegerField()
    version = models.CharField(max_length=100, blank=True)  # tells two files of one name and size apart
    received = models.BigIntegerField(default=0)
    touched_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name

    @property
    def place(self) -> str:
        return f"pieces/{self.uuid.hex}#{self.size}"
