"""These tests run Togaki as its users do: as processes of its own, reached through HTTP and its commands."""

import os

import pytest

from tests.servers import Postgres, Redis, Togaki, new_database


def started(server):
    if not server.program:
        pytest.skip(f"{type(server).__name__} is not installed")
    with server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    yield from started(Postgres())


@pytest.fixture
def redis():
    yield from started(Redis())


@pytest.fixture
def togaki(tmp_path, request):
    """A new installation, on PostgreSQL with Redis when the test run itself is."""
    variables = {"TOGAKI_WORKER_TIMEOUT": "6"}
    if server_url := os.environ.get("TOGAKI_DATABASE_URL"):
        variables["TOGAKI_DATABASE_URL"] = new_database(server_url)
        variables["TOGAKI_REDIS_URL"] = request.getfixturevalue("redis").url
    with Togaki(tmp_path / "home", **variables) as installation:
        yield installation
        print(installation.log.read_text() if installation.log.exists() else "")  # shown when the test fails
