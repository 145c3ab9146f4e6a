"""A scan with one worker and with two, each with a home of its own.

python -m benchmarks.scan_workers

It starts PostgreSQL, Redis and SeaweedFS (`weed` must be on the PATH), which share this machine's cores.
"""

import argparse
import json
import tempfile
from contextlib import ExitStack
from datetime import datetime
from itertools import cycle, islice
from pathlib import Path

from benchmarks.classifier_data import DATA
from tests.servers import Api, ObjectStore, Postgres, Redis, Togaki, add_project, wait_for


def programmes(count: int) -> dict[str, str]:
    """Copies of the sample programmes, each with a last cue of its own."""
    texts = [path.read_text("utf-8-sig").strip() for path in sorted((DATA / "programmes").glob("*.srt"))]
    return {
        f"copy{number}.srt": f"{text}\n\n9999\n03:00:00,000 --> 03:00:02,000\n第{number}回を終わります。\n"
        for number, text in enumerate(islice(cycle(texts), count))
    }


def seconds_of(api: Api, job_id: int) -> float:
    job = wait_for(lambda: (job := api.job(job_id))["ended_at"] and job, 3600, pause=2)
    assert job["state"] == "finished", job["error"]
    return (datetime.fromisoformat(job["ended_at"]) - datetime.fromisoformat(job["started_at"])).total_seconds()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--programmes", type=int, default=480)
    count = parser.parse_args().programmes
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres, redis, store = (stack.enter_context(server()) for server in (Postgres, Redis, ObjectStore))
        shared = {"TOGAKI_DATABASE_URL": postgres.url, "TOGAKI_REDIS_URL": redis.url, "OMP_NUM_THREADS": "1"}
        web, first, second = (
            stack.enter_context(Togaki(folder / name, **shared, **store.variables)) for name in ("web", "one", "two")
        )
        web.start("web", "--port", str(web.port), "--processes", "1")
        wait_for(lambda: web.workers() == 0)
        web.start("worker", "short")
        first.start("worker", "long")
        api = add_project(web.administrator(), "segments")
        runs = [api.post("runs/", json={"promote": False, "options": {"samples": True}}).json() for _ in range(2)]
        api.settle()

        def scan(run: dict) -> float:
            return seconds_of(api, api.post(f"runs/{run['id']}/scan/").json()["id"])

        seconds_of(api, api.upload(programmes(count)))
        alone = scan(runs[0])
        second.start("worker", "long")
        wait_for(lambda: web.workers() == 3)
        together = scan(runs[1])
        found = [api.count(f"suggestions/?run={run['id']}") for run in runs]
        assert found[0] == found[1] > 0

    figures = {
        "programmes": count,
        "suggestions": found[0],
        "one_worker_seconds": alone,
        "two_workers_seconds": together,
        "times_faster": alone / together,
    }
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
