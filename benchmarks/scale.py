"""CPU time of list, queue and search pages at 1,000,000 cues against 100,000. Target: at most 2.

    python benchmarks/scale.py [--sizes 100000 1000000]

The archive is copies of the twelve programmes in ../shared/data/ja/programmes. A small real run scans the twelve, each
copy gets its original's suggestions, and the better half of them is accepted in bulk. Each size has a database of its
own and a process that serves it, and the two take turns, so that a busy machine slows both alike. The peak memory of
the import, and of an export of every entry, is reported too.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from transfer_memory import ROOT, measured

PROGRAMMES = ROOT.parent / "shared" / "data" / "ja" / "programmes"
PAGES = [
    "programmes/",
    "programmes/20/",
    "programmes/20/timeline/",
    "entries/",
    "review/decisions/",
    "review/",
    "review/?order=random",
    "review/?programme=20",
    "search/?q=の",
    "search/?q=京都",
    "search/?q=出雲+神話",
    "search/?q=の&programme=20",
    "search/?q=新幹線",
]
ROUNDS = 21


def write_archive(folder: Path, cues: int) -> None:
    originals = [path.read_bytes() for path in sorted(PROGRAMMES.glob("*.srt"))]
    folder.mkdir()
    number = 0
    while cues > 0:
        original = originals[number % len(originals)]
        # A last cue of its own, or the copy would be known as the same file.
        closing = f"\n\n9999\n09:00:00,000 --> 09:00:01,000\nNo. {number}\n"
        (folder / f"{number:05}.srt").write_bytes(original + closing.encode())
        cues -= original.count(b"-->") + 1
        number += 1


def suggest_and_accept() -> None:
    from django.db import transaction

    from annotator.accounts.models import User
    from annotator.jobs.models import Job, State
    from annotator.jobs.running import run_job
    from annotator.projects.models import Project
    from annotator.review.batches import accept_above
    from annotator.review.services import accept_suggestion
    from annotator.runs.interface import model_app
    from annotator.runs.models import Suggestion
    from annotator.runs.scanning import suggestions_stored
    from annotator.runs.services import start_training
    from annotator.text.progress import SILENT

    def work() -> None:
        while job := Job.objects.filter(state=State.QUEUED).last():
            run_job(job.pk)

    project, editor = Project.objects.get(), User.objects.create(username="editor", is_superuser=True)
    small = {"samples": True, "particles": 40, "steps": 30, "pool": 600, "folds": 2}
    run = start_training(project, small, promote=False, by=None)
    work()
    project.runs.update(is_promoted=True)
    run.refresh_from_db()
    tracks = list(project.tracks.order_by("programme__title"))
    originals = tracks[: len(list(PROGRAMMES.glob("*.srt")))]
    found = [list(model_app(run.task).suggest(run, [one], SILENT)) for one in originals]
    for number, track in enumerate(tracks):
        cues = list(track.cues.values_list("pk", flat=True))
        copies = [
            Suggestion(
                **one.segment_fields()
                | {"track_id": track.pk}
                | {"first_cue_id": cues[one.first_cue.position], "last_cue_id": cues[one.last_cue.position]},
                **{name: getattr(one, name) for name in ("run", "score", "key", "evidence")},
            )
            for one in found[number % len(originals)]
        ]
        with transaction.atomic():
            suggestions_stored.send(Suggestion, run=run, suggestions=Suggestion.objects.bulk_create(copies))
    for suggestion in run.suggestions.all()[:60]:
        accept_suggestion(suggestion, by=editor)
    accept_above(run, statistics.median(one.score for each in found for one in each), by=editor)
    work()


def export() -> None:
    from annotator.exports.services import export_entries
    from annotator.projects.models import Project

    sys.stdout.buffer.writelines(export_entries(Project.objects.get(), "csv", by=None).chunks)


def serve() -> None:
    """Say what the archive holds, then answer each page named on standard input with the CPU seconds that it took."""
    from django.test import Client

    from annotator.accounts.models import User
    from annotator.corpus.models import Cue, Programme
    from annotator.review.models import Entry, OpenSuggestion

    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get())
    held = {model.__name__.lower(): model.objects.count() for model in (Cue, Programme, OpenSuggestion, Entry)}
    print(json.dumps(held), flush=True)
    for page in sys.stdin:
        began = time.process_time()
        assert client.get(f"/projects/1/{page.strip()}").status_code == 200, page
        print(time.process_time() - began, flush=True)


def build(home: Path, cues: int) -> dict[str, object]:
    write_archive(home / "archive", cues)
    measured(str(home), ROOT / "manage.py", "project", "add", "Scale", "--task", "segments")
    imported = measured(str(home), ROOT / "manage.py", "import", 1, home / "archive")
    shutil.rmtree(home / "archive")
    measured(str(home), __file__, "--step", "suggest_and_accept")
    return {"import": imported, "export": measured(str(home), __file__, "--step", "export")}


def compare(homes: list[Path]) -> None:
    servers = [
        subprocess.Popen(
            [sys.executable, __file__, "--step", "serve"],
            env=os.environ | {"TOGAKI_HOME": str(home), "PYTHONPATH": str(ROOT)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for home in homes
    ]

    def milliseconds(server: subprocess.Popen, page: str) -> float:
        print(page, file=server.stdin, flush=True)
        return 1000 * float(server.stdout.readline())

    for server in servers:
        print(server.stdout.readline(), end="")
    for page in PAGES:
        rounds = [[milliseconds(server, page) for server in servers] for _ in range(ROUNDS)]
        small, large = (statistics.median(times) for times in zip(*rounds, strict=True))
        figures = {"page": page, "small_ms": round(small, 1), "large_ms": round(large, 1)}
        print(json.dumps(figures | {"ratio": round(large / small, 2)}, ensure_ascii=False), flush=True)
    for server in servers:
        server.communicate()


def main() -> None:
    steps = {step.__name__: step for step in (suggest_and_accept, export, serve)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="build the two databases here, or use those that are")
    parser.add_argument("--step", choices=steps, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        import django

        os.environ["DJANGO_SETTINGS_MODULE"] = "togaki.settings"
        django.setup()
        steps[arguments.step]()
        return
    with tempfile.TemporaryDirectory() as scratch:
        homes = [(arguments.keep or Path(scratch)) / str(size) for size in arguments.sizes]
        for home, size in zip(homes, arguments.sizes, strict=True):
            if not home.exists():
                home.mkdir(parents=True)
                print(json.dumps({"cues": size} | build(home, size)), flush=True)
        compare(homes)


if __name__ == "__main__":
    main()
