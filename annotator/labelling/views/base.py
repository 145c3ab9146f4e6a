"""What labelling's pages share."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from annotator.labelling.visibility import Visibility
from annotator.projects.access import PageRequest


def visibility_of(request: PageRequest) -> Visibility:
    return Visibility(request.project, request.user, request.granted)


def return_to(request: PageRequest, address: str | None) -> HttpResponse:
    if address and address.startswith(("/", "http")) and url_has_allowed_host_and_scheme(address, request.get_host()):
        return redirect(address)
    return redirect(request.project)
