"""How PostgreSQL plans Togaki's queries for a very large number of programmes.

    python -m benchmarks.many_programmes FOLDER [--programmes 590000] [--plans FILE]

It imports and scans 50 of the folder's Japanese caption files, and copies their programmes, tracks and scans, without
their text, up to a tenth of that number and then to all of it. Each time it asks for the pages and does everyday work.
The plan of every statement that takes over 100 ms at full size is written to FILE.
"""

import argparse
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psycopg

from benchmarks.versus_label_studio import seconds
from benchmarks.whole_archive import PAGES, installation, say, starter, take, zipped
from tests.servers import Api, add_project, wait_for

REAL, SPACING = 50, 100
# Each table, with the columns that number or name a copy. Every other column stays as it is.
COPIED = {
    "corpus_programme": {"id": "id + n", "external_id": "external_id || n", "title": "title || n"},
    "corpus_track": {"id": "id + n", "programme_id": "programme_id + n"},
    "transfer_source": {"id": "DEFAULT", "track_id": "track_id + n", "digest": "md5(digest || n)", "name": "name || n"},
    "runs_scan": {"id": "DEFAULT", "track_id": "track_id + n"},
}


def copy_programmes(database: psycopg.Connection, wanted: int) -> None:
    (count, last), *_ = database.execute("SELECT count(*), max(id) FROM corpus_programme")
    first = (last // SPACING + 1) * SPACING
    numbers = f"generate_series({first}, {first + (wanted - count) // REAL * SPACING - 1}, {SPACING}) n"
    database.execute("SET session_replication_role = replica")  # Checking foreign keys takes most of the time.
    for table, changed in COPIED.items():
        columns = [column.name for column in database.execute(f"TABLE {table} LIMIT 0").description or ()]
        values = {name: changed.get(name, name) for name in columns if changed.get(name) != "DEFAULT"}
        real = f"{'track_id' if 'track_id' in columns else 'id'} <= {REAL}"
        database.execute(
            f"INSERT INTO {table} ({', '.join(values)}) "
            f"SELECT {', '.join(values.values())} FROM {numbers}, {table} WHERE {real}"
        )
        if "id" in columns:
            database.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")
    database.execute("VACUUM ANALYZE")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--programmes", type=int, default=590_000)
    parser.add_argument("--plans", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.rglob("*.srt"))
    random.Random(0).shuffle(paths)
    with (
        installation(postgresql=True) as togaki,
        psycopg.connect(togaki.environment["TOGAKI_DATABASE_URL"], autocommit=True) as database,
    ):
        database.execute("ALTER ROLE togaki SET session_preload_libraries = auto_explain")
        database.execute("ALTER ROLE togaki SET auto_explain.log_min_duration = 100")
        log = Path(*next(database.execute("SHOW data_directory"))).with_name("log")
        togaki.serve("--processes", "1")
        person = togaki.command("user", "add", "admin", "--admin")[0]
        api = add_project(Api(f"{togaki.url}/api/", person["token"]), "segments")
        browser, singles = togaki.sign_in("admin", person["password"]), iter(paths[REAL:])
        take(api, zipped(paths[:REAL]))
        api.post(f"runs/{starter(api)}/promote/")
        later = starter(api)

        def import_and_scan() -> None:
            take(api, zipped([next(singles)]), 0.05)
            wait_for(lambda: all(job["ended_at"] for job in api.get("jobs/").json()["results"]), 600)

        def get(page: str) -> None:
            browser.get(f"{togaki.url}/projects/{api.id}/{page}").raise_for_status()

        work: dict[str, Callable[[], object]] = {page: partial(get, page) for page in PAGES}
        work |= {f"GET {route}": partial(api.get, route) for route in ("programmes/", "tracks/", "dashboard/")}
        work |= {f"POST {route}": partial(api.post, route) for route in ("next/", "suggestions/next/")}
        work["POST next/, a programme"] = partial(api.post, "next/", json={"whole_programme": True})
        work["importing and scanning one file"] = import_and_scan
        times = []
        for size in (arguments.programmes // 10, arguments.programmes):
            copy_programmes(database, size)
            read = log.stat().st_size
            times.append({name: 1000 * min(seconds(each) for _ in range(2)) for name, each in work.items()})
        for name in work:
            say(work=name, tenth_ms=times[0][name], whole_ms=times[1][name], ratio=times[1][name] / times[0][name])
        api.post(f"runs/{later}/promote/")
        say(first_suggestion_of_a_new_run_s=seconds(wait_for, lambda: api.count(f"suggestions/?run={later}"), 600, 0.5))
        if arguments.plans:
            arguments.plans.write_bytes(log.read_bytes()[read:])


if __name__ == "__main__":
    main()
