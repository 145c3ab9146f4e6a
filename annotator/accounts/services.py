from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.crypto import get_random_string

from annotator.accounts.models import SignInAttempt, User
from annotator.text.messages import InputError

# No 0, o, 1, l or i: these passwords are read off a screen and typed.
PASSWORD_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"


@transaction.atomic
def add_user(username: str, *, is_superuser: bool = False) -> tuple[User, str]:
    """Make an account, and return it with its generated password."""
    user = User(username=User.normalize_username(username.strip()), is_superuser=is_superuser)
    try:
        user.clean_fields(exclude=["password"])
    except ValidationError:
        raise InputError("A user name has 1 to 150 letters, digits or @ . + - _, and no spaces.") from None
    if User.objects.filter(username__iexact=user.username).exists():
        raise InputError("The user name %(name)s is taken.", name=user.username)
    return user, reset_password(user)


def end_access(user: User) -> None:
    """Revoke the person's tokens, and sign them out of every browser."""
    user.tokens.all().delete()
    own = [each.pk for each in Session.objects.iterator() if each.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()


@transaction.atomic
def reset_password(user: User) -> str:
    """Give the person a new password, which ends their sign-ins and tokens, and lifts a lock-out."""
    if user.company_id:
        raise InputError("%(name)s signs in with a company account, and has no password here.", name=user.username)
    user.must_change_password = True
    password = "-".join(get_random_string(4, PASSWORD_ALPHABET) for _ in range(4))
    user.set_password(password)
    user.save()
    user.tokens.all().delete()  # Django signs a session with the password, so those end by themselves.
    SignInAttempt.objects.filter(username=user.username).delete()
    return password
