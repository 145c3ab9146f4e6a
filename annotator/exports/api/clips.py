from typing import Any

import django_filters
from django.db import transaction
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.models import Programme
from annotator.exports import clips
from annotator.exports.api.files import AnyAccepted
from annotator.exports.models import Clip, ClipList
from annotator.formats.writers.edits import EDIT_WRITERS
from annotator.pages.ids import IdField, IdFilter
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can
from annotator.review.models import Entry
from annotator.review.serializers import ProjectRow
from annotator.text.messages import InputError


class ClipListSerializer(serializers.ModelSerializer[ClipList]):
    owner = serializers.CharField(source="owner.username", read_only=True)

    class Meta:
        model = ClipList
        fields = ["id", "name", "owner", "shared", "handles", "used_at"]

    def create(self, validated_data: dict[str, Any]) -> ClipList:
        view = self.context["view"]
        return clips.add_list(view.project, **validated_data, by=view.user)

    def update(self, instance: ClipList, validated_data: dict[str, Any]) -> ClipList:
        return clips.change_list(instance, **validated_data, by=self.context["view"].user)


class ClipSerializer(serializers.ModelSerializer[Clip]):
    """`start` and `end` are seconds into the media, without the handles."""

    id = serializers.UUIDField(source="uuid", read_only=True)
    number = IdField(write_only=True, required=False, help_text="Moves it to this place in the list, from 1.")
    snap = serializers.BooleanField(write_only=True, required=False, help_text="Widens it to whole shots.")
    version = serializers.IntegerField(required=False)

    class Meta:
        model = Clip
        read_only_fields = ["clip_list", "programme", "text"]
        fields = ["id", *read_only_fields, "start", "end", "name", "note", "number", "snap", "version"]

    def update(self, instance: Clip, validated_data: dict[str, Any]) -> Clip:
        return clips.change_clip(instance, **validated_data, by=self.context["view"].user)


class NewClipSerializer(serializers.Serializer[None]):
    id = serializers.UUIDField(source="uuid", required=False, help_text="Choose it, and sending twice adds one clip.")
    clip_list = ProjectRow(queryset=ClipList.objects.all(), required=False, help_text="By default your latest.")
    entry = ProjectRow(
        queryset=Entry.objects.filter(track__published=True),
        required=False,
        help_text="Gives the programme, times, name and text.",
    )
    programme = ProjectRow(queryset=Programme.objects.all(), required=False)
    start = serializers.FloatField(required=False)
    end = serializers.FloatField(required=False)
    name = serializers.CharField(required=False, allow_blank=True, max_length=300)
    text = serializers.CharField(required=False, allow_blank=True, max_length=20_000)
    note = serializers.CharField(required=False, allow_blank=True, max_length=2000)

    def validate(self, sent: dict[str, Any]) -> dict[str, Any]:
        if entry := sent.pop("entry", None):
            times = entry.track.clock.times(entry.start or 0, entry.end or 0)
            own = {"start": times["media_start"], "end": times["media_end"], "name": entry.key, "text": entry.wording}
            sent = own | sent | {"programme": entry.track.programme}
        if not sent.keys() >= {"programme", "start", "end"}:
            raise InputError("Give an entry, or a programme with a start and an end.")
        return sent


class EditQuery(serializers.Serializer[None]):
    format = serializers.ChoiceField(list(EDIT_WRITERS), default="otio")


class ClipsAPI(ProjectAPI):
    needs = needs_to_write = Can.BROWSE
    http_method_names = ["get", "post", "patch", "delete"]


class ClipLists(ClipsAPI, viewsets.ModelViewSet[ClipList]):
    """Your own lists, and those that others have shared."""

    queryset = ClipList.objects.select_related("owner")
    serializer_class = ClipListSerializer

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset & clips.lists_for(self.project, self.user)

    def perform_destroy(self, instance: ClipList) -> None:
        clips.delete_list(instance, by=self.user)

    @extend_schema(parameters=[EditQuery], responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=AnyAccepted)
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        """For an editing system, or as a table. The handles are added."""
        clip_list, site = self.get_object(), request.build_absolute_uri("/")
        return clips.export_clips(clip_list, self.asked(EditQuery)["format"], site=site, by=self.user).response()


class ClipFilter(django_filters.FilterSet):
    clip_list = IdFilter()


class Clips(ClipsAPI, viewsets.ModelViewSet[Clip]):
    """The clips of those lists, in their order."""

    project_field = "clip_list__project"
    lookup_field, lookup_url_kwarg = "uuid", "pk"
    lookup_value_regex = "[0-9a-f-]{36}"
    queryset = Clip.with_removed.order_by("clip_list_id", "position", "pk")
    serializer_class = ClipSerializer
    filterset_class = ClipFilter

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        rows = super().filter_queryset(queryset).filter(clip_list__in=clips.lists_for(self.project, self.user))
        return rows if self.action == "destroy" else rows.filter(is_removed=False)

    @extend_schema(request=NewClipSerializer, responses={201: ClipSerializer})
    @transaction.atomic
    def create(self, request: Request) -> Response:
        sent = self.sent(NewClipSerializer)
        clip_list = sent.pop("clip_list", None) or clips.current_list(self.project, by=self.user)
        return Response(ClipSerializer(clips.add_clip(clip_list, **sent, by=self.user)).data, 201)

    def perform_destroy(self, instance: Clip) -> None:
        clips.change_clip(instance, is_removed=True, by=self.user)
