"""Walks every route as every kind of person. routes.txt says who may use each, and a route that it lacks fails."""

from pathlib import Path

import pytest
from django.db import transaction
from django.test import Client

from annotator.projects.models import Role
from annotator.projects.services import add_project
from rewriter.engine import english
from tests.security.site import MARKUP, address, furnish, methods_of, routes

TABLE = Path(__file__).with_name("routes.txt")
pytestmark = pytest.mark.skipif(not english.is_available(), reason="the English pipeline is not installed")


def ask(client, method, path):
    with transaction.atomic():
        answer = client.generic(method, path)
        body = b"".join(answer.streaming_content) if answer.streaming else answer.content
        transaction.set_rollback(True)
    assert answer.status_code < 500, f"{method} {path}"
    if answer.get("Content-Type", "").startswith("text/html"):
        assert MARKUP.encode() not in body, f"{method} {path} lets markup through"
    assert "default-src 'self'" in answer["Content-Security-Policy"]
    return answer


def is_turned_away(answer):
    return answer.status_code in (401, 403, 404) or answer.get("Location", "").startswith("/account/sign-in/?next=")


@pytest.fixture
def keep_files(monkeypatch):
    """Rolling a request back would not bring back a file that it deleted."""
    monkeypatch.setattr("django.core.files.storage.FileSystemStorage.delete", lambda self, name: None)


def test_every_route_admits_exactly_those_in_the_table(cast, segments, descriptions, api, pages, run_jobs, keep_files):
    furnished = [furnish(project, cast, api, run_jobs) for project in (segments, descriptions)]
    elsewhere = {project.pk: add_project("Own", project.task, by=cast.outsider).pk for project in (segments, descriptions)}
    people = {"stranger": Client()} | {name: pages(getattr(cast, name)) for name in ["outsider", *Role.values]}

    found = set()
    for route, view in routes():
        for method in methods_of(view):
            admitted, offered = [], False
            for name, client in people.items():
                client = pages(getattr(cast, name)) if "sign-out" in route and name != "stranger" else client
                answers = [ask(client, method, address(route, ids)) for ids in furnished]
                if any(not is_turned_away(answer) and answer.status_code != 405 for answer in answers):
                    admitted.append(name)
                if name == "outsider" and "projects/{}/" in route:
                    assert {answer.status_code for answer in answers} == {404}, f"{method} {route}"
                offered = all(answer.status_code != 405 for answer in answers)
            if offered:
                found.add(f"{method} {route} {' '.join(admitted) or 'nobody'}")

            # Another project's ids name nothing below one's own address.
            if route.count("{}") > 1:
                for ids in furnished:
                    path = address(route, ids | {"projects": elsewhere[ids["projects"]]})
                    assert ask(people["outsider"], method, path).status_code in (400, 404, 405), f"{method} {path}"

    expected = {" ".join(line.split()) for line in TABLE.read_text().splitlines() if not line.startswith("#")}
    Path("/tmp/found.txt").write_text("\n".join(sorted(found, key=lambda line: line.split()[1::-1])) + "\n")
    assert sorted(found - expected) == []
    assert sorted(expected - found) == []
