"""A running Togaki with an archive of real caption files.

    python -m benchmarks.whole_archive CASE FOLDER [--files N] [--postgresql] [--label-studio PROGRAM]

workers  imports the same files on one worker and on two, on SQLite and on PostgreSQL with S3
beside   times an annotator's saves and a one-file import, during an import, a scan and a bulk accept
long     imports, serves and corrects one programme of 500, 5,000 and 50,000 cues
pages    times pages with a tenth of the files imported and scanned, and then with all

FOLDER holds Japanese caption files. The servers are started here, and share this machine's cores with the client.
"""

import argparse
import io
import json
import os
import random
import statistics
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count, islice
from pathlib import Path

import psutil
import psycopg

from annotator.formats import read_cues
from annotator.formats.timecodes import clock
from annotator.text.messages import InputError
from benchmarks.versus_label_studio import label_studio, seconds
from tests.servers import Api, ObjectStore, Postgres, Redis, Togaki, add_project, wait_for

PAGES = [
    *(
        "",
        "programmes/",
        "programmes/20/",
        "programmes/20/timeline/",
        "entries/",
        "names/",
        "imports/",
        "jobs/",
        "runs/",
    ),
    *("label/", "team/", "export/", "review/", "review/?order=random", "review/bulk/", "review/decisions/"),
    *("search/?q=の", "search/?q=京都", "search/?q=出雲+神話", "search/?q=の&programme=20", "search/?q=新幹線"),
]
HOURS = 12 * 3600
CAPTIONS = (".srt", ".ass", ".ssa")


def say(**figures: object) -> None:
    rounded = {name: round(value, 2) if isinstance(value, float) else value for name, value in figures.items()}
    print(json.dumps(rounded, ensure_ascii=False), flush=True)


@contextmanager
def installation(postgresql: bool, s3: bool = False) -> Iterator[Togaki]:
    with ExitStack() as stack:
        variables = {"OMP_NUM_THREADS": "1", "TOGAKI_WORKER_TIMEOUT": "300"}
        if postgresql:
            variables["TOGAKI_DATABASE_URL"] = stack.enter_context(Postgres()).url
            variables["TOGAKI_REDIS_URL"] = stack.enter_context(Redis()).url
        if s3:
            variables |= stack.enter_context(ObjectStore()).variables
        yield stack.enter_context(Togaki(stack.enter_context(tempfile.TemporaryDirectory()), **variables))


def database_processes(togaki: Togaki) -> list[psutil.Process]:
    if url := togaki.environment.get("TOGAKI_DATABASE_URL"):
        with psycopg.connect(url, application_name="benchmark") as connection:
            others = "backend_type = 'client backend' AND application_name <> 'benchmark'"
            return [
                psutil.Process(pid) for (pid,) in connection.execute(f"SELECT pid FROM pg_stat_activity WHERE {others}")
            ]
    return []


def zipped(paths: Sequence[Path]) -> dict[str, bytes]:
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for path in paths:
            archive.write(path, f"{path.parent.name}/{path.name}")
    return {"archive.zip": stream.getvalue()}


def finish(api: Api, job_id: int, pause: float = 0.2) -> None:
    job = wait_for(lambda: (job := api.job(job_id))["ended_at"] and job, HOURS, pause)
    assert job["state"] == "finished", job["error"]


def take(api: Api, files: dict[str, bytes], pause: float = 0.2) -> None:
    finish(api, api.upload(files), pause)


def settle(api: Api) -> None:
    wait_for(lambda: all(job["ended_at"] for job in api.get("jobs/").json()["results"]), HOURS, pause=3)


def starter(api: Api) -> int:
    run = api.post("runs/", json={"promote": False, "options": {"samples": True}}).json()["id"]
    settle(api)
    return int(run)


def workers(paths: list[Path], arguments: argparse.Namespace) -> None:
    warm_up, timed, times = paths[:80], paths[80 : 80 + (arguments.files or 250)], {}
    for name, postgresql, shares in (("sqlite", False, 1), ("sqlite", False, 2), ("postgresql_s3", True, 1)):
        with installation(postgresql, s3=postgresql) as togaki:
            togaki.start("web", "--port", str(togaki.port), "--processes", "1")
            wait_for(lambda: togaki.workers() == 0)
            for _ in range(shares):
                togaki.start("worker", "short")
            wait_for(lambda shares=shares: togaki.workers() == shares)
            api = add_project(togaki.administrator(), "segments")
            take(api, zipped(warm_up))
            times[name, shares] = seconds(take, api, zipped(timed), 0.5)
            say(database=name, workers=shares, files=len(timed), seconds=times[name, shares])
    one = times["sqlite", 1]
    say(two_workers_times_faster=one / times["sqlite", 2], postgresql_s3_times_slower=times["postgresql_s3", 1] / one)
    if arguments.label_studio:
        texts = [cue.raw for cue in cues_of(timed)]
        with label_studio(arguments.label_studio) as tool:
            tool.load(tool.new_project(), texts[:100], False)
            theirs = seconds(tool.load, tool.new_project(), texts, False)
        say(
            cues=len(texts),
            label_studio_seconds=theirs,
            times_faster=[round(theirs / times["sqlite", n], 2) for n in (1, 2)],
        )


def cues_of(paths: Sequence[Path]) -> Iterator:
    for path in paths:
        try:
            yield from read_cues(path.name, path.read_bytes())
        except InputError:
            continue


def saving(api: Api, work: Callable[[], object]) -> dict[str, float]:
    """An annotator saves a mark five times a second, while the work goes on."""
    rows = api.get(f"programmes/{api.get('programmes/').json()['results'][0]['id']}/sentences/").json()["results"]
    programme, waits = api.get("programmes/").json()["results"][0]["id"], []
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(seconds, work)
        for number in count():
            row = rows[number % len(rows)]
            mark = {name: row[name] for name in ("first_cue", "start_offset", "last_cue", "end_offset")}
            mark |= {"programme": programme, "label": "negative", "key": row["text"][:1], "category": "place"}
            began = time.perf_counter()
            saved = api.post("marks/", json=mark).json()["id"]
            waits.append(1000 * (time.perf_counter() - began))
            api.delete(f"marks/{saved}/")
            time.sleep(0.2)
            if working.done() and number:
                break
    p95 = statistics.quantiles(waits, n=20, method="inclusive")[-1]
    return {"seconds": working.result(), "saves": len(waits), "save_p95_ms": p95, "slowest_save_ms": max(waits)}


def beside(paths: list[Path], arguments: argparse.Namespace) -> None:
    with installation(arguments.postgresql) as togaki:
        togaki.serve("--workers", "2")
        api = add_project(togaki.administrator(), "segments")
        take(api, zipped(paths[:1]))
        run, singles = starter(api), iter(paths[1:9])

        def one_file(during: str) -> None:
            time.sleep(6)
            say(one_file_during=during, seconds=seconds(take, api, {f"{during}.srt": next(singles).read_bytes()}))

        def importing() -> None:
            job = api.upload(zipped(paths[9 : 9 + (arguments.files or 995)]))
            one_file("import")
            finish(api, job, 1)

        def scanning() -> None:
            began = time.perf_counter()
            api.post(f"runs/{run}/promote/")
            wait_for(lambda: api.count("suggestions/"), HOURS, 0.5)
            say(first_suggestion_seconds=time.perf_counter() - began)
            one_file("scan")
            settle(api)

        def accepting() -> None:
            finish(api, api.post("batches/", json={"run": run, "min_score": 0}).json()["job"])

        for work in (importing, scanning, accepting):
            say(during=work.__name__, **saving(api, work))


def long(paths: list[Path], arguments: argparse.Namespace) -> None:
    def srt(texts: Sequence[str]) -> bytes:
        return "\n".join(f"{clock(3 * at)} --> {clock(3 * at + 2)}\n{text}\n" for at, text in enumerate(texts)).encode()

    every = [cue.text for cue in islice((cue for cue in cues_of(paths) if cue.text), 50_000)]
    with installation(arguments.postgresql) as togaki:
        togaki.serve()
        administrator = togaki.administrator()
        take(other := add_project(administrator, "segments"), zipped(paths[-1:]))
        for size in (500, 5000, 50_000):
            api, texts = add_project(administrator, "segments"), every[:size]
            figures = {"import_s": seconds(take, api, {"long.srt": srt(texts)})}
            figures["first_next_s"] = seconds(api.post, "next/")
            settle(api)
            for at in (size // 4, size // 2):
                texts[at] += "でした"
            corrected = saving(other, lambda api=api, texts=texts: take(api, {"long.srt": srt(texts)}))
            largest = max(one.memory_info().rss for one in psutil.Process(togaki.processes[0].pid).children(True))
            say(cues=size, **figures, correction_s=corrected.pop("seconds"), **corrected, largest_mb=largest >> 20)


def pages(paths: list[Path], arguments: argparse.Namespace) -> None:
    paths = paths[: arguments.files]
    with installation(arguments.postgresql) as togaki:
        server = psutil.Process(togaki.serve("--processes", "1").pid)
        person = togaki.command("user", "add", "admin", "--admin")[0]
        api = add_project(Api(f"{togaki.url}/api/", person["token"]), "segments")
        browser, run = togaki.sign_in("admin", person["password"]), starter(api)
        api.post(f"runs/{run}/promote/")
        archive, times = togaki.home / "archive", []

        def cpu_seconds(processes: Sequence[psutil.Process]) -> float:
            return sum(sum(one.cpu_times()[:2]) for one in processes if one.is_running())

        def milliseconds(page: str) -> float:
            """Of CPU time, in the web server and the database, after two requests that warm them."""
            for number in range(12):
                if number == 2:
                    serving = [*togaki.child("web").children(), *database_processes(togaki)]
                    began = cpu_seconds(serving)
                assert browser.get(f"{togaki.url}/projects/{api.id}/{page}").status_code == 200, page
            return 100 * (cpu_seconds(serving) - began)

        for some in (paths[: len(paths) // 10], paths[len(paths) // 10 :]):
            for path in some:
                (folder := archive / path.parent.relative_to(arguments.folder)).mkdir(parents=True, exist_ok=True)
                (folder / path.name).symlink_to(path.resolve())
            began = time.perf_counter()
            lines = [
                json.loads(line) for line in togaki.attempt("imports", "sync", api.id, archive).stdout.splitlines()
            ]
            settle(api)
            totals = {name: sum(line[name] for line in lines) for name in ("files", "failed", "programmes", "cues")}
            cpu = cpu_seconds(server.children(True)) + os.times().children_user
            size = sum(path.stat().st_size for path in togaki.home.glob("togaki.sqlite3"))
            say(**totals, seconds=time.perf_counter() - began, cpu_s_so_far=cpu, sqlite_mb=size >> 20)
            api.post("batches/", json={"run": run, "min_score": 0.6})
            settle(api)
            say(entries=api.count("entries/"), suggestions=api.count("suggestions/"))
            times.append({page: milliseconds(page) for page in PAGES})
        for page in PAGES:
            say(page=page, tenth_ms=times[0][page], whole_ms=times[1][page], ratio=times[1][page] / times[0][page])


def main() -> None:
    cases = {case.__name__: case for case in (workers, beside, long, pages)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", choices=cases)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--label-studio", metavar="PROGRAM")
    arguments = parser.parse_args()
    paths = sorted(path for path in arguments.folder.rglob("*") if path.suffix in CAPTIONS and path.is_file())
    random.Random(0).shuffle(paths)
    cases[arguments.case](paths, arguments)


if __name__ == "__main__":
    main()
