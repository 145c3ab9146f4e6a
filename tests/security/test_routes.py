"""Walks every route as every kind of person. routes.txt says who may use each, and a route that it lacks fails."""

import copy
from pathlib import Path

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotator.projects.models import Role
from annotator.projects.services import add_project
from rewriter.engine import english
from tests.security.site import MARKUP, address, furnish, methods_of, routes

TABLE = Path(__file__).with_name("routes.txt")
pytestmark = pytest.mark.skipif(not english.is_available(), reason="the English pipeline is not installed")


class Walk:
    """Sends requests, undoes what they do, and collects what is wrong with the answers."""

    def __init__(self):
        self.problems = []

    def ask(self, client, method, path):
        cookies = copy.deepcopy(client.cookies)  # signing out drops them
        with transaction.atomic():
            answer = client.generic(method, path)
            answer.body = b"".join(answer.streaming_content) if answer.streaming else answer.content
            transaction.set_rollback(True)
        client.cookies = cookies
        if answer.status_code >= 500:
            self.problems.append(f"{method} {path}: {answer.exc_info[1]!r}")
        if answer.get("Content-Type", "").startswith("text/html") and MARKUP.encode() in answer.body:
            self.problems.append(f"{method} {path} lets markup through")
        if "default-src 'self'" not in answer["Content-Security-Policy"]:
            self.problems.append(f"{method} {path} has no content security policy")
        return answer

    def try_foreign_ids(self, client, method, path):
        """Another project's ids, below one's own project's address, must show nothing and change nothing."""
        with CaptureQueriesContext(connection) as queries:
            answer = self.ask(client, method, path)
        wrote = any(query["sql"].startswith(("INSERT", "UPDATE", "DELETE")) for query in queries)
        if wrote or answer.status_code < 300 or b"onerror" in answer.body:
            self.problems.append(f"{method} {path} reaches into another project")


def is_admitted(answer):
    sent_to_sign_in = answer.get("Location", "").startswith("/account/sign-in/?next=")
    return answer.status_code not in (401, 403, 404, 405) and not sent_to_sign_in


def test_every_route_admits_exactly_those_in_the_table(cast, segments, descriptions, api, pages, run_jobs, monkeypatch):
    furnished = [furnish(project, cast, api, run_jobs) for project in (segments, descriptions)]
    # Rolling a request back would not bring back a file that it deleted.
    monkeypatch.setattr("django.core.files.storage.FileSystemStorage.delete", lambda self, name: None)
    own = [add_project("Own", project.task, by=cast.outsider).pk for project in (segments, descriptions)]
    people = {"stranger": Client()} | {name: pages(getattr(cast, name)) for name in ["outsider", *Role.values]}
    for client in people.values():
        client.raise_request_exception = False

    walk, found = Walk(), set()
    for route, view in routes():
        for method in methods_of(view):
            answers = {
                name: [walk.ask(client, method, address(route, ids)) for ids in furnished]
                for name, client in people.items()
            }
            if all(answer.status_code != 405 for answer in answers["manager"]):
                admitted = [name for name in people if any(map(is_admitted, answers[name]))]
                found.add(f"{method} {route} {' '.join(admitted) or 'nobody'}")
            if "/projects/{}/" in route and {answer.status_code for answer in answers["outsider"]} != {404}:
                walk.problems.append(f"{method} {route} tells an outsider that the project exists")
            if route.count("{}") > 1:
                for ids, project_id in zip(furnished, own, strict=True):
                    walk.try_foreign_ids(people["outsider"], method, address(route, ids | {"projects": project_id}))

    expected = {" ".join(line.split()) for line in TABLE.read_text().splitlines() if not line.startswith("#")}
    assert walk.problems == []
    assert sorted(found - expected) == []
    assert sorted(expected - found) == []
