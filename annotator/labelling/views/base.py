import re

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from annotator.projects.access import PageRequest


def ids_in(query: QueryDict, name: str) -> list[int]:
    return [int(value) for value in query.getlist(name) if re.fullmatch("[0-9]{1,18}", value)]


def id_in(query: QueryDict, name: str) -> int:
    """Zero, which no row has, when it is missing or malformed."""
    return next(iter(ids_in(query, name)), 0)


def return_to(request: PageRequest, address: str | None) -> HttpResponse:
    if address and address.startswith(("/", "http")) and url_has_allowed_host_and_scheme(address, request.get_host()):
        return redirect(address)
    return redirect(request.project)
