"""The product's settings, with a home of their own. TOGAKI_DATABASE_URL and TOGAKI_REDIS_URL still apply."""

import atexit
import os
import shutil
import tempfile

os.environ["TOGAKI_HOME"] = tempfile.mkdtemp(prefix="togaki-tests-")
atexit.register(shutil.rmtree, os.environ["TOGAKI_HOME"], ignore_errors=True)
# Playwright's synchronous API keeps an event loop in the thread that the tests query from.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

from togaki.settings import *  # noqa: E402, F403
from togaki.settings import DATABASES, HOME  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}  # a file, so that threads can share it
else:
    DATABASES["default"]["TEST"] = {"NAME": f"togaki_test_{os.getpid()}"}
GENERATE_TRACKS = False
