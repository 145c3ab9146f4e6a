"""Times Togaki and Label Studio through their APIs, in one run, and prints each ratio.

    python -m benchmarks.versus_label_studio PATH/TO/label-studio [--items 100000]

Install `label-studio==1.23.2` in an environment of its own. Both servers are started here on their defaults, with
SQLite, on loopback and in throw-away folders, and only one of them runs at a time.
"""

import argparse
import itertools
import json
import os
import random
import secrets
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Protocol

import requests

from tests.servers import Api, Togaki, add_project, free_port, wait_for

PEOPLE = ["A man", "A woman", "The boy", "A girl", "The cook", "Two dancers", "The coach", "An old man"]
DEEDS = ["slices", "lifts", "paints", "carries", "washes", "throws", "wraps", "measures", "drops", "polishes"]
THINGS = ["an onion", "the fence", "a box", "the ball", "a plate", "the rope", "a chair", "the window", "a drum"]
RARE_WORD = "accordion"  # in one text of a hundred
SENTENCES = ["A man slices an onion."]
ANNOTATORS = 8
SHIFT_SECONDS = 20


def texts(count: int, seed: int) -> list[str]:
    pick = random.Random(seed).choice
    return [
        f"{pick(PEOPLE)} {pick(DEEDS)} {pick(THINGS) if n % 100 else f'the {RARE_WORD}'} and {pick(DEEDS)} it, {n}."
        for n in range(count)
    ]


class Tool(Protocol):
    def new_project(self) -> int: ...
    def load(self, project: int, captions: list[str], labelled: bool) -> None: ...
    def annotator(self, project: int) -> tuple[Callable[[], int], Callable[[int], object]]: ...
    def search(self, project: int, word: str = RARE_WORD) -> int: ...
    def export(self, project: int) -> bytes: ...


class TogakiTool:
    def __init__(self, server: Togaki) -> None:
        self.server, self.admin = server, server.administrator()

    def new_project(self) -> int:
        return int(add_project(self.admin, "descriptions").id)

    def load(self, project: int, captions: list[str], labelled: bool) -> None:
        extra = {"sentences": SENTENCES} if labelled else {}
        # Four captions a video, as in ActivityNet.
        rows = ({"id": str(n), "video": f"v{n // 4}", "caption": text} | extra for n, text in enumerate(captions))
        file = ("captions.jsonl", "\n".join(map(json.dumps, rows)))
        job = self.admin.post(f"projects/{project}/imports/", files={"files": file}).json()["job"]
        state = lambda: self.admin.get(f"projects/{project}/jobs/{job}/").json()["state"]  # noqa: E731
        wait_for(lambda: state() not in ("queued", "running"), 600)
        assert state() == "finished"

    def annotator(self, project: int) -> tuple[Callable[[], int], Callable[[int], object]]:
        name = f"annotator-{secrets.token_hex(3)}"
        token = self.server.command("user", "add", name, "--project", project, "--role", "annotator")[0]["token"]
        api = Api(f"{self.server.url}/api/projects/{project}/", token)
        return (
            lambda: api.post("next/").json()["id"],
            lambda cue: api.post("descriptions/", json={"cue": cue, "sentences": SENTENCES}),
        )

    def search(self, project: int, word: str = RARE_WORD) -> int:
        return int(self.admin.get(f"projects/{project}/search/", params={"q": word, "page_size": 30}).json()["count"])

    def export(self, project: int) -> bytes:
        return self.admin.get(f"projects/{project}/export/labels/").content


class LabelStudio:
    FORM = '<View><Text name="text" value="$text"/><TextArea name="actions" toName="text"/></View>'
    ANSWER = [{"from_name": "actions", "to_name": "text", "type": "textarea", "value": {"text": SENTENCES}}]

    def __init__(self, url: str, token: str) -> None:
        self.url, self.admin = url, Api(f"{url}/api/", token)

    def new_project(self) -> int:
        return int(
            self.admin.post("projects/", json={"title": secrets.token_hex(4), "label_config": self.FORM}).json()["id"]
        )

    def load(self, project: int, captions: list[str], labelled: bool) -> None:
        extra = {"annotations": [{"result": self.ANSWER}]} if labelled else {}
        self.admin.post(f"projects/{project}/import", json=[{"data": {"text": text}} | extra for text in captions])

    def annotator(self, project: int) -> tuple[Callable[[], int], Callable[[int], object]]:
        with requests.Session() as browser:
            page = f"{self.url}/user/signup/"
            person = {"email": f"{secrets.token_hex(4)}@example.com", "password": secrets.token_urlsafe(16)}
            csrf = browser.get(page).cookies["csrftoken"]
            browser.post(page, person | {"csrfmiddlewaretoken": csrf}, allow_redirects=False)
            api = Api(f"{self.url}/api/", browser.get(f"{self.url}/api/current-user/token").json()["token"])
        return (
            lambda: api.post(f"dm/actions?id=next_task&project={project}", json={}).json()["id"],
            lambda task: api.post(f"tasks/{task}/annotations?project={project}", json={"result": self.ANSWER}),
        )

    def search(self, project: int, word: str = RARE_WORD) -> int:
        rule = {"filter": "filter:tasks:data.text", "operator": "contains", "type": "String", "value": word}
        query = json.dumps({"filters": {"conjunction": "and", "items": [rule]}})
        asked = {"project": str(project), "page": "1", "page_size": "30", "query": query}
        return int(self.admin.get("tasks", params=asked).json()["total"])

    def export(self, project: int) -> bytes:
        return self.admin.get(f"projects/{project}/export?exportType=JSON").content


@contextmanager
def togaki() -> Iterator[Tool]:
    with tempfile.TemporaryDirectory() as home, Togaki(home) as server:
        server.serve()
        yield TogakiTool(server)


@contextmanager
def label_studio(program: str) -> Iterator[Tool]:
    port, token = free_port(), secrets.token_hex(20)
    silent = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "FEATURE_FLAGS_OFFLINE": "true"}
    environment = os.environ | silent | {"SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": "", "PYTHONPATH": ""}
    with tempfile.TemporaryDirectory() as home:
        command = [program, "start", "--internal-host", "127.0.0.1", "--port", str(port), "--no-browser"]
        command += ["--data-dir", home, "--username", "admin@example.com", "--password", secrets.token_hex(8)]
        command += ["--user-token", token, "--enable-legacy-api-token"]
        quiet = subprocess.DEVNULL
        server = subprocess.Popen(
            command, env=environment, cwd=home, stdout=quiet, stderr=quiet, start_new_session=True
        )
        try:
            wait_for(lambda: requests.get(f"http://127.0.0.1:{port}/health").ok, 600, pause=1)
            yield LabelStudio(f"http://127.0.0.1:{port}", token)
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def shift(take: Callable[[], int], submit: Callable[[int], object]) -> tuple[set[int], int, int]:
    """Work without a pause. Returns the items given, the submits and the errors."""
    given, submits, errors, end = set(), 0, 0, time.monotonic() + SHIFT_SECONDS
    while time.monotonic() < end:
        try:
            given.add(item := take())
            submit(item)
            submits += 1
        except (AssertionError, OSError):
            errors += 1
    return given, submits, errors


def submits_during_import(tool: Tool, project: int, captions: list[str]) -> dict[str, float]:
    """An annotator submits ten times a second in one project while another is imported."""
    take, submit = tool.annotator(project)
    waits = []
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(seconds, tool.load, tool.new_project(), captions, False)
        while not importing.done():
            waits.append(seconds(submit, take()))
            time.sleep(0.1)
    p95 = statistics.quantiles(waits, n=20, method="inclusive")[-1]
    return {"import_beside_annotator_s": importing.result(), "submit_during_import_p95_ms": 1000 * p95}


def measure(tool: Tool, items: int) -> dict[str, float]:
    tool.load(tool.new_project(), texts(100, seed=3), False)  # so that neither is timed while it loads its code
    project = tool.new_project()
    figures = {"import_s": seconds(tool.load, project, texts(items, seed=0), False)}

    take, submit = tool.annotator(project)
    rounds = [seconds(lambda: submit(take())) for _ in range(110)][10:]
    figures["next_plus_submit_ms"] = 1000 * statistics.median(rounds)
    figures["search_matches"] = tool.search(project)
    figures["search_ms"] = 1000 * statistics.median(seconds(tool.search, project) for _ in range(21))

    labelled = tool.new_project()
    tool.load(labelled, texts(items // 10, seed=1), True)
    figures["export_s"] = statistics.median(seconds(tool.export, labelled) for _ in range(3))

    team = [tool.annotator(project) for _ in range(ANNOTATORS)]
    began = time.perf_counter()
    with ThreadPoolExecutor(ANNOTATORS) as pool:
        given, submits, errors = zip(*pool.map(lambda person: shift(*person), team), strict=True)
    figures["team_submits_a_second"] = sum(submits) / (time.perf_counter() - began)
    figures["team_errors"] = sum(errors)
    figures["team_items_given_twice"] = sum(n > 1 for n in Counter(itertools.chain(*given)).values())
    if isinstance(tool, TogakiTool):
        figures |= submits_during_import(tool, project, texts(items, seed=2))
    print(json.dumps(figures), file=sys.stderr)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("label_studio", nargs="?", help="the label-studio program; without it only Togaki is timed")
    parser.add_argument("--items", type=int, default=100_000)
    arguments = parser.parse_args()
    with togaki() as tool:
        ours = measure(tool, arguments.items)
    theirs: dict[str, float] = {}
    if arguments.label_studio:
        with label_studio(arguments.label_studio) as tool:
            theirs = measure(tool, arguments.items)
        theirs["import_beside_annotator_s"] = theirs["import_s"]
    for name, value in ours.items():
        row = {"measure": name, "togaki": round(value, 2)}
        if name in theirs:
            row["label_studio"] = round(theirs[name], 2)
            if name.endswith(("_s", "_ms", "_second")):
                row["times_faster"] = round((theirs[name] / value) ** (-1 if name.endswith("_second") else 1), 1)
        print(json.dumps(row))


if __name__ == "__main__":
    main()
