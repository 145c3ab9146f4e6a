from collections.abc import Callable

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils import translation


def user_language(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """A person's own choice of language outranks their browser's."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if language := getattr(request.user, "language", ""):
            translation.activate(language)
        return get_response(request)

    return middleware


def own_password_first(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Someone else has seen a generated password, so a sign-in with it can only choose another."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if getattr(request.user, "must_change_password", False):
            allowed = [reverse(f"accounts:{name}") for name in ("first-password", "sign-in", "sign-out", "language")]
            if request.path.startswith("/api/"):
                return JsonResponse({"detail": translation.gettext("Choose your own password first.")}, status=403)
            if request.path not in allowed and not request.path.startswith("/manual/"):
                return redirect_to_login(request.get_full_path(), allowed[0])
        return get_response(request)

    return middleware
