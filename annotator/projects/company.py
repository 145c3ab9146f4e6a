"""Company sign-in through OpenID Connect, and the roles that a person's groups give."""

import logging
import re
from collections import defaultdict
from functools import cache
from itertools import chain, count
from typing import Any

import requests
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.backends import ModelBackend
from django.core.exceptions import SuspiciousOperation
from django.db import transaction
from django.http import Http404, HttpRequest
from django.shortcuts import redirect
from django.utils.translation import gettext
from jwt import PyJWTError
from mozilla_django_oidc.auth import OIDCAuthenticationBackend
from mozilla_django_oidc.views import OIDCAuthenticationCallbackView, OIDCAuthenticationRequestView

from annotator.accounts.models import User
from annotator.projects.models import Project
from annotator.projects.services import set_roles

# Groups are read at sign-in, so this is how long a change of them can go unnoticed.
SESSION_SECONDS = 12 * 3600
RIGHTS = {"admin": "is_superuser", "create-projects": "may_create_projects"}
_DISCOVERED = {
    "OIDC_OP_AUTHORIZATION_ENDPOINT": "authorization_endpoint",
    "OIDC_OP_TOKEN_ENDPOINT": "token_endpoint",
    "OIDC_OP_USER_ENDPOINT": "userinfo_endpoint",
    "OIDC_OP_JWKS_ENDPOINT": "jwks_uri",
}

logger = logging.getLogger(__name__)


@cache
def provider(issuer: str) -> dict[str, Any]:
    answer = requests.get(f"{issuer.rstrip('/')}/.well-known/openid-configuration", timeout=settings.OIDC_TIMEOUT)
    answer.raise_for_status()
    return dict(answer.json())


def _setting(name: str, *default: Any) -> Any:
    return (
        provider(settings.OIDC_ISSUER)[_DISCOVERED[name]] if name in _DISCOVERED else getattr(settings, name, *default)
    )


def follow_groups(user: User, groups: list[str]) -> None:
    """What any group can give is the groups' to take away. Other roles stay as managers set them."""
    given = {each for group in groups for each in settings.OIDC_GROUPS.get(group, ())}
    ruled: dict[int, set[str]] = defaultdict(set)
    for each in set(chain(*settings.OIDC_GROUPS.values())):
        if each in RIGHTS:
            setattr(user, RIGHTS[each], each in given)
        else:
            ruled[int(each.partition(":")[0])].add(each.partition(":")[2])
    user.save()
    for project in Project.objects.standing().filter(pk__in=ruled):
        held = set(project.memberships.filter(user=user).values_list("role", flat=True))
        roles = held - ruled[project.pk] | {role for role in ruled[project.pk] if f"{project.pk}:{role}" in given}
        if roles != held:
            set_roles(project, user, roles, by=None, keeps_a_manager=False)


def _free_name(claims: dict[str, Any]) -> str:
    wanted = User.normalize_username(str(claims.get("preferred_username") or claims.get("email") or claims["sub"]))
    wanted = re.sub(r"[^\w.@+-]", "_", wanted)[:140]
    names = chain([wanted], (f"{wanted}-{number}" for number in count(2)))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


class _Exchange(OIDCAuthenticationBackend):
    get_settings = staticmethod(_setting)

    def get_or_create_user(self, access_token: str, id_token: str, payload: dict[str, Any]) -> User:
        """A person is known by issuer and subject. A name or an address, which they may choose, opens no account."""
        audience, issuer = payload.get("aud"), provider(settings.OIDC_ISSUER)["issuer"]
        claims = payload | self.get_userinfo(access_token, id_token, payload)
        is_ours = settings.OIDC_RP_CLIENT_ID in (audience if isinstance(audience, list) else [audience])
        if not is_ours or payload.get("iss") != issuer or claims["sub"] != payload["sub"]:
            raise SuspiciousOperation("The token is for another client, issuer or person.")
        company_id, groups = f"{issuer} {claims['sub']}", claims.get(settings.OIDC_GROUPS_CLAIM) or []
        with transaction.atomic():
            if (user := User.objects.filter(company_id=company_id).first()) is None:
                user = User(username=_free_name(claims), company_id=company_id)
                user.set_unusable_password()
            if user.is_active:
                follow_groups(user, groups if isinstance(groups, list) else [groups])
        return user


class CompanyBackend(ModelBackend):
    """Django makes a backend for every request, so the provider is reached only from within a sign-in."""

    def authenticate(self, request: HttpRequest | None, *args: Any, **kwargs: Any) -> Any:
        return _Exchange().authenticate(request, **kwargs) if "nonce" in kwargs else None


def _refuse(request: HttpRequest) -> Any:
    messages.error(request, gettext("The company sign-in did not succeed. Try again, or ask an administrator."))
    return redirect("accounts:sign-in")


def _guarded(view: Any) -> Any:
    def guarded(request: HttpRequest) -> Any:
        if not settings.OIDC_ISSUER:
            raise Http404
        try:
            return view.as_view()(request)
        except (requests.RequestException, PyJWTError, SuspiciousOperation) as error:
            logger.warning("A company sign-in failed: %s", error)
            return _refuse(request)

    return guarded


class _Begin(OIDCAuthenticationRequestView):
    get_settings = staticmethod(_setting)


class _Return(OIDCAuthenticationCallbackView):
    def login_failure(self) -> Any:
        return _refuse(self.request)

    def login_success(self) -> Any:
        response = super().login_success()
        self.request.session.set_expiry(SESSION_SECONDS)
        return response


begin, come_back = _guarded(_Begin), _guarded(_Return)
