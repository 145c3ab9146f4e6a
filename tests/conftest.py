import faulthandler
import shutil
import signal
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.test import Client
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import expect, sync_playwright
from rest_framework.test import APIClient

from annotator.accounts.models import User
from annotator.jobs.models import Job, State
from annotator.jobs.running import run_job
from annotator.projects.models import Role
from annotator.projects.services import add_project, set_roles

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_unconfigure():
    """A library's stuck thread would keep the process from ending. Show where it is, and end it."""
    faulthandler.register(signal.SIGALRM, sys.__stderr__, chain=True)
    signal.alarm(120)


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets, which are kept beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture
def cast(db):
    """A person for each role, and an outsider, who may create projects."""
    people = {name: User.objects.create(username=name) for name in Role.values}
    return SimpleNamespace(**people, outsider=User.objects.create(username="outsider", may_create_projects=True))


def staffed_project(cast, name, *tasks):
    project = add_project(name, *tasks, by=None)
    project.programmes.create().delete()  # so that a track's id is not its programme's
    for role in Role.values:
        set_roles(project, getattr(cast, role), [role], by=None)
    return project


@pytest.fixture
def segments(cast):
    return staffed_project(cast, "Travel", "segments")


@pytest.fixture
def descriptions(cast):
    return staffed_project(cast, "Actions", "descriptions")


@pytest.fixture
def both(cast):
    return staffed_project(cast, "Archive", "segments", "descriptions")


@pytest.fixture
def pages():
    """`pages(user)` is a signed-in client."""

    def sign_in(user):
        client = Client()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def api():
    """`api(user)` is an API client that sends JSON."""

    def authenticate(user):
        client = APIClient()
        client.force_authenticate(user)
        return client

    return authenticate


@pytest.fixture
def run_jobs(db):
    """`run_jobs()` does every queued job in this process, and fails the test if one fails, unless that is allowed."""

    def run(allow_failure=False):
        while job := Job.objects.filter(state=State.QUEUED).last():
            run_job(job.pk)
            failed = Job.objects.filter(pk__in=[job.pk, job.parent_id], state=State.FAILED).first()
            assert allow_failure or not failed, failed.error

    return run


@pytest.fixture(scope="session")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def answered(monkeypatch):
    """Waits for requests in flight. On PostgreSQL, emptying the tables during a page's write can deadlock."""
    handle, quiet, answering = WSGIHandler.get_response, threading.Condition(), set()

    def get_response(handler, request):
        with quiet:
            answering.add(request)
        try:
            return handle(handler, request)
        finally:
            with quiet:
                answering.remove(request)
                quiet.notify()

    monkeypatch.setattr(WSGIHandler, "get_response", get_response)
    yield
    with quiet:
        quiet.wait_for(lambda: not answering, timeout=60)


@pytest.fixture
def browser_page(chromium, answered):
    """A tab. A script error, or anything that the content security policy blocks, fails the test."""
    context = chromium.new_context(viewport={"width": 1360, "height": 860}, locale="en")
    expect.set_options(timeout=30_000)  # a wait ends as soon as it can; this only spares a busy machine
    problems = []
    context.on("weberror", lambda error: problems.append(str(error.error)))
    context.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    yield context.new_page()
    context.close()
    assert not problems


@pytest.fixture
def visit(live_server, browser_page, pages):
    """`visit(user, path)` opens a page in Chromium, served from the test's own database."""

    def open_as(user, path):
        cookie = pages(user).cookies["sessionid"]
        browser_page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
        browser_page.goto(live_server.url + path)
        return browser_page

    return open_as
