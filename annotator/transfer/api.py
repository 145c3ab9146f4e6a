import django_filters
from django.db.models import Q, QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.settings import api_settings

from annotator.corpus.finding import track_in
from annotator.corpus.models import Programme, Track, TrackKind
from annotator.corpus.services import find_programme
from annotator.jobs.models import State
from annotator.pages.api import MessageField, page_answer
from annotator.pages.ids import IdField, IdFilter
from annotator.projects.access import ProjectAPI
from annotator.projects.permissions import Can
from annotator.review.serializers import ProjectRow, span_field
from annotator.text.messages import InputError
from annotator.transfer import services, unplaced
from annotator.transfer.models import Import, Report, UnplacedWork
from annotator.transfer.removal import PEOPLES, work_on

STATES = [
    "queued",
    "running",
    "previewed",
    "finished",
    "failed",
    "cancelled",
    "undoing",
    "deleting",
    "deleted",
    "restoring",
]


class ImportSerializer(serializers.ModelSerializer[Import]):
    state = serializers.ChoiceField(STATES)
    summary = serializers.DictField(child=serializers.IntegerField())
    asked_again = serializers.BooleanField(help_text="The project changed after the preview, so this is a new one.")
    undo_until = serializers.DateTimeField(allow_null=True)
    restore_until = serializers.DateTimeField(allow_null=True)

    class Meta:
        model = Import
        later = ["undo_until", "undone_at", "restore_until"]
        fields = ["id", "name", "kind", "state", "job", "fully_marked", "summary", "asked_again", "created_at", *later]


class PreviewSerializer(serializers.Serializer[None]):
    preview = serializers.BooleanField(default=False, help_text="Store nothing until the import is confirmed.")


class FilesSerializer(PreviewSerializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), required=False)
    uploads = serializers.ListField(
        child=serializers.UUIDField(), source="in_pieces", required=False, help_text="Media that came in pieces."
    )
    folders = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="Each file's folder, in the same order.",
    )
    fully_marked = serializers.BooleanField(
        default=False, help_text="Whatever the marks leave unmarked is negative, in the categories that they cover."
    )
    kind = serializers.ChoiceField(
        TrackKind.choices,
        required=False,
        help_text="Of the tracks that caption files become. By default their language says.",
    )
    corrects = serializers.CharField(
        required=False, help_text="The archive id of the programme that the file corrects."
    )


class CleaningSerializer(PreviewSerializer):
    programme = ProjectRow(queryset=Programme.objects.all(), required=False, help_text="Every programme, if left out.")


class TextEditSerializer(serializers.Serializer[None]):
    track = ProjectRow(queryset=Track.objects.all(), help_text="One that a model made.")
    texts = serializers.DictField(
        child=serializers.CharField(allow_blank=True), help_text="By a cue's id. An empty text removes the cue."
    )


class MergeSerializer(PreviewSerializer):
    programme = ProjectRow(queryset=Programme.objects.all())
    track = IdField(required=False, help_text="If it has several.")
    corrects = serializers.CharField(help_text="The archive id of the programme that it corrects.")


class ReportSerializer(serializers.ModelSerializer[Report]):
    error = MessageField(allow_null=True)
    notes = serializers.ListField(child=MessageField())

    class Meta:
        model = Report
        fields = ["name", "format", "outcome", "counts", "corrects", "error", "notes", "more_notes", "sample"]


class UnplacedSerializer(serializers.ModelSerializer[UnplacedWork]):
    author = serializers.CharField(source="author.username", allow_null=True)
    programme = serializers.IntegerField(source="track.programme_id")
    can_be_placed = serializers.BooleanField()

    class Meta:
        model = UnplacedWork
        fields = ["id", "programme", "track", "kind", "author", "start", "text", "verdict", "detail", "can_be_placed"]


class PlacingSerializer(serializers.Serializer[None]):
    span = span_field(help_text="The positions of the first and last sentence, or twice that of a caption.")
    key = serializers.CharField(required=False, max_length=200, help_text="If the key term is spelt otherwise there.")


class WorkHeldSerializer(serializers.Serializer[None]):
    work = serializers.DictField(child=serializers.IntegerField())


class DeletionSerializer(serializers.Serializer[None]):
    programmes = serializers.ListField(child=IdField(), min_length=1, max_length=1000)
    work = serializers.DictField(child=serializers.IntegerField(), required=False)


class ImportAPI(ProjectAPI):
    needs = needs_to_write = Can.IMPORT


def _accepted(record: Import) -> Response:
    return Response(ImportSerializer(record).data, 202)


class Imports(ImportAPI, viewsets.ReadOnlyModelViewSet[Import]):
    """Files brought into the project, newest first. Poll one until its state is `finished` or `previewed`."""

    queryset = Import.objects.select_related("job")
    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser]

    def get_queryset(self) -> QuerySet[Import]:
        rows, deleted = super().get_queryset(), Q(deleted_at__isnull=False, job__state=State.FINISHED)
        if self.action in ("restore", "undo"):
            return rows
        return rows.filter(deleted) if self.request.query_params.get("deleted") == "true" else rows.exclude(deleted)

    @extend_schema(parameters=[OpenApiParameter("deleted", bool, description="List the deleted ones instead.")])
    def list(self, request: Request) -> Response:
        return super().list(request)

    @extend_schema(request=FilesSerializer, responses={202: ImportSerializer})
    def create(self, request: Request) -> Response:
        sent = self.sent(FilesSerializer)
        files = services.in_folders(sent.pop("files", []), sent.pop("folders", []))
        corrects = find_programme(self.project, sent.pop("corrects")) if "corrects" in sent else None
        return _accepted(services.start_import(self.project, files, **sent, corrects=corrects, by=self.user))

    @extend_schema(request=CleaningSerializer, responses={202: ImportSerializer})
    @action(["post"], detail=False, parser_classes=api_settings.DEFAULT_PARSER_CLASSES)
    def clean(self, request: Request) -> Response:
        """Clean stored programmes again from their raw text. All work is kept."""
        return _accepted(services.start_cleaning(self.project, **self.sent(CleaningSerializer), by=self.user))

    @extend_schema(request=TextEditSerializer, responses={202: ImportSerializer})
    @action(["post"], detail=False, parser_classes=api_settings.DEFAULT_PARSER_CLASSES)
    def edit(self, request: Request) -> Response:
        """Correct a model's text. Work follows its words."""
        sent = self.sent(TextEditSerializer)
        present = {str(pk): text for pk, text in sent["track"].cues.values_list("pk", "text")}
        if not present.keys() >= sent["texts"].keys():
            raise InputError("The track has no such cue. Its text may have been corrected meanwhile.")
        edits = {int(pk): (present[pk], text) for pk, text in sent["texts"].items()}
        return _accepted(services.start_edit(sent["track"], edits, by=self.user))

    @extend_schema(request=MergeSerializer, responses={202: ImportSerializer})
    @action(["post"], detail=False, parser_classes=api_settings.DEFAULT_PARSER_CLASSES)
    def merge(self, request: Request) -> Response:
        """Say that a programme which came in as new corrects another."""
        sent = self.sent(MergeSerializer)
        sent["corrects"] = find_programme(self.project, sent["corrects"])
        sent["track"] = track_in(sent.pop("programme"), sent.get("track"))
        return _accepted(services.start_merge(**sent, by=self.user))

    @extend_schema(request=DeletionSerializer, responses={202: ImportSerializer, 409: WorkHeldSerializer})
    @action(["post"], detail=False, url_path="delete-programmes", parser_classes=api_settings.DEFAULT_PARSER_CLASSES)
    def delete_programmes(self, request: Request) -> Response:
        """The answer is a deleted import, which can be restored. If people have worked on them it is 409 with the
        counts, until those come back as `work`."""
        sent = self.sent(DeletionSerializer)
        programmes = self.project.programmes.filter(pk__in=sent["programmes"])
        held = work_on(self.project.tracks.filter(programme__in=programmes))
        if any(held[name] for name in PEOPLES) and sent.get("work") != held:
            return Response({"work": held}, 409)
        return _accepted(services.delete_programmes(self.project, programmes, seen=held, by=self.user))

    @extend_schema(request=None, responses={202: ImportSerializer})
    @action(["post"], detail=True)
    def confirm(self, request: Request, pk: str) -> Response:
        """Import what the preview showed. If that no longer holds, it ends as `previewed`, with `asked_again`."""
        return _accepted(services.confirm_import(self.get_object(), by=self.user))

    @extend_schema(request=None, responses={202: ImportSerializer})
    @action(["post"], detail=True)
    def undo(self, request: Request, pk: str) -> Response:
        """Undo all that it changed in earlier programmes."""
        return _accepted(services.undo_import(self.get_object(), by=self.user))

    @extend_schema(request=None, responses={202: ImportSerializer})
    @action(["post"], detail=True)
    def restore(self, request: Request, pk: str) -> Response:
        """Bring a deleted import back, with all the work on it."""
        return _accepted(services.restore_import(self.get_object(), by=self.user))

    @extend_schema(request=None, responses={204: None})
    @action(["post"], detail=True)
    def discard(self, request: Request, pk: str) -> Response:
        """Remove a preview. One that has been imported meanwhile is refused."""
        services.discard_preview(self.get_object(), by=self.user)
        return Response(status=204)

    @extend_schema(parameters=[OpenApiParameter("confirm", bool)], responses={202: None, 409: WorkHeldSerializer})
    def destroy(self, request: Request, pk: str) -> Response:
        """If people have worked on its programmes, the answer is 409 with the counts, unless `confirm` is true.

        It is 409 again if the counts have changed since that answer.
        """
        record = self.get_object()
        if work := services.warn_or_delete(record, request.query_params.get("confirm") == "true", by=self.user):
            return Response({"work": work}, 409)
        return Response(status=202)

    @extend_schema(responses=ReportSerializer(many=True))
    @action(detail=True, serializer_class=ReportSerializer)
    def files(self, request: Request, pk: str) -> Response:
        """What became of each file."""
        return page_answer(self, self.get_object().reports.all())

    @extend_schema(responses=UnplacedSerializer(many=True))
    @action(detail=True, url_path="lost-work", serializer_class=UnplacedSerializer)
    def lost_work(self, request: Request, pk: str) -> Response:
        """The part of `unplaced/` that comes from this import."""
        rows = unplaced.unplaced_in(self.project).filter(import_record=self.get_object())
        return page_answer(self, rows.select_related("author", "track"))


class UnplacedFilter(django_filters.FilterSet):
    programme = IdFilter(field_name="track__programme")


class Unplaced(ImportAPI, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[UnplacedWork]):
    """Work whose words a corrected programme no longer has. Deleting one discards the work for good."""

    project_field = "track__project"
    queryset = UnplacedWork.objects.filter(track__published=True).select_related("author", "track")
    serializer_class = UnplacedSerializer
    filterset_class = UnplacedFilter

    @extend_schema(request=PlacingSerializer, responses={204: None})
    @action(["post"], detail=True)
    def place(self, request: Request, pk: str) -> Response:
        """Put it on a passage of the present text. It keeps its id and author."""
        unplaced.place_work(self.get_object(), **self.sent(PlacingSerializer), by=self.user)
        return Response(status=204)

    def perform_destroy(self, instance: UnplacedWork) -> None:
        unplaced.discard_work(instance, by=self.user)


router = SimpleRouter()
router.register("imports", Imports, "api-imports")
router.register("unplaced", Unplaced, "api-unplaced")
urlpatterns = router.urls
