"""What applies to every response."""

from collections.abc import Callable

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.shortcuts import redirect, render, resolve_url
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext

from annotator.pages.faults import BUSY, DISK_FULL, is_busy, is_disk_full
from annotator.pages.stale import Stale
from annotator.text.messages import InputError

# A programme's media may be anywhere that the viewer's browser can reach. Nothing else leaves the site.
POLICY = (
    "default-src 'self'; img-src 'self' data:; media-src 'self' https: http:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

Handler = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def refuse_nul(get_response: Handler) -> Handler:
    """PostgreSQL refuses to compare with a NUL, so no address that holds one can name anything."""
    return lambda request: HttpResponseBadRequest() if "%00" in request.get_full_path() else get_response(request)


def require_length(get_response: Handler) -> Handler:
    """Django takes a body of unstated length for an empty one, and would carry out the request without it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        meta = request.META
        # HTTP/2 has no header that announces such a body.
        unannounced = meta.get("SERVER_PROTOCOL", "").startswith("HTTP/2")
        if not meta.get("CONTENT_LENGTH") and (
            "HTTP_TRANSFER_ENCODING" in meta or (unannounced and meta["wsgi.input"].read(1))
        ):
            return JsonResponse({"detail": gettext("Send the body with a Content-Length header.")}, status=411)
        return get_response(request)

    return middleware


class MachineFaults(MiddlewareMixin):
    """Answers 507 for a full disk and 503 for a busy database. The labelling pages keep the save, and send it again."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if is_disk_full(exception):
            text, status = DISK_FULL.render(gettext), 507
        elif is_busy(exception):
            text, status = BUSY.render(gettext), 503
        else:
            return None
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": text}, status=status)
        return render(request, "400.html", {"reason": text}, status=status)


def _origin(request: HttpRequest) -> str:
    """The page that a form was sent from, if it is known."""
    origin = request.headers.get("Referer", "")
    return origin if url_has_allowed_host_and_scheme(origin, request.get_host()) else ""


class FormAddresses(MiddlewareMixin):
    """Keeps people off the addresses that only take forms, to which signing in would otherwise lead them."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        is_sent_to_sign_in = response.get("Location", "").startswith(f"{resolve_url(settings.LOGIN_URL)}?")
        # Choosing a language on the sign-in page leads back there too.
        is_language = request.path == reverse("accounts:language")
        if request.method == "POST" and is_sent_to_sign_in and not is_language and (origin := _origin(request)):
            messages.error(request, gettext("You were signed out, so that was not done. Sign in, and do it again."))
            return redirect_to_login(origin)
        if response.status_code == 405 and request.method == "GET" and not request.path.startswith("/api/"):
            reason = gettext("This address only takes a form. Go back to its page, and press the button again.")
            refusal = render(request, "400.html", {"reason": reason}, status=405)
            refusal["Allow"] = response["Allow"]
            return refusal
        return response


class PageErrors(MiddlewareMixin):
    """Shows an `InputError` that a page's view lets through, on the page that the form was sent from."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, InputError):
            return None
        text, origin = exception.message.render(gettext), _origin(request)
        sent_from_page = request.method == "POST" and "HX-Request" not in request.headers
        if sent_from_page and isinstance(exception, Stale):
            return _both_versions(request, exception)
        if sent_from_page and origin:
            messages.error(request, text)
            return redirect(origin)
        if "HX-Request" in request.headers:
            return HttpResponseBadRequest(text, content_type="text/plain; charset=utf-8")
        return render(request, "400.html", {"reason": text}, status=400)


def _both_versions(request: HttpRequest, stale: Stale) -> HttpResponse:
    """Its form sends the same again, but for the version. `next` is the page that it first came from."""
    back = request.POST.get("next", "")
    if not url_has_allowed_host_and_scheme(back, request.get_host()):
        back = _origin(request) or request.get_full_path()
    sent = dict(request.POST.lists()) | {"version": [str(stale.version)], "next": [back]}
    fields = [(name, value) for name, values in sent.items() for value in values]
    return render(request, "409.html", {"stale": stale, "fields": fields, "back": back}, status=409)
