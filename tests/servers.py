"""Real servers on loopback, for tests and benchmarks: Togaki itself, PostgreSQL, Redis and an S3 store."""

import contextlib
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import boto3
import psutil
import psycopg
import requests

ROOT = Path(__file__).resolve().parents[1]
OWN_PASSWORD = "chosen by its owner"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=120, pause=0.1):
    """The condition's first true value. A refused connection counts as not yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError, psycopg.OperationalError):
            if value := condition():
                return value
        time.sleep(pause)
    raise TimeoutError(f"still not so after {seconds} s")


def listening(port):
    with socket.create_connection(("127.0.0.1", port), 1):
        return True


class Postgres:
    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
        self.program = shutil.which("pg_ctl") or (debian and debian[-1])
        self.port = free_port()
        self.url = f"postgres://togaki@127.0.0.1:{self.port}/postgres"

    def control(self, *arguments):
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        command = [self.program, "-D", self.folder / "data", "-l", self.folder / "log", "-s", *arguments]
        subprocess.run(command, check=True, user=user, cwd=self.folder, stdout=subprocess.DEVNULL)

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="togaki-postgres-"))
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
        self.control("initdb", "-o", "--username togaki --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync")
        self.control("start", "-o", f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync=off")
        return self

    def __exit__(self, *_):
        self.control("stop", "-m", "immediate")
        shutil.rmtree(self.folder)


def new_database(server_url):
    """The address of a new, empty database on that PostgreSQL server."""
    name = f"togaki_{secrets.token_hex(4)}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


class Redis:
    def __init__(self, *options):
        self.program, self.options = shutil.which("redis-server"), options
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", *self.options]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port))
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


class ObjectStore:
    """SeaweedFS with one S3 bucket."""

    def __init__(self):
        self.program = shutil.which("weed")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="togaki-s3-")
        ports = [
            f"-{part}.port{kind}={free_port()}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")
        ]
        command = [self.program, "server", f"-dir={self.folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", *ports]
        command += ["-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=40", "-s3"]
        command += [f"-s3.port={self.port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"]
        keys = {"AWS_ACCESS_KEY_ID": "togaki", "AWS_SECRET_ACCESS_KEY": secrets.token_hex()}
        self.process = subprocess.Popen(command, cwd=self.folder, env=keys, stderr=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port))
        client = boto3.client("s3", "us-east-1", endpoint_url=self.url, **{name.lower(): keys[name] for name in keys})
        client.create_bucket(Bucket="togaki")
        self.client = client
        self.names = lambda: [one["Key"] for one in client.list_objects_v2(Bucket="togaki").get("Contents", [])]
        self.variables = {
            "TOGAKI_S3_BUCKET": "togaki",
            "TOGAKI_S3_URL": self.url,
            "TOGAKI_S3_ACCESS_KEY": keys["AWS_ACCESS_KEY_ID"],
            "TOGAKI_S3_SECRET_KEY": keys["AWS_SECRET_ACCESS_KEY"],
        }
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)


class Api(requests.Session):
    """A person's session below one project's address. An error status raises."""

    def __init__(self, url, token):
        super().__init__()
        self.url, self.trust_env = url, False
        self.headers["Authorization"] = f"Token {token}"

    def request(self, method, path, **options):
        response = super().request(method, self.url + path, timeout=600, **options)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text[:500]}"
        return response

    def count(self, path):
        return self.get(path).json()["count"]

    def job(self, job_id):
        return self.get(f"jobs/{job_id}/").json()

    def upload(self, files):
        """Start an import of files, given by name and content, and return its job's id."""
        return self.post("imports/", files=[("files", pair) for pair in files.items()]).json()["job"]

    def settle(self, seconds=240):
        """Wait until no job is active, and return them all, oldest first."""

        def ended():
            jobs = self.get("jobs/").json()["results"]
            return all(job["state"] not in ("queued", "running") for job in jobs) and (jobs[::-1],)

        return wait_for(ended, seconds, pause=0.25)[0]


class Togaki:
    """One installation: its commands and its long-running processes."""

    def __init__(self, home, program=(sys.executable, str(ROOT / "manage.py")), **variables):
        self.home, self.program, self.port = Path(home), list(program), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("TOGAKI_", "DJANGO_"))}
        self.environment = inherited | {"TOGAKI_HOME": str(home)} | variables
        self.home.mkdir(parents=True, exist_ok=True)
        self.log = self.home / "output.log"
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def attempt(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, cwd=self.home, capture_output=True, text=True)

    def command(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def start(self, *arguments):
        with self.log.open("ab") as log:
            options = {"env": self.environment, "cwd": self.home, "stdout": log, "stderr": log}
            self.processes.append(subprocess.Popen([*self.program, *arguments], start_new_session=True, **options))
        return self.processes[-1]

    def sign_in(self, name, password):
        """A session that has the person's cookies, as their browser would."""
        browser = requests.Session()
        page = browser.get(f"{self.url}/account/sign-in/")
        form = {"username": name, "password": password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        assert browser.post(page.url, form, allow_redirects=False).status_code == 302
        if (page := browser.get(f"{self.url}/account/")).history:
            form = dict.fromkeys(["new_password1", "new_password2"], OWN_PASSWORD)
            browser.post(page.url, form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
        return browser

    def workers(self):
        return requests.get(f"{self.url}/healthz", timeout=10).json().get("workers")

    def serve(self, *options):
        server = self.start("serve", "--port", str(self.port), "--workers", "1", *options)
        wait_for(lambda: server.poll() is not None or (self.workers() or 0) >= 3)
        assert server.poll() is None, self.log.read_text()
        return server

    def child(self, *words):
        """The process of the latest `serve` that was started with these words."""
        children = psutil.Process(self.processes[-1].pid).children
        return wait_for(lambda: [one for one in children() if one.is_running() and set(words) <= set(one.cmdline())])[0]

    def administrator(self, name="admin"):
        return Api(f"{self.url}/api/", self.command("user", "add", name, "--admin")[0]["token"])


def add_project(administrator, task):
    """A new project's API, as the administrator, with its `id`."""
    project_id = administrator.post("projects/", json={"name": f"{task} {secrets.token_hex(2)}", "task": task}).json()[
        "id"
    ]
    api = Api(f"{administrator.url}projects/{project_id}/", administrator.headers["Authorization"].split()[1])
    api.id = project_id
    return api
