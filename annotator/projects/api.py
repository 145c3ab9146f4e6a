from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.views import APIView

from annotator.accounts.models import User
from annotator.pages.api import MessageField
from annotator.projects import services
from annotator.projects.access import ProjectAPI
from annotator.projects.members import members_of, roles_held
from annotator.projects.models import Event, Project, Role, Task
from annotator.projects.permissions import Can


class NewProjectSerializer(serializers.ModelSerializer[Project]):
    tasks = serializers.ListField(
        child=serializers.ChoiceField(Task.choices), required=False, help_text="Name the other one here to have both."
    )

    class Meta:
        model = Project
        fields = ["id", "name", "task", "tasks", "created_at"]

    def create(self, validated_data: dict[str, Any]) -> Project:
        tasks = [validated_data["task"], *validated_data.get("tasks", ())]
        return services.add_project(validated_data["name"], *tasks, by=self.context["request"].user)


class ProjectSerializer(NewProjectSerializer):
    class Meta:
        model = Project
        fields = ["id", "name", "task", "tasks", "guidelines", "created_at"]
        read_only_fields = ["task"]

    @transaction.atomic
    def update(self, instance: Project, validated_data: dict[str, Any]) -> Project:
        user = self.context["request"].user
        for task in validated_data.pop("tasks", ()):
            services.add_task(instance, task, by=user)
        values = {"name": instance.name, "guidelines": instance.guidelines} | validated_data
        return services.change_project(instance, **values, by=user)


class ProjectList(generics.ListCreateAPIView[Project]):
    """The caller's projects. Whoever adds one becomes its manager."""

    serializer_class = NewProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        projects, only = Project.objects.visible_to(self.request.user), getattr(self.request.auth, "project_id", None)
        return projects.filter(pk=only) if only else projects

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if request.method == "POST" and isinstance(request.user, User) and not request.user.starts_projects:
            self.permission_denied(request)


@extend_schema(tags=["projects"])
class ProjectDetail(ProjectAPI, generics.RetrieveUpdateDestroyAPIView[Project]):
    """One project. A deleted one can be restored for 30 days."""

    needs = Can.BROWSE
    serializer_class = ProjectSerializer
    http_method_names = ["get", "patch", "delete"]

    def get_object(self) -> Project:
        return self.project

    def perform_destroy(self, instance: Project) -> None:
        services.delete_project(instance, by=self.user)


@extend_schema(tags=["projects"], request=None, responses=ProjectSerializer)
class ProjectRestore(APIView):
    def post(self, request: Request, project_id: int) -> Response:
        """Bring a deleted project back."""
        assert isinstance(request.user, User)
        project = get_object_or_404(Project.objects.restorable_by(request.user), pk=project_id)
        return Response(ProjectSerializer(services.restore_project(project.pk, by=request.user)).data)


class MemberSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(max_length=150)
    roles = serializers.ListField(child=serializers.ChoiceField(Role.choices), allow_empty=False)
    is_active = serializers.BooleanField(required=False)
    password = serializers.CharField(required=False, read_only=True, help_text="Only when one was just generated.")

    def to_representation(self, instance: User) -> dict[str, Any]:
        member = {"id": instance.pk, "username": instance.username, "is_active": instance.is_active}
        return member | {"roles": roles_held(instance)}


class Members(ProjectAPI, mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[User]):
    """The project's people and their roles."""

    needs = Can.MANAGE
    queryset = User.objects.all()
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[User]:
        return User.objects.none() if getattr(self, "swagger_fake_view", False) else members_of(self.project)

    def _answer(self, user: User, password: str = "", status: int = 200) -> Response:
        vars(user)["held"] = self.project.memberships.filter(user=user)
        member = MemberSerializer(user).data
        return Response(member | {"password": password} if password else member, status)

    def create(self, request: Request) -> Response:
        """Add roles for a person, making the account if the name is new."""
        form = MemberSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        values = form.validated_data
        return self._answer(*services.invite(self.project, values["username"], values["roles"], by=self.user), 201)

    @transaction.atomic
    def partial_update(self, request: Request, pk: str) -> Response:
        """Replace a member's roles, or deactivate or reactivate the account."""
        user = self.get_object()
        form = MemberSerializer(data=request.data, partial=True)
        form.is_valid(raise_exception=True)
        if "roles" in form.validated_data:
            services.set_roles(self.project, user, form.validated_data["roles"], by=self.user)
        if form.validated_data.get("is_active", user.is_active) != user.is_active:
            services.set_active(self.project, user, not user.is_active, by=self.user)
        return self._answer(user)

    def perform_destroy(self, instance: User) -> None:
        services.set_roles(self.project, instance, [], by=self.user)

    @extend_schema(request=None)
    @action(["post"], detail=True, url_path="reset-password")
    def reset_password(self, request: Request, pk: str) -> Response:
        user = self.get_object()
        return self._answer(user, services.reset_member_password(self.project, user, by=self.user))


class EventSerializer(serializers.ModelSerializer[Event]):
    by = serializers.CharField(source="by.username", allow_null=True)
    message = MessageField()

    class Meta:
        model = Event
        fields = ["id", "at", "by", "message"]


class AuditTrail(ProjectAPI, generics.ListAPIView[Event]):
    """Who changed what, newest first."""

    needs = Can.MANAGE
    queryset = Event.objects.select_related("by")
    serializer_class = EventSerializer


router = SimpleRouter()
router.register("members", Members, "api-members")
urlpatterns = [path("", ProjectDetail.as_view()), path("audit/", AuditTrail.as_view()), *router.urls]
