"""`togaki serve`: the web server and the workers, started again if they die."""

import os
import signal
import subprocess
import sys
import threading
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from django.conf import settings
from django.db import connections

from annotator.accounts.models import User
from annotator.accounts.services import add_user
from annotator.jobs.kinds import QUICK, WorkerQueue
from togaki.commands.lifeline import GRACE_SECONDS
from togaki.commands.web import add_address_arguments, free_address
from togaki.demo import add_demo

MOST_WORKERS = 16  # Each may hold a model in memory.


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError("give a whole number of 1 or more")
    return int(text)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--demo", action="store_true", help="add two sample projects and a user for each role")
    parser.add_argument(
        "--workers",
        metavar="N",
        type=_count,
        default=min(_cores(), MOST_WORKERS),
        help=f"for training and scans; by default one for each core, up to {MOST_WORKERS}",
    )
    add_address_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    free_address(arguments.host, arguments.port)
    passwords = {}
    if not User.objects.exists():
        _, passwords["administrator"] = add_user("administrator", is_superuser=True)
    if arguments.demo:
        passwords |= add_demo()
    connections.close_all()

    host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
    if host in ("0.0.0.0", "[::]"):
        host = "localhost"
    print(f"Togaki: http://{host}:{arguments.port}/\nData:   {settings.HOME}")
    for name, password in passwords.items():
        print(f"Sign in as {name:<16} password {password}")
    if not passwords:
        print("Sign in with your own account. `togaki user reset NAME` gives a new password.")
    print("Ctrl-C stops it.", flush=True)

    web = ["web", f"--host={arguments.host}", f"--port={arguments.port}", f"--processes={arguments.processes}"]
    queues = [WorkerQueue.SHORT.value, QUICK, *[WorkerQueue.LONG.value] * arguments.workers]
    supervise([web, *(["worker", queue] for queue in queues)], os.environ.copy())


def supervise(commands: list[list[str]], environment: dict[str, str]) -> None:
    def start(command: list[str]) -> subprocess.Popen[bytes]:
        # -P keeps a stray `togaki` folder in the working directory off the path.
        program = [sys.executable, "-P", "-m", "togaki", *command, "--supervised"]
        output = subprocess.DEVNULL if command[0] == "worker" else None  # Celery's farewell; logs go to stderr
        # A terminal sends Ctrl-C to the children too. They inherit this mask, and so stop only once, when told to.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return subprocess.Popen(program, stdin=subprocess.PIPE, stdout=output, env=environment)
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])

    if settings.ASSETS != settings.PACKAGE:  # a checkout, which need not be installed
        paths = [str(settings.ASSETS), environment.get("PYTHONPATH")]
        environment = environment | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    children = [start(command) for command in commands]
    while not stop.wait(1):
        for index, child in enumerate(children):
            if child.poll() is not None and not stop.wait(1):
                print(f"togaki {' '.join(commands[index])} ended; starting it again.", file=sys.stderr)
                children[index] = start(commands[index])
    for child in children:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        try:
            child.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
