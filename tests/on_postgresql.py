"""`python -m tests.on_postgresql [PYTEST ARGS]` runs tests with a database and no browser on PostgreSQL and Redis."""

import os
import sys

import pytest

from tests.servers import Postgres, Redis


class DatabaseTestsOnly:
    def pytest_collection_modifyitems(self, items):
        fixtures = {"db", "transactional_db", "togaki"}
        items[:] = [item for item in items if fixtures & set(item.fixturenames) or item.get_closest_marker("django_db")]
        items[:] = [item for item in items if "chromium" not in item.fixturenames]


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis:
        os.environ.update(TOGAKI_DATABASE_URL=postgres.url, TOGAKI_REDIS_URL=redis.url)
        sys.exit(pytest.main(sys.argv[1:], plugins=[DatabaseTestsOnly()]))
