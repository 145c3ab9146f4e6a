"""Whose labels and notes a person may see. Pages and the API both ask here, so that overlap is blind in both."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.corpus.models import Track
from annotator.labelling.models import Activity, Description, Item, Mark, Origin, Turn
from annotator.projects.models import Project
from annotator.projects.permissions import Can

NOTES = (Activity.Action.COMMENTED, Activity.Action.SKIPPED)
CORRECTIONS = (Activity.Action.SPLIT, Activity.Action.JOINED)


@dataclass(frozen=True)
class Visibility:
    """What one person sees of a project, for the length of a request."""

    project: Project
    user: User
    granted: frozenset[Can]

    @cached_property
    def blind_in(self) -> set[int]:
        """The tracks where they now hold something that others label too, and see only their own work."""
        held = Turn.objects.filter(queue__project=self.project, user=self.user, expires_at__gt=timezone.now())
        return set(held.filter(item__wanted__gt=1).values_list("item__track", flat=True))

    def sees_all_in(self, track_id: int) -> bool:
        """This also decides who learns a label's standing, which tells whether the others agreed."""
        return Can.SEE_ALL in self.granted and track_id not in self.blind_in

    def labels(self, *, imported: bool = True) -> Q:
        """Their own marks or descriptions and imported ones, or everybody's where they may see all."""
        own, elsewhere = Q(author=self.user), ~Q(track__in=self.blind_in)
        if Can.SEE_ALL in self.granted:
            return own | elsewhere if self.blind_in else Q()
        return own | (Q(origin=Origin.IMPORTED) & elsewhere) if imported else own

    def marks(self, track: Track) -> QuerySet[Mark]:
        marks = Mark.objects.filter(self.labels(), track=track)
        return marks.select_related("first_cue", "last_cue", "category", "author")

    def descriptions(self, track: Track) -> QuerySet[Description]:
        return track.descriptions.filter(self.labels()).select_related("author")

    def activity(self) -> QuerySet[Activity]:
        """An annotator sees nobody else's labels, and the notes on a shared item only after their own turn at it."""
        others = ~Q(track__in=self.blind_in)
        if Can.SEE_ALL not in self.granted:
            others &= Q(action__in=CORRECTIONS) | (Q(action__in=NOTES) & ~self._still_to_label())
        rows = Activity.objects.filter(Q(by=self.user) | others, project=self.project, track__published=True)
        return rows.select_related("by", "cue", "track__programme")

    def _still_to_label(self) -> Q:
        ended = Turn.objects.filter(item=OuterRef("pk"), user=self.user).exclude(state=Turn.State.HELD)
        shared = Item.objects.filter(~Exists(ended), wanted__gt=1)
        on_cue = Q(Exists(shared.filter(cue=OuterRef("cue"))))
        return on_cue | Q(Exists(shared.filter(track=OuterRef("track"), cue=None)))
