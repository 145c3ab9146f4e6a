from enum import IntEnum

from django.db import models

from annotator.corpus.models import Track

ROW_BITS = 40


class DocumentKind(IntEnum):
    """The numbers are stored."""

    ENTRY = 0
    SUGGESTION = 1
    CUE = 2

    def first_id(self, project_id: int) -> int:
        return (project_id * 4 + self) << ROW_BITS

    def ids(self, project_id: int) -> tuple[int, int]:
        first = self.first_id(project_id)
        return first, first + (1 << ROW_BITS) - 1


class Document(models.Model):
    """The words of one entry, suggestion or cue. Derived: `indexing.rebuild_index` makes them all again.

    The id is `DocumentKind.first_id` plus the row's own, so a project and kind are one range of the index.
    """

    track = models.ForeignKey(Track, models.CASCADE, related_name="+", db_index=False)
    category = models.BigIntegerField(null=True)
    tokens = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["track", "id"], name="document_by_track")]

    def __str__(self) -> str:
        return self.tokens
