"""Forms that act once, however often a double click or a reload sends them. They hold `{% once %}`."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.sessions.models import Session
from django.db import transaction
from django.http import HttpRequest

REMEMBERED = 50


@contextmanager
def once(request: HttpRequest) -> Iterator[bool]:
    """Says whether this is the form's first sending. What the block puts in the session is stored with its work."""
    token, session = request.POST.get("once", "")[:64], request.session
    with transaction.atomic():
        Session.objects.select_for_update().filter(pk=session.session_key).first()
        sent = session.load().get("sent_forms", [])
        yield (is_first := not token or token not in sent)
        if is_first:
            session["sent_forms"] = [*sent[-REMEMBERED:], token]
            session.save()
            session.modified = False
