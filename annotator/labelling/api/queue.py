"""Taking work, keeping it and passing it on."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.api import CategoryField, Timed
from annotator.corpus.finding import track_in
from annotator.corpus.models import Cue, Track
from annotator.labelling import leases
from annotator.labelling.api.base import LabellingAPI
from annotator.labelling.models import Item
from annotator.labelling.payloads import cues_in, item_data
from annotator.labelling.services import LONGEST_NOTE
from annotator.pages.ids import IdField
from annotator.projects.models import Task
from annotator.text.messages import InputError


class NextSerializer(serializers.Serializer[Any]):
    category = CategoryField(required=False, help_text="For segments. The default is the first.")
    whole_programme = serializers.BooleanField(default=False, help_text="A programme to read, and not a candidate.")
    besides = serializers.ListField(
        child=IdField(), max_length=100, required=False, help_text="Ids already in hand, to get one more."
    )


class ItemSerializer(Timed):
    """A caption has `caption` and `action`. A candidate has the fields of a mark but its label."""

    id = IdField()
    title = serializers.CharField()
    media = serializers.CharField(allow_blank=True)
    start = serializers.FloatField(required=False, allow_null=True)
    end = serializers.FloatField(required=False, allow_null=True)
    before = serializers.ListField(child=serializers.CharField(), required=False)
    after = serializers.ListField(child=serializers.CharField(), required=False)
    caption = serializers.CharField(required=False)
    action = serializers.CharField(required=False)
    category = serializers.CharField(required=False)
    key = serializers.CharField(required=False)
    text = serializers.CharField(required=False)
    first_cue = IdField(required=False)
    start_offset = IdField(required=False)
    last_cue = IdField(required=False)
    end_offset = IdField(required=False)


class SearchingSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()


class LeaseSerializer(serializers.Serializer[Any]):
    id = IdField(help_text="As `next/` gives it.")
    whole_programme = serializers.BooleanField(default=False)
    track = IdField(required=False, help_text="Of a whole programme that has several in Japanese.")


class SkipSerializer(LeaseSerializer):
    reason = serializers.CharField(max_length=LONGEST_NOTE)


class Next(LabellingAPI):
    serializer_class = NextSerializer

    @extend_schema(responses={200: ItemSerializer, 202: SearchingSerializer, 204: None})
    def post(self, request: Request) -> Response:
        """Lease the next item for ten minutes. A caller who holds one gets it again. 204 when none is free.

        202 says that passages are still being looked for: ask again in a moment.
        """
        sent = self.sent() if request.data else {}
        category = None
        task = Task.of(sent["category"]) if sent.get("category") else self.task
        if task.has_categories and not sent.get("whole_programme"):
            category = sent.get("category") or self.project.categories.first()
            if category is None:
                raise InputError("This project has no categories.")
        try:
            item = leases.next_item(self.project, task, category, besides=sent.get("besides", ()), by=self.user)
        except leases.StillSearching:
            return Response({"detail": _("Looking through the programmes for more passages…")}, 202)
        return Response(item_data(item)) if item else Response(status=204)


class ItemAPI(LabellingAPI):
    def subject(self, sent: dict[str, Any]) -> Item | Cue | Track:
        return {Task.SEGMENTS: self._passage, Task.DESCRIPTIONS: self._caption}[self.task](sent)

    def _caption(self, sent: dict[str, Any]) -> Item | Cue | Track:
        return get_object_or_404(cues_in(self.project, self.task), pk=sent["id"])

    def _passage(self, sent: dict[str, Any]) -> Item | Cue | Track:
        if sent["whole_programme"]:
            return track_in(get_object_or_404(self.project.programmes, pk=sent["id"]), sent.get("track"), self.task)
        return get_object_or_404(Item, pk=sent["id"], queue__category__project=self.project)


class Leases(ItemAPI):
    serializer_class = LeaseSerializer

    @extend_schema(responses={204: None, 409: None})
    def post(self, request: Request) -> Response:
        """Take or renew the lease on one item. 409 when it is in other hands."""
        if leases.hold(self.subject(self.sent()), by=self.user):
            return Response(status=204)
        return Response({"detail": _("Someone else has this now. What you save is kept beside their work.")}, 409)


class Skips(ItemAPI):
    serializer_class = SkipSerializer

    @extend_schema(responses={204: None})
    def post(self, request: Request) -> Response:
        """Leave an item to others."""
        sent = self.sent()
        leases.skip(self.subject(sent), sent["reason"], by=self.user)
        return Response(status=204)
