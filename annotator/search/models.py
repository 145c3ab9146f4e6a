import math
from enum import IntEnum

from django.db import models

from annotator.corpus.models import Track

# A document's id is, from its highest bits down: its project, its kind, its brevity, and its row.
ROW_BITS, BREVITY_BITS = 36, 4
RANK_BITS = ROW_BITS + BREVITY_BITS
ROW_MASK, BRIEFEST = (1 << ROW_BITS) - 1, (1 << BREVITY_BITS) - 1
# Added to the id of a cue that is a document by itself, to tell it from a sentence's.
WHOLE_CUE = 1 << (ROW_BITS - 1)


def brevity(words: int) -> int:
    """From `BRIEFEST` for one word down to 0 for 48 or more."""
    return max(0, BRIEFEST - int(2.7 * math.log2(words or 1)))


class DocumentKind(IntEnum):
    """The numbers are stored, and are the order of the hits."""

    ENTRY = 0
    SUGGESTION = 1
    CUE = 2  # a sentence of speech, or a caption of the picture

    def ids(self, project_id: int) -> tuple[int, int]:
        first = (project_id * 4 + self) << RANK_BITS
        return first, first + (1 << RANK_BITS) - 1

    def document_id(self, project_id: int, row: int, brevity: int) -> int:
        return (project_id * 4 + self) << RANK_BITS | brevity << ROW_BITS | row


class Document(models.Model):
    """The words of one entry, suggestion, sentence or caption. Derived: `indexing.rebuild_index` makes them again.

    A project's documents of one kind are one range of ids. From its top, the index gives the shortest matches first,
    so the best are found without looking at the rest.
    """

    track = models.ForeignKey(Track, models.CASCADE, related_name="+")
    category = models.BigIntegerField(null=True)
    tokens = models.TextField()

    def __str__(self) -> str:
        return self.tokens


class UnindexedTrack(models.Model):
    """One whose documents an upgrade dropped, until `indexing.catch_up` has made them again."""

    track = models.OneToOneField(Track, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return str(self.track)
