"""CPU time of importing Japanese SRT files, which are cleaned, joined into sentences and indexed.

    python benchmarks/import_speed.py [--cues 100000]

The files are copies of the twelve programmes in ../shared/data/ja/programmes. The command's start-up, which a running
worker does not pay, is the time of importing a single programme.
"""

import argparse
import json
import tempfile
from pathlib import Path

from scale import write_archive
from transfer_memory import ROOT, measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cues", type=int, default=100_000)
    cues = parser.parse_args().cues
    with tempfile.TemporaryDirectory() as home:
        seconds = {}
        for project, (name, size) in enumerate({"start_up": 1, "command": cues}.items(), 1):
            write_archive(folder := Path(home) / name, size)
            measured(home, ROOT / "manage.py", "project", "add", name, "--task", "segments")
            seconds[name] = measured(home, ROOT / "manage.py", "import", project, folder)["cpu_s"]
    print(json.dumps({"cues": cues} | seconds | {"work": round(seconds["command"] - seconds["start_up"], 1)}))


if __name__ == "__main__":
    main()
