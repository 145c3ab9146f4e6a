"""`togaki web`: Granian in front of Django."""

import multiprocessing
import os
import shutil
import socket
from argparse import SUPPRESS, ArgumentParser, Namespace
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import connections
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from annotator.text.messages import InputError
from togaki.commands.lifeline import end_after, end_with_supervisor
from togaki.slow_clients import WAITING_THREADS, Shielded


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    parser.add_argument("--processes", type=int, default=2, help="web processes (default: %(default)s)")


def add_arguments(parser: ArgumentParser) -> None:
    add_address_arguments(parser)
    parser.add_argument("--supervised", action="store_true", help=SUPPRESS)
    parser.set_defaults(run=run)


def free_address(host: str, port: int) -> str:
    """The host as an IP address. Granian would share a busy port with its owner, so that is checked here."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return str(probe.getsockname()[0])
    except (OSError, OverflowError) as error:
        raise InputError(
            "Cannot listen on %(host)s:%(port)s: %(cause)s. Choose another --host or --port.",
            host=host,
            port=port,
            cause=str(error).partition(" (while")[0],
        ) from None


def allow_host(host: str) -> None:
    """A server that listens on every address answers to every name, unless the operator has given some."""
    if host not in ("0.0.0.0", "::"):
        settings.ALLOWED_HOSTS.append(f"[{host}]" if ":" in host else host)
    elif not settings.PUBLIC_URL and not settings.NAMED_HOSTS:
        settings.ALLOWED_HOSTS.append("*")
    os.environ["TOGAKI_ALLOWED_HOSTS"] = ",".join(settings.ALLOWED_HOSTS)  # where processes start afresh


def load(target: str) -> Any:
    if parent := multiprocessing.parent_process():
        end_after(parent.join)
    return Shielded(import_module(target).application)


def run(arguments: Namespace) -> None:
    if arguments.supervised:
        end_with_supervisor()
    address = free_address(arguments.host, arguments.port)
    allow_host(arguments.host)
    if settings.METRICS_TOKEN:  # The web processes add their counts up there.
        counts = settings.HOME / "work" / f"metrics-{socket.gethostname()}-{arguments.port}"
        shutil.rmtree(counts, ignore_errors=True)
        counts.mkdir(parents=True)
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(counts)
    import_module("togaki.urls")  # once, before the fork, so that no first request pays for it
    connections.close_all()
    Granian(
        "togaki.wsgi",
        address=address,
        port=arguments.port,
        interface=Interfaces.WSGI,
        workers=max(1, arguments.processes),
        blocking_threads=WAITING_THREADS,
        websockets=False,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING | {"loggers": settings.LOGGING["loggers"] | {"_granian": {"level": "ERROR"}}},
        respawn_failed_workers=True,
        workers_kill_timeout=3,
    ).serve(target_loader=load)
