"""API tokens. They are long and random, so a plain SHA-256 protects them as well as a slow hash would."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any, cast

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from annotator.accounts.models import Token, User

# Only a sign-in tells whether someone still belongs to the company.
LONGEST_ABSENCE = timedelta(days=30)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def issue_token(user: User, name: str, **limits: Any) -> tuple[Token, str]:
    """Make a token, and return it with its key, which cannot be read again. `limits` are fields of `Token`."""
    key = secrets.token_hex(24)
    return Token.objects.create(user=user, name=name, digest=_digest(key), prefix=key[:8], **limits), key


def projects_of(user: User) -> QuerySet[Any]:
    """Those that a token can be limited to."""
    projects: Any = Token.project.field.related_model
    return cast(QuerySet[Any], projects.objects.visible_to(user))


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        if found := super().authenticate(request):
            token, reads = found[1], request.method in SAFE_METHODS
            project_id = request.resolver_match.kwargs.get("project_id") if request.resolver_match else None
            if token.read_only and not reads:
                raise PermissionDenied(_("This token only reads."))
            if token.project_id and token.project_id != project_id and (project_id is not None or not reads):
                raise PermissionDenied(_("This token is for another project."))
        return found

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        try:
            token = Token.objects.select_related("user").get(digest=_digest(key), user__is_active=True)
        except Token.DoesNotExist:
            raise AuthenticationFailed(_("This token is unknown or has been revoked.")) from None
        if token.has_expired:
            raise AuthenticationFailed(_("This token has expired."))
        if token.user.company_id and (token.user.last_login or token.created_at) < timezone.now() - LONGEST_ABSENCE:
            raise AuthenticationFailed(_("Sign in with your company account, and this token will work again."))
        return token.user, token
