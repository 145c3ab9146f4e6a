"""Drops the suggestions that a promoted run replaces, so that the disk does not grow with every run."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from more_itertools import chunked

from annotator.jobs.models import ACTIVE
from annotator.runs.models import Promotion, Run, Scan, Suggestion

IDS_A_QUERY = 500

# Sent with `project_id` and `ids`, in the transaction that deletes them.
suggestions_dropped = Signal()


def superseded_scans(run: Run) -> QuerySet[Scan]:
    """Test programmes are left out, because runs are compared on them."""
    return Scan.objects.filter(run__in=_superseded_by(run), track__programme__is_test=False)


def _superseded_by(run: Run) -> list[int]:
    """Its category's runs that are older or were in use before, unless a bulk accept is at work on them."""
    others = Run.objects.filter(project=run.project_id, category=run.category_id, is_promoted=False)
    earlier = others.filter(Q(pk__lt=run.pk) | Exists(Promotion.objects.filter(run=OuterRef("pk"))))
    return list(earlier.exclude(batches__job__state__in=ACTIVE).values_list("pk", flat=True)) if run.is_promoted else []


def drop_superseded(run: Run, track_ids: Collection[int]) -> None:
    """A suggestion stays if it is a decision's evidence, or on an editor's screen. Needs the tracks' locks."""
    if not (runs := _superseded_by(run)):
        return
    # With its row held, nobody goes back to an earlier run and finds scans that are about to go.
    if not Run.objects.promoted().select_for_update(no_key=True).filter(pk=run.pk).values_list("pk"):
        return
    here = {"run__in": runs, "track__in": track_ids, "track__programme__is_test": False}
    undecided = Suggestion.objects.filter(**here, decision=None).exclude(waiting__held_until__gt=timezone.now())
    for ids in chunked(list(undecided.values_list("pk", flat=True)), IDS_A_QUERY):
        suggestions_dropped.send(Suggestion, project_id=run.project_id, ids=ids)
        Suggestion.objects.filter(pk__in=ids).only("pk").delete()
    Scan.objects.filter(**here).delete()
