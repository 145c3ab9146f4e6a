from django.db import models

from annotator.accounts.models import User
from annotator.projects.models import Project


class PretrainingSet(models.Model):
    """An uploaded split-and-rephrase corpus: one file, or two with parallel lines."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pretraining_sets")
    # As a run's options name it.
    name = models.CharField(max_length=200)
    # Each file's own name, and its name in storage.
    files = models.JSONField()
    pairs = models.PositiveIntegerField()
    # The first pair, by which people can see that the file was understood.
    first_source = models.TextField()
    first_sentences = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_pretraining_set_a_name")]

    def __str__(self) -> str:
        return self.name
