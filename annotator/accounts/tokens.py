"""API tokens. They are long and random, so a plain SHA-256 protects them as well as a slow hash would."""

import hashlib
import secrets

from django.utils.translation import gettext as _
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from annotator.accounts.models import Token, User


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def issue_token(user: User, name: str) -> tuple[Token, str]:
    """Make a token, and return it with its key, which cannot be read again."""
    key = secrets.token_hex(24)
    return Token.objects.create(user=user, name=name, digest=_digest(key), prefix=key[:8]), key


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        try:
            token = Token.objects.select_related("user").get(digest=_digest(key), user__is_active=True)
        except Token.DoesNotExist:
            raise AuthenticationFailed(_("This token is unknown or has been revoked.")) from None
        return token.user, token
