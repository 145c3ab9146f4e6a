from typing import Any, cast

from django.db.models import QuerySet
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import generics, mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.routers import SimpleRouter

from annotator.accounts.models import Token, User
from annotator.accounts.tokens import issue_token, projects_of
from annotator.pages.ids import IdField


class AccountSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = ["id", "username", "language"]
        read_only_fields = ["username"]


class Account(generics.RetrieveUpdateAPIView[User]):
    """The caller's own account."""

    serializer_class = AccountSerializer
    http_method_names = ["get", "patch"]

    def get_object(self) -> User:
        return cast(User, self.request.user)


class OwnProject(serializers.PrimaryKeyRelatedField[Any]):
    def get_queryset(self) -> QuerySet[Any]:
        return projects_of(self.context["request"].user)


class TokenSerializer(serializers.ModelSerializer[Token]):
    project = OwnProject(pk_field=IdField(), required=False, allow_null=True, help_text="The only one that it reaches.")
    key = serializers.CharField(read_only=True, required=False, help_text="Only in the answer that makes the token.")

    class Meta:
        model = Token
        fields = ["id", "name", "prefix", "read_only", "project", "expires_at", "created_at", "key"]
        read_only_fields = ["prefix"]

    def create(self, validated_data: dict[str, Any]) -> Token:
        token, key = issue_token(self.context["request"].user, **validated_data)
        vars(token)["key"] = key
        return token


class Tokens(mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[Token]):
    """The caller's API tokens. Deleting one revokes it."""

    queryset = Token.objects.all()
    serializer_class = TokenSerializer

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if isinstance(request.auth, Token) and request.auth.is_limited:  # It could make itself a wider one.
            self.permission_denied(request, _("A token with limits cannot manage tokens."))

    def get_queryset(self) -> QuerySet[Token]:
        return Token.objects.filter(user=self.request.user.pk)


router = SimpleRouter()
router.register("tokens", Tokens, "api-tokens")
urlpatterns = [path("account/", Account.as_view()), *router.urls]
