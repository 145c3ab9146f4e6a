"""The name that an entry gets."""

import csv
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection

from annotator.corpus.segments import segment_of_sentences, sentences_of
from annotator.jobs.workers import hour_passed
from annotator.review.batches import accept_above
from annotator.review.models import Entry
from annotator.review.services import add_entry, undo_decision
from annotator.runs.interface import segment_app
from annotator.runs.models import Suggestion
from annotator.runs.services import start_scan
from tests.review.making import Stage, track_of

TENDO, YOKOTE = "ここは山形県天童市です。", "ここは秋田県横手市です。"


def test_two_spellings_of_a_town_are_one_name_in_its_prefecture(approve):
    short, full = approve("小樽", "運河の町 小樽。"), approve("小樽市")
    assert short.name == full.name
    assert (short.key, short.name.spelling, short.name.area.spelling) == ("小樽", "小樽市", "北海道")


@pytest.mark.parametrize(
    ("kind", "key", "first", "second", "is_one"),
    [
        ("place", "府中市", "ここは東京都です。", "ここは広島県です。", False),
        ("place", "府中", "晴れました。", "曇りました。", False),
        ("place", "常安寺", TENDO, TENDO, True),
        ("place", "常安寺", TENDO, "ここは山形県です。", True),
        ("place", "常安寺", TENDO, YOKOTE, False),
        ("place", "常安寺", TENDO, "晴れました。", False),
        ("place", "八幡神社", TENDO, TENDO, True),
        ("place", "八幡神社", TENDO, "ここは山形県です。", False),
        ("person", "山田さん", "晴れました。", "晴れました。", False),
        ("person", "山田太郎", "晴れました。", "曇りました。", True),
    ],
)
def test_spelling_alone_never_joins_an_ambiguous_name(approve, kind, key, first, second, is_one):
    one, other = (approve(key, before, f"やって来たのは{key}です。", kind=kind) for before in (first, second))
    assert (one.name == other.name) == is_one


def test_a_programme_keeps_to_the_name_that_its_editor_chose(approve, segments, cast):
    taro = approve("山田太郎", kind="person").name
    track, person = (
        track_of(segments, ["山田さんです。", "山田さんの工房です。"]),
        segments.categories.get(name="person"),
    )
    add_entry(track, (0, 0), category=person, key="山田", name=taro.pk, by=cast.editor)
    assert add_entry(track, (1, 1), category=person, key="山田", by=cast.editor).entry.name == taro


def test_choosing_a_name_is_still_an_accept(segments, editor):
    stage = Stage(segments)
    (kyoto,) = stage.suggest((1, 2, "京都", 0.9))
    decision = editor(
        "post", f"suggestions/{kyoto.pk}/edit/", {"new_name": {"spelling": "洛中", "within": "jis:26100"}}
    )
    entry = editor("get", f"entries/{decision['entry']}/")
    assert (decision["verdict"], entry["key"], entry["name"], entry["area"]) == ("accept", "京都", "洛中", "京都府")


def test_a_corrected_key_term_brings_its_own_name_unless_it_is_the_same(approve, editor, descriptions):
    entry = approve("小樽", "小樽と函館です。")
    assert editor("patch", f"entries/{entry.pk}/", {"key": "小樽市"})["name_id"] == entry.name_id
    assert editor("patch", f"entries/{entry.pk}/", {"key": "函館"})["name"] == "函館市"
    assert editor("patch", f"entries/{entry.pk}/", {"name_id": entry.name_id})["name"] == "小樽市"
    foreign = descriptions.names.create(kind="place", spelling="Elsewhere")
    assert "no name with the id" in editor("patch", f"entries/{entry.pk}/", {"name_id": foreign.pk}, 400)["detail"]


def test_a_batch_names_its_entries(segments, cast, run_jobs):
    stage = Stage(segments)
    stage.suggest((1, 1, "京都", 0.9), (5, 5, "奈良", 0.9), run=(run := stage.run()))
    stage.suggest((0, 0, "京都市", 0.9), run=run, track=track_of(segments, ["京都市です。"]))
    accept_above(run, 0.5, by=cast.editor)
    run_jobs()
    assert sorted(segments.names.values_list("spelling", flat=True)) == ["京都市", "京都府", "奈良県", "日本"]
    assert segments.names.get(spelling="京都市").entries.count() == 2


def test_a_name_whose_entries_are_undone_leaves_the_lists(approve, editor, cast):
    undo_decision(approve("小樽").decision, by=cast.editor)
    assert editor("get", "names/")["results"] == []
    added = editor("post", "names/", {"kind": "place", "spelling": "小樽市", "aliases": ["オタルナイ"]})
    assert (added["area"], added["aliases"]) == ("北海道", ["オタルナイ", "小樽", "Otaru"])


def test_entries_from_before_there_were_names_get_them_by_a_job(approve, segments, run_jobs):
    approve("常安寺", TENDO, "常安寺です。"), approve("山田太郎", kind="person")
    Entry.objects.update(name=None)
    segments.names.all().delete()
    hour_passed.send(None)
    run_jobs()
    assert [(str(entry.name), entry.name.where) for entry in Entry.objects.order_by("pk")] == [
        ("常安寺", "山形県 天童市"),
        ("山田太郎", ""),
    ]


def test_exports_carry_the_name_its_area_and_its_ids(approve, editor):
    name = approve("小樽").name
    ids = ["jis:01203", "geonames:2128574"]
    line = json.loads(editor("get", "export/entries/?format=jsonl"))
    assert [line[field] for field in ("key", "name", "name_id", "area", "outside_ids")] == [
        *("小樽", "小樽市", name.pk, "北海道", ids)
    ]
    (row,) = csv.DictReader(io.StringIO(editor("get", "export/entries/?format=csv").decode("utf-8-sig")))
    assert (row["name"], row["area"], row["outside_ids"]) == ("小樽市", "北海道", "; ".join(ids))
    for format_name in ("vtt-metadata", "web-annotation", "ebucore", "otio"):
        query = f"format={format_name}&programme={name.entries.get().track.programme_id}"
        text = editor("get", f"export/entries/?{query}").decode()
        assert all(part in text for part in ("小樽市", "北海道", *ids)), format_name


def test_editors_at_work_together_add_a_town_once(segments, cast, transactional_db):
    tracks, place = [track_of(segments, ["北海道小樽市。"]) for _ in range(4)], segments.categories.get(name="place")
    together = threading.Barrier(len(tracks))

    def approve(track):
        together.wait()
        with closing(connection):
            return add_entry(track, (0, 0), category=place, key="小樽市", by=cast.editor).entry.name_id

    with ThreadPoolExecutor(len(tracks)) as pool:
        assert len(set(pool.map(approve, tracks))) == 1
    assert segments.names.count() == 3


def test_a_scan_proposes_the_name_and_its_area(segments, editor, run_jobs, monkeypatch):
    stage = Stage(segments)
    run, found = stage.run(), segment_of_sentences(sentences_of(stage.track)[5:7]) | {"key": "奈良", "score": 0.9}
    monkeypatch.setattr(type(segment_app()), "suggest", lambda *_: [Suggestion(run=run, **found)])
    start_scan(run, by=None)
    run_jobs()
    (suggestion,) = editor("get", "suggestions/")["results"]
    assert (suggestion["key"], suggestion["name"], suggestion["area"]) == ("奈良", "奈良県", "奈良県")
    assert not segments.names.exists()
