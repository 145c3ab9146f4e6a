import json
import re
import shutil
import subprocess
import zipfile

import pytest

from tests.clips import clip
from tests.servers import ROOT, Api, ObjectStore, Togaki, add_project, new_database, wait_for
from tests.system.conftest import started
from tests.system.material import ENGLISH, JAPANESE, QUICK_CLASSIFIER, files, programmes


def compose(folder=ROOT, **variables):
    program = shutil.which("docker-compose")
    if not program:
        pytest.skip("docker-compose is not on the PATH")
    command = [program, *["--env-file", "/dev/null"] * (folder == ROOT), "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


@pytest.fixture
def object_store():
    yield from started(ObjectStore())


def test_compose_file_has_no_default_secret():
    assert "set TOGAKI_SECRET_KEY" in compose(POSTGRES_PASSWORD="x").stderr
    assert "set POSTGRES_PASSWORD" in compose(TOGAKI_SECRET_KEY="x").stderr


def test_compose_passes_on_the_settings_in_dotenv(tmp_path):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    (tmp_path / ".env").write_text("TOGAKI_SECRET_KEY=x\nPOSTGRES_PASSWORD=x\nTOGAKI_TIME_ZONE=UTC\n")
    services = json.loads(compose(tmp_path).stdout)["services"]
    assert {services[name]["environment"]["TOGAKI_TIME_ZONE"] for name in ("web", "long-worker")} == {"UTC"}


def test_compose_commands_work_from_separate_homes_that_share_only_servers(tmp_path, postgres, redis, object_store):
    services = json.loads(compose(TOGAKI_SECRET_KEY="x", POSTGRES_PASSWORD="x").stdout)["services"]
    assert all("healthcheck" in service for service in services.values())
    shared = {"TOGAKI_DATABASE_URL": new_database(postgres.url), "TOGAKI_REDIS_URL": redis.url} | object_store.variables
    shared["TOGAKI_MEDIA_FOLDERS"] = "s3://togaki/tapes"
    web, short, long = (Togaki(tmp_path / name, **shared) for name in ("web", "short", "long"))
    with web, short, long:
        web.start(*services["web"]["command"], "--host", "127.0.0.1", "--port", str(web.port), "--processes", "1")
        wait_for(lambda: web.workers() == 0)
        short.start(*services["short-worker"]["command"])
        long.start(*services["long-worker"]["command"])
        api = add_project(web.administrator(), "segments")
        api.upload(files(JAPANESE, "places.jsonl") | programmes(2))
        api.settle()
        run = api.post("runs/", json={"options": QUICK_CLASSIFIER}).json()
        assert {job["state"] for job in api.settle()} == {"finished"}
        assert api.count("suggestions/") > 0
        assert api.get(f"runs/{run['id']}/download/").content.startswith(b"PK")
        programme = api.get("programmes/").json()["results"][0]["id"]
        api.put(f"programmes/{programme}/media/", files={"file": ("clip.mp4", clip())})
        browser = web.sign_in("aoi", web.command("user", "add", "aoi", "--admin")[0]["password"])
        media = f"{web.url}/projects/{api.id}/programmes/{programme}/media/file/"
        assert browser.get(media, headers={"Range": "bytes=2-4"}).content == clip()[2:5]
        object_store.client.put_object(Bucket="togaki", Key="tapes/a.ts", Body=clip("mpegts", shots=[30, 30]))
        api.put(f"programmes/{programme}/media/", json={"place": "s3://togaki/tapes/a.ts"})
        api.settle()
        shots = api.get(f"programmes/{programme}/shots/").json()["results"]
        assert [browser.get(web.url + shot["picture"]).content[:2] for shot in shots] == [b"\xff\xd8"] * 2
        assert long.command(*services["long-worker"]["healthcheck"]["test"][2:])[0]["status"] == "ok"
    assert any(name.startswith("runs/") for name in object_store.names())
    assert not list(tmp_path.glob("*/files"))


def test_sync_takes_an_s3_prefix_once(tmp_path, object_store):
    for number, (name, text) in enumerate(programmes(3).items()):
        object_store.client.put_object(Bucket="togaki", Key=f"{'tv' if number else 'tv-old'}/a/{name}", Body=text)
    togaki = Togaki(tmp_path, **object_store.variables)
    togaki.command("project", "add", "Archive", "--task", "segments")
    assert [row["programmes"] for row in togaki.command("imports", "sync", 1, "s3://togaki/tv")] == [2]
    assert togaki.command("imports", "sync", 1, "s3://togaki/tv/") == []
    assert re.fullmatch("s3://missing: .*\n", togaki.attempt("imports", "sync", 1, "s3://missing").stderr)


def everything(administrator):
    """What the API says of both projects."""
    routes = ["programmes/", "runs/", "entries/", "decisions/", "suggestions/", "search/?q=町", "search/?q=man"]
    return [
        administrator.get(f"projects/{project}/{route}").json()["results"]
        for project, labels in ((1, "marks/"), (2, "descriptions/"))
        for route in [*routes, labels]
    ]


def test_backup_of_a_running_sqlite_server_restores_into_postgresql(tmp_path, postgres):
    backup = tmp_path / "backup.zip"
    with Togaki(tmp_path / "old") as old:
        old.serve("--processes", "1")
        admin = old.administrator()
        japanese, english = add_project(admin, "segments"), add_project(admin, "descriptions")
        japanese.upload(files(JAPANESE))
        english.upload(files(ENGLISH))
        japanese.settle()
        japanese.post("runs/", json={"options": QUICK_CLASSIFIER})
        japanese.settle()
        japanese.post(f"suggestions/{japanese.post('suggestions/next/').json()['id']}/accept/")
        english.settle()
        before = everything(admin)
        old.command("backup", backup)
        assert "needs an empty database" in old.attempt("restore", backup).stderr

    with Togaki(tmp_path / "new", TOGAKI_DATABASE_URL=new_database(postgres.url)) as new:
        with zipfile.ZipFile(tmp_path / "later.zip", "w") as later:
            later.writestr("togaki-backup.json", json.dumps({"format_version": 1, "migrations": [["jobs", "9999"]]}))
        assert "later Togaki" in new.attempt("restore", later.filename).stderr
        new.command("restore", backup)
        new.serve("--processes", "1")
        admin = Api(f"{new.url}/api/", admin.headers["Authorization"].split()[1])
        after = everything(admin)
        searches = (5, 6, 13, 14)  # each database ranks equal hits in its own order
        assert [len(rows) for rows in after] == [len(rows) for rows in before]
        assert [rows for n, rows in enumerate(after) if n not in searches] == [
            rows for n, rows in enumerate(before) if n not in searches
        ]

        japanese = Api(f"{admin.url}projects/1/", admin.headers["Authorization"].split()[1])
        waiting = japanese.count("suggestions/")
        japanese.upload(programmes(1))
        wait_for(lambda: japanese.count("suggestions/") > waiting)
