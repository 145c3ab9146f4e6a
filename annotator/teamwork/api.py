"""What a manager sets and watches."""

from dataclasses import asdict
from typing import Any

from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.models import Programme
from annotator.labelling.api.base import LabellingAPI
from annotator.labelling.models import Assignment, Teamwork
from annotator.labelling.queues import teamwork_of
from annotator.pages.ids import IdField
from annotator.projects.permissions import Can
from annotator.teamwork import services
from annotator.teamwork.agreement import agreement_in
from annotator.teamwork.dashboard import dashboard_of


class TeamworkSerializer(serializers.ModelSerializer[Teamwork]):
    class Meta:
        model = Teamwork
        fields = ["overlap_percent", "overlap_people", "hints_on_test_data"]


class TeamworkAPI(LabellingAPI):
    """How much of the work goes blind to several people, and whether test data gets hints and drafts."""

    needs = Can.SEE_ALL
    needs_to_write = Can.MANAGE
    serializer_class = TeamworkSerializer

    def get(self, request: Request) -> Response:
        return Response(TeamworkSerializer(teamwork_of(self.project.pk)).data)

    def patch(self, request: Request) -> Response:
        return Response(TeamworkSerializer(services.change_teamwork(self.project, **self.sent(), by=self.user)).data)


class AssignmentSerializer(serializers.ModelSerializer[Assignment]):
    user = serializers.CharField()

    class Meta:
        model = Assignment
        fields = ["programme", "user"]


class AssignSerializer(serializers.Serializer[Any]):
    programmes = serializers.ListField(child=IdField(), max_length=services.MOST_PROGRAMMES)
    people = serializers.ListField(child=serializers.CharField(), max_length=100, help_text="User names.")

    def validate_programmes(self, ids: list[int]) -> list[Programme]:
        return _all_of(ids, self.context["view"].project.programmes.in_bulk(ids))

    def validate_people(self, names: list[str]) -> list[Any]:
        return _all_of(
            names, services.annotators_of(self.context["view"].project).in_bulk(names, field_name="username")
        )


def _all_of(wanted: list[Any], found: dict[Any, Any]) -> list[Any]:
    if missing := [name for name in wanted if name not in found]:
        raise serializers.ValidationError(
            serializers.PrimaryKeyRelatedField.default_error_messages["does_not_exist"].format(pk_value=missing[0])
        )
    return list(found.values())


class Assignments(LabellingAPI, mixins.ListModelMixin):
    """Who each programme is kept for."""

    needs = Can.SEE_ALL
    needs_to_write = Can.MANAGE
    project_field = "programme__project"
    queryset = Assignment.objects.filter(programme__published=True).select_related("user").order_by("pk")

    def get_serializer_class(self) -> type[serializers.Serializer[Any]]:
        return AssignSerializer if self.request.method == "POST" else AssignmentSerializer

    def get(self, request: Request) -> Response:
        return self.list(request)

    @extend_schema(responses={204: None})
    def post(self, request: Request) -> Response:
        """Keep programmes for these people in place of any others. With no people, anyone may take them again."""
        services.assign(self.project, **self.sent(), by=self.user)
        return Response(status=204)


class DashboardAPI(LabellingAPI):
    needs = Can.SEE_ALL

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """Progress, class balance, the number of disputes, and each person's labels an hour."""
        return Response(asdict(dashboard_of(self.project, self.task)))


class AgreementAPI(LabellingAPI):
    needs = Can.SEE_ALL

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """Agreement between annotators on the latest items that they share."""
        return Response(asdict(agreement_in(self.project, self.task)))


urlpatterns = [
    path("teamwork/", TeamworkAPI.as_view()),
    path("assignments/", Assignments.as_view()),
    path("dashboard/", DashboardAPI.as_view()),
    path("agreement/", AgreementAPI.as_view()),
]
