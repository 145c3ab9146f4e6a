"""What importing and scanning real caption files costs, in CPU time against a floor and in bytes.

    python -m benchmarks.archive FOLDER [--files 60] [--runs FOLDER] [--profile PREFIX]

FOLDER holds Japanese SRT files, of which a seeded sample is taken. The floor is fugashi cutting every cue's cleaned
text into words once, with no word's features read. It is the quickest of three tries after each step. The database is
SQLite, and the classifiers are the starters. All runs in one process, as in a worker that has already started: 20
other files warm it up.
"""

import argparse
import cProfile
import json
import os
import random
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from togaki.cli import main as togaki

ARCHIVE = 590_000
WARM_UP = 20


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def command(*arguments: object) -> None:
    with redirect_stdout(None):
        togaki([str(argument) for argument in arguments])


def copy_files(paths: list[Path], folder: Path) -> Path:
    folder.mkdir()
    for number, path in enumerate(paths):
        shutil.copy(path, folder / f"{folder.name}-{number:05}.srt")
    return folder


def work() -> None:
    from annotator.jobs.models import Job, State
    from annotator.jobs.running import run_job

    while job := Job.objects.filter(state=State.QUEUED).last():
        run_job(job.pk)
    assert not Job.objects.filter(state=State.FAILED).exists()


def database_bytes() -> int:
    from django.db import connection

    with connection.cursor() as cursor:
        names = ("page_count", "freelist_count", "page_size")
        pages, free, size = (cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in names)
    return (pages - free) * size


def keep_starters(folder: Path) -> None:
    from annotator.projects.models import Project
    from annotator.runs.archives import archive_name
    from annotator.runs.services import start_training

    folder.mkdir(parents=True)
    for category in Project.objects.get().categories.all():
        run = start_training(category.project, {"samples": True}, category=category, promote=False, by=None)
        work()
        shutil.copy(Path(os.environ["TOGAKI_HOME"], "files", archive_name(run)), folder / f"{category.name}.zip")


def measure(paths: list[Path], scratch: Path, starters: Path, profile: str | None) -> None:
    from django.core.files import File

    from annotator.corpus.models import Cue
    from annotator.gazetteer.places import gazetteer
    from annotator.projects.models import Project
    from annotator.runs.models import Run, Suggestion
    from annotator.runs.services import promote_run, upload_run
    from annotator.text.japanese import tagger
    from annotator.transfer.corrections import drop_scans

    def step(name: str, action: Callable[[], object]) -> float:
        before, profiler = database_bytes(), cProfile.Profile()
        seconds = cpu_seconds(partial(profiler.runcall, action) if profile else action)
        if profile:
            profiler.dump_stats(f"{profile}.{name}")
        grown, programmes = database_bytes() - before, project.programmes.count()
        texts, cut = list(Cue.objects.filter(track__project=project).values_list("text", flat=True)), tagger()
        floor = min(cpu_seconds(lambda: sum(len(cut(text)) for text in texts)) for _ in range(3))
        figures = {
            "programmes": programmes,
            "cues": len(texts),
            "suggestions": Suggestion.objects.filter(run__project=project).count(),
            "cpu_s": seconds,
            "floor_s": floor,
            "times_the_floor": seconds / floor,
            "bytes_a_cue": grown / len(texts),
            "archive_cpu_hours": seconds / programmes * ARCHIVE / 3600,
            "archive_gb": grown / programmes * ARCHIVE / 1e9,
        }
        print(json.dumps({"step": name} | {key: round(value, 2) for key, value in figures.items()}), flush=True)
        return seconds

    def scan(*runs: Run) -> None:
        for run in runs:
            promote_run(run, by=None)
        work()

    def add_starters() -> list[Run]:
        for name in ("place", "person"):
            with (starters / f"{name}.zip").open("rb") as file:
                upload_run(project, File(file), by=None)
        work()
        return list(project.runs.order_by("pk"))

    command("project", "add", "Warm-up", "--task", "segments")
    if not starters.exists():
        keep_starters(starters)
    project = Project.objects.get()
    command("import", project.pk, copy_files(paths[:WARM_UP], scratch / "first"))
    add_starters()
    gazetteer().towns_with("本町")

    command("project", "add", "Archive", "--task", "segments")
    project = Project.objects.latest("pk")
    place, person = add_starters()
    project.runs.update(is_promoted=False)
    step("import", partial(command, "import", project.pk, copy_files(paths[WARM_UP:], scratch / "sample")))
    one = step("scan", partial(scan, place))
    drop_scans(project.pk, list(project.tracks.values_list("pk", flat=True)))
    two = step("scan_two_categories", partial(scan, place, person))
    print(json.dumps({"a_second_category_adds": round(two / one - 1, 2)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=60)
    parser.add_argument("--runs", type=Path, help="keep the trained starters here, or use those that are")
    parser.add_argument("--profile", metavar="PREFIX", help="write each step's cProfile, which slows it")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.rglob("*.srt"))
    random.Random(0).shuffle(paths)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ.update(TOGAKI_HOME=str(scratch / "home"), TOGAKI_DATABASE_URL="", TOGAKI_REDIS_URL="")
        command("project", "list")
        measure(paths[: WARM_UP + arguments.files], scratch, arguments.runs or scratch / "runs", arguments.profile)


if __name__ == "__main__":
    main()
