"""What applies to every response."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext

from annotator.pages.faults import DISK_FULL, is_disk_full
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


class FullDisk(MiddlewareMixin):
    """Answers 507 with the cause. The labelling pages keep what a 5xx answer refused, and send it again."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not is_disk_full(exception):
            return None
        text = DISK_FULL.render(gettext)
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": text}, status=507)
        return render(request, "400.html", {"reason": text}, status=507)


class PageErrors(MiddlewareMixin):
    """Shows an `InputError` that a page's view lets through, on the page that the form was sent from."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, InputError):
            return None
        text = exception.message.render(gettext)
        origin = request.headers.get("Referer", "")
        sent_from_page = request.method == "POST" and "HX-Request" not in request.headers
        if sent_from_page and url_has_allowed_host_and_scheme(origin, request.get_host()):
            messages.error(request, text)
            return redirect(origin)
        if "HX-Request" in request.headers:
            return HttpResponseBadRequest(text, content_type="text/plain; charset=utf-8")
        return render(request, "400.html", {"reason": text}, status=400)
