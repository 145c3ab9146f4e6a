"""What version 0.1 stored opens whole. tests/released/make.py says what is in it."""

import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from tests.servers import ROOT, Api, Togaki, new_database

RELEASED = ROOT / "tests" / "released"
FINISHED = """from annotator.labelling.settled import finished_tracks as finished
print({each.name: [one.programme.title for one in finished(each)] for each in Category.objects.all()})"""


def sql(togaki, statement):
    with closing(sqlite3.connect(togaki.home / "togaki.sqlite3")) as database, database:
        return database.execute(statement).fetchall()


def tables(togaki):
    """Every column, index, foreign key and applied migration."""
    questions = [
        'm.name, c.name, c.type, c."notnull", c.dflt_value FROM sqlite_master m, pragma_table_info(m.name) c',
        'm.name, i."unique", i.partial, (SELECT group_concat(name) FROM pragma_index_info(i.name))'
        " FROM sqlite_master m, pragma_index_list(m.name) i",
        'm.name, k."from", k."table" FROM sqlite_master m, pragma_foreign_key_list(m.name) k',
        "name FROM sqlite_master WHERE type = 'trigger'",
        "app, name FROM django_migrations",
    ]
    return [set(sql(togaki, f"SELECT {question}")) for question in questions]


def test_a_failed_upgrade_leaves_the_database_as_it_was_and_a_later_one_is_refused(tmp_path):
    zipfile.ZipFile(RELEASED / "home.zip").extractall(tmp_path)
    togaki = Togaki(tmp_path)
    sql(togaki, "CREATE TABLE corpus_ownfield (in_the_way)")
    before = tables(togaki)
    assert "corpus_ownfield" in togaki.attempt("project", "list").stderr
    assert tables(togaki) == before
    sql(togaki, "INSERT INTO django_migrations (app, name, applied) VALUES ('jobs', '9999_later', '2030-01-01')")
    assert "A later release of Togaki" in togaki.attempt("project", "list").stderr


@pytest.mark.parametrize("source", ["home", "backup", "backup into PostgreSQL"])
def test_a_released_home_and_backup_open_whole(tmp_path, request, source):
    on_postgresql = source.endswith("PostgreSQL")
    variables = {"TOGAKI_DATABASE_URL": new_database(request.getfixturevalue("postgres").url)} if on_postgresql else {}
    with Togaki(tmp_path, **variables) as togaki:
        if source == "home":
            zipfile.ZipFile(RELEASED / "home.zip").extractall(tmp_path)
        else:
            togaki.command("restore", RELEASED / "backup.zip")
        password, token = togaki.command("user", "add", "admin", "--admin")[0].values()
        if source == "home":
            (fresh := Togaki(tmp_path / "fresh")).command("project", "list")
            assert tables(togaki) == tables(fresh) and not list(tmp_path.glob("before-upgrade*"))
        togaki.serve("--processes", "1")
        travel, kitchen = (Api(f"{togaki.url}/api/projects/{project}/", token) for project in (1, 2))

        def listed(route, *fields, api=travel):
            return sorted(tuple(row[field] for field in fields) for row in api.get(route).json()["results"])

        def entries():
            rows = map(json.loads, travel.get("export/entries/?format=jsonl").text.splitlines())
            return sorted((row["key"], row["start_timecode"], row["approver"]) for row in rows)

        assert listed("programmes/", "title", "external_id") == [("port", "P1"), ("snow", "P1 (2)"), ("table", "T1")]
        assert listed("tracks/", "file_name", "kind", "language", "time_base") == [
            ("port.srt", "speech", "ja", "tape"),
            ("snow.srt", "speech", "ja", "media"),
            ("table.csv", "speech", "ja", "timecode"),
        ]
        assert listed("tracks/", "kind", "language", api=kitchen) == [("picture", "en")]
        approved = [("峠", "10:20:00:10", "aoi"), ("鐘", "10:00:20:00", "aoi")]
        assert entries() == approved
        assert {change["entry"]["key"] for change in travel.get("changes/").json()["results"]} == {"峠", "鐘"}
        assert listed("unplaced/", "text", "author", "can_be_placed") == [("夜は星が出ます。", "aoi", False)]
        assert listed("descriptions/", "sentences", api=kitchen) == [(["A cook slices a pear."],)]
        assert kitchen.count("entries/") == kitchen.count("search/?q=pear&kind=entry") == 1
        assert [path.read_bytes() for path in tmp_path.glob("files/media/*")] == [b"video"]
        finished = "{'place': ['port', 'snow'], 'person': ['port', 'snow'], 'food': ['snow']}\n"
        assert togaki.attempt("shell", "-v0", "-c", FINISHED).stdout == finished

        cleaning = travel.post("imports/clean/").json()["id"]
        assert {job["state"] for job in travel.settle()} == {"finished"}
        assert travel.get(f"imports/{cleaning}/").json()["summary"]["lost"] == 0
        port = travel.get("programmes/?external_id=P1").json()["results"][0]
        played = togaki.sign_in("admin", password).get(f"{togaki.url}/projects/1/programmes/{port['id']}/media/file/")
        assert (played.content, played.headers["Content-Type"]) == (b"video", "video/webm")
        assert listed(f"programmes/{port['id']}/sentences/", "position", "text", "speaker")[:3] == [
            (0, "瀬戸内の古い港、鞆です。", ""),
            (1, "潮を待つんです。", "船頭"),
            (2, "朝から舟が出ます。橋の上に人が集まります。", ""),
        ]
        assert listed("marks/", "key", "label") == [("舟", "negative"), ("鞆", "positive")]
        assert port["signed_off_at"] and entries() == approved
