from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotator.corpus.finding import track_in
from annotator.pages.api import ConflictSerializer, VersionSerializer
from annotator.pages.forms import form_problem
from annotator.projects.access import ProjectAPI
from annotator.projects.models import Task
from annotator.projects.permissions import Can
from annotator.review import batches, services
from annotator.review import serializers as shapes
from annotator.review.forms import DecisionFilter, EntryFilter, SelectionForm
from annotator.review.models import Batch, Decision, Entry
from annotator.review.precision import estimates
from annotator.review.queue import COLUMNS, Order, Selection, next_suggestions
from annotator.runs.models import Suggestion

DECIDED = {201: shapes.DecisionSerializer, 409: ConflictSerializer}
UNDONE = {204: None, 409: ConflictSerializer}


class ReviewAPI(ProjectAPI):
    needs = Can.SEE_ALL
    needs_to_write = Can.REVIEW

    def stored_data(self, current: Decision | Entry) -> dict[str, Any]:
        if isinstance(current, Entry):
            return shapes.EntrySerializer(current).data
        return shapes.DecisionSerializer(current).data


class Suggestions(ReviewAPI, viewsets.ReadOnlyModelViewSet[Suggestion]):
    """What runs propose. A decision never alters one."""

    project_field = "run__project"
    queryset = Suggestion.objects.filter(track__published=True).select_related(
        "track", "run__category", "waiting", "decision"
    )
    serializer_class = shapes.SuggestionSerializer
    filter_backends = []

    def _selection(self) -> Selection:
        form = SelectionForm(self.project, self.request.query_params)
        if not form.is_valid():
            raise form_problem(form)
        return form.selection(self.task)

    @extend_schema(parameters=[shapes.SelectionSerializer, shapes.StateSerializer])
    def list(self, request: Request) -> Response:
        """The promoted runs' waiting suggestions, highest score first, unless the filters say otherwise."""
        selection, state = self._selection(), self.asked(shapes.StateSerializer)["state"]
        rows: QuerySet[Suggestion] = selection.narrow(self.get_queryset().filter(run__in=selection.runs()))
        if state != "all":
            rows = rows.filter(waiting__isnull=state == "decided")
        columns = ("waiting__lot", "pk") if selection.order == Order.RANDOM else COLUMNS[selection.order or "highest"]
        page = self.paginate_queryset(rows.order_by(*columns))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(request=None, parameters=[shapes.SelectionSerializer], responses={200: serializer_class, 204: None})
    @action(["post"], detail=False)
    def next(self, request: Request) -> Response:
        """The next suggestion, held for the caller. With `order=random`, its decision joins the random sample."""
        found = next_suggestions(self._selection(), by=self.user)
        return Response(self.get_serializer(found[0]).data) if found else Response(status=204)

    def _decide(self, decide: Callable[..., Decision], **values: Any) -> Response:
        try:
            decision = decide(self.get_object(), **values, by=self.user)
        except services.SuggestionGone as error:
            response = self.handle_exception(error)
            response.status_code = 409
            return response
        return Response(shapes.DecisionSerializer(decision).data, 201)

    @extend_schema(request=VersionSerializer, responses=DECIDED)
    @action(["post"], detail=True)
    def accept(self, request: Request, pk: str) -> Response:
        """Make an entry of the suggestion as it stands."""
        return self._decide(services.accept_suggestion, **self.sent(VersionSerializer))

    @extend_schema(request=shapes.EditSerializer, responses=DECIDED)
    @action(["post"], detail=True)
    def edit(self, request: Request, pk: str) -> Response:
        """Accept with changes. What is left out stays as it was suggested."""
        return self._decide(services.edit_suggestion, **self.sent(shapes.EditSerializer))

    @extend_schema(request=shapes.RejectionSerializer, responses=DECIDED)
    @action(["post"], detail=True)
    def reject(self, request: Request, pk: str) -> Response:
        return self._decide(services.reject_suggestion, **self.sent(shapes.RejectionSerializer))

    @extend_schema(request=VersionSerializer, responses=UNDONE)
    @action(["post"], detail=True)
    def undo(self, request: Request, pk: str) -> Response:
        """Take back the caller's decision on it. If a colleague has corrected that since, send its version."""
        services.undo_own_decision(self.get_object(), **self.sent(VersionSerializer), by=self.user)
        return Response(status=204)


@extend_schema_view(destroy=extend_schema(parameters=[VersionSerializer], responses=UNDONE))
class Decisions(ReviewAPI, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Decision]):
    """Editors' decisions, newest first. Deleting one undoes it."""

    queryset = Decision.objects.filter(track__published=True).select_related("track", "category", "by", "entry")
    serializer_class = shapes.DecisionSerializer
    filterset_class = DecisionFilter

    def perform_destroy(self, instance: Decision) -> None:
        services.undo_decision(instance, **self.asked(VersionSerializer), by=self.user)


@extend_schema_view(destroy=extend_schema(parameters=[VersionSerializer], responses=UNDONE))
class Entries(ReviewAPI, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Entry]):
    """Approved metadata, newest first. Deleting one undoes its decision."""

    needs = Can.BROWSE
    queryset = (
        Entry.objects.filter(track__published=True)
        .select_related("category", "approver", "name__area")
        .prefetch_related("track__programme")
    )
    serializer_class = shapes.EntrySerializer
    filterset_class = EntryFilter

    @extend_schema(request=shapes.AdditionSerializer, responses={201: serializer_class})
    def create(self, request: Request) -> Response:
        """Add what the model missed."""
        sent = self.sent(shapes.AdditionSerializer)
        task = Task.of(sent.get("category")) if self.project.has_both_tasks else self.task
        track = track_in(sent.pop("programme"), sent.pop("track", None), task)
        decision = services.add_entry(track, **sent, by=self.user)
        return Response(self.get_serializer(decision.entry).data, 201)

    @extend_schema(request=shapes.EditSerializer, responses={200: serializer_class, 409: ConflictSerializer})
    def partial_update(self, request: Request, pk: str) -> Response:
        """Correct the entry. What is left out stays, and the caller becomes its approver."""
        entry = self.get_object()
        entry = services.correct_entry(entry, **self.sent(shapes.EditSerializer), by=self.user)
        return Response(self.get_serializer(entry).data)

    def perform_destroy(self, instance: Entry) -> None:
        services.undo_decision(instance.decision, **self.asked(VersionSerializer), by=self.user)


class Batches(ReviewAPI, viewsets.ReadOnlyModelViewSet[Batch]):
    """Uses of "accept all above this score", newest first."""

    project_field = "run__project"
    queryset = Batch.objects.select_related("by")
    serializer_class = shapes.BatchSerializer
    filter_backends = []

    @extend_schema(request=shapes.ThresholdSerializer, responses={202: serializer_class})
    def create(self, request: Request) -> Response:
        """Accept every waiting suggestion of the run that scores at least this. Follow the batch's `job`."""
        batch = batches.accept_above(**self.sent(shapes.ThresholdSerializer), by=self.user)
        return Response(self.get_serializer(batch).data, 202)

    @extend_schema(parameters=[shapes.ThresholdSerializer], responses=shapes.EstimateSerializer)
    @action(detail=False)
    def estimate(self, request: Request) -> Response:
        """How many such a batch would accept, and the precision to expect, with its 95% interval."""
        values = self.asked(shapes.ThresholdSerializer)
        return Response(shapes.EstimateSerializer(estimates(values["run"], [values["min_score"]])[0]).data)

    @extend_schema(request=None, responses={202: serializer_class})
    @action(["post"], detail=True)
    def undo(self, request: Request, pk: str) -> Response:
        """Remove the batch's entries, and queue their suggestions again. Follow the batch's `job`."""
        batch = self.get_object()
        batches.undo_batch(batch, by=self.user)
        return Response(self.get_serializer(batch).data, 202)


router = SimpleRouter()
router.register("suggestions", Suggestions, "api-suggestions")
router.register("decisions", Decisions, "api-decisions")
router.register("entries", Entries, "api-entries")
router.register("batches", Batches, "api-batches")
urlpatterns = router.urls
