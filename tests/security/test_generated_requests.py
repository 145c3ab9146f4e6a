"""Schemathesis makes valid and invalid requests from the OpenAPI schema. None may end in a server error.

TOGAKI_TEST_EXAMPLES sets how many it makes for each operation.
"""

import os
import re
from functools import partial

import pytest
import schemathesis
from django.core import signals
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings

from annotator.accounts.tokens import issue_token
from rewriter.engine import english
from tests.security.site import address, furnish
from togaki.wsgi import application

EXAMPLES = int(os.environ.get("TOGAKI_TEST_EXAMPLES", "3"))
pytestmark = pytest.mark.skipif(not english.is_available(), reason="the English pipeline is not installed")


def real_ids(path, ids):
    """The path's parameters, naming things that exist, so that a request gets as far as its query and body."""
    filled = address(re.sub(r"\{\w+\}", "{}", path), ids)
    found = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", path), filled)
    return found.groupdict()


@pytest.mark.parametrize("task", ["segments", "descriptions"])
def test_no_request_ends_in_a_server_error(request, task, cast, api, run_jobs, monkeypatch, caplog):
    ids = furnish(request.getfixturevalue(task), cast, api, run_jobs)
    # Rolling a request back would not bring back a file that it deleted.
    monkeypatch.setattr("django.core.files.storage.FileSystemStorage.delete", lambda self, name: None)
    # Django would close the test's connection around each request.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
        request.addfinalizer(partial(signal.connect, close_old_connections))
    headers = {"Authorization": f"Token {issue_token(cast.manager, 'generated')[1]}"}
    schema = schemathesis.openapi.from_wsgi("/api/schema/", application)
    assert "self." not in str(schema.raw_schema), "a route has no docstring, and shows its base class's"
    faults, statuses = {}, set()

    def send(case):
        case.path_parameters = real_ids(case.path, ids)
        with transaction.atomic():
            status = case.call(headers=headers).status_code
            transaction.set_rollback(True)
        statuses.add(status)
        if status >= 500:
            fault = f"{case.method} {case.path}: {caplog.records[-1].exc_info[1]!r:.120}"
            faults.setdefault(fault, f"{case.query} {case.body!r:.300}")

    seeded = settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    for operation in (result.ok() for result in schema.get_all_operations()):
        takes_input = bool(operation.body or operation.query)
        for mode in schemathesis.GenerationMode if takes_input else [schemathesis.GenerationMode.POSITIVE]:
            runs = seeded if takes_input else settings(seeded, max_examples=1)
            runs(given(operation.as_strategy(generation_mode=mode))(send))()

    assert not faults, "\n".join(f"{fault}\n    {example}" for fault, example in faults.items())
    assert statuses >= {200, 201, 400}
