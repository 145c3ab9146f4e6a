"""Peak memory and CPU time of import and export at two sizes. Flat memory is a ratio near 1.

    python benchmarks/transfer_memory.py [--sizes 100000 1000000]

Each step is a process of its own. The captions are one JSON Lines file, and one in ten has a description and an entry.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXPORTS = ["labels", "csv", "xlsx", "ebucore"]


def write_captions(path: Path, count: int) -> None:
    with path.open("w") as file:
        for n in range(count):
            caption = f"A man rows past buoy {n % 5000} and waves to the crowd."
            row = {"id": str(n), "video": f"v{n // 500}", "start": n % 500, "end": n % 500 + 1, "caption": caption}
            print(json.dumps(row if n % 10 else row | {"sentences": ["A man rows.", "A man waves."]}), file=file)


def measured(home: str, *arguments: object) -> dict[str, float]:
    environment = os.environ | {"TOGAKI_HOME": home, "PYTHONPATH": str(ROOT)}
    process = subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return {"peak_mb": round(usage.ru_maxrss / 1024), "cpu_s": round(usage.ru_utime + usage.ru_stime, 1)}


def step(name: str) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "togaki.settings"
    import django

    django.setup()
    from django.db import transaction

    from annotator.corpus.models import Cue
    from annotator.corpus.rows import insert_rows
    from annotator.exports.services import export_entries, export_labels
    from annotator.projects.models import Project, Task
    from annotator.review.models import Decision, Entry

    project = Project.objects.get()
    if name == "approve":
        names = ["track_id", "first_cue_id", "last_cue_id", "start", "end", "text"]
        cues = list(Cue.objects.exclude(descriptions=None).values_list("track", "pk", "id", "start", "end", "text"))
        shared = {"project": project, "start_offset": 0, "end_offset": 1}
        with transaction.atomic():
            decisions = insert_rows(Decision, names, cues, **shared, verdict="add")
            rows = [(*cue, pk) for cue, pk in zip(cues, decisions, strict=True)]
            insert_rows(Entry, [*names, "decision_id"], rows, **shared, wording="A man rows.")
    else:
        download = (
            export_labels(project, Task.DESCRIPTIONS, by=None)
            if name == "labels"
            else export_entries(project, name, by=None)
        )
        sys.stdout.buffer.writelines(download.chunks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[100_000, 1_000_000])
    parser.add_argument("--step", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        return step(arguments.step)
    results = []
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as home:
            write_captions(path := Path(home) / "captions.jsonl", size)
            measured(home, ROOT / "manage.py", "project", "add", "Memory", "--task", "descriptions")
            figures = {"import": measured(home, ROOT / "manage.py", "import", 1, path)}
            measured(home, __file__, "--step", "approve")
            figures |= {name: measured(home, __file__, "--step", name) for name in EXPORTS}
        print(json.dumps({"cues": size} | figures), flush=True)
        results.append(figures)
    small, large = results
    print(
        json.dumps(
            {"memory_ratio": {name: round(large[name]["peak_mb"] / small[name]["peak_mb"], 2) for name in small}}
        )
    )
    return None


if __name__ == "__main__":
    main()
