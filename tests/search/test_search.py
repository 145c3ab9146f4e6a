import html
import json
import random
import re
from datetime import date
from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect

from annotator.corpus.publishing import hide_tracks
from annotator.jobs.workers import hour_passed
from annotator.labelling.passages import join_sentences, split_sentence
from annotator.review.services import accept_suggestion, add_entry, undo_decision
from annotator.search import finding, matching, tasks
from annotator.search.finding import all_hits, search
from annotator.search.indexing import rebuild_index
from annotator.search.models import Document, UnindexedTrack
from annotator.transfer.services import import_files
from tests.review.making import NARRATION, Stage, track_of

REPORTED = [json.loads(line) for line in Path(__file__).with_name("searches.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture
def stage(segments):
    return Stage(segments)


def found(project, query, by=None, **filters):
    return [(hit.kind, hit.text) for hit in search(project, query, **filters, by=by)[:]]


def test_kyoto_is_found_inside_a_sentence_and_not_in_tokyo(stage):
    assert found(stage.project, "京都") == [("cue", NARRATION[1])]
    assert found(stage.project, "東京都") == [("cue", NARRATION[7])]
    assert found(stage.project, "団子　食べる") == [("cue", NARRATION[4])]
    assert found(stage.project, "団子 京都") == []


def test_slicing_finds_slices_and_a_phrase_keeps_its_order(descriptions):
    track_of(descriptions, ["A chef slices bread.", "The bread chef waits.", "She is slicing."])
    assert {text for _, text in found(descriptions, "slicing")} == {"A chef slices bread.", "She is slicing."}
    assert len(found(descriptions, "bread chef")) == 2
    assert found(descriptions, '"bread chef"') == [("cue", "The bread chef waits.")]


def test_short_repeated_and_in_order_matches_rank_first(descriptions):
    texts = ["A dog, a dog and a red ball.", "A red dog sits by the old barn.", "A dog sits by the old red barn."]
    track_of(descriptions, texts)
    assert found(descriptions, "dog")[0][1] == texts[0]
    assert [text for _, text in found(descriptions, "red dog sit")] == texts[1:]


def test_a_suggestion_is_found_while_it_waits_and_then_its_entry(stage, cast):
    def kinds(by=None):
        return [kind for kind, _ in found(stage.project, "京都", by)]

    stage.suggest((1, 2, "京都", 0.5))
    [promoted] = stage.suggest((1, 3, "京都", 0.9))
    assert kinds() == ["suggestion", "cue"]
    assert kinds(cast.annotator) == ["cue"]
    decision = accept_suggestion(promoted, by=cast.editor)
    assert kinds() == kinds(cast.annotator) == ["entry", "cue"]
    undo_decision(decision, by=cast.editor)
    assert kinds() == ["suggestion", "cue"]


def test_other_projects_and_hidden_or_deleted_programmes_are_not_found(stage, descriptions):
    track_of(descriptions, ["京都です。"])
    hide_tracks(stage.project, [track_of(stage.project, ["京都です。"], "Hidden").pk])
    gone = track_of(stage.project, ["京都です。"], "Deleted")
    assert len(found(stage.project, "京都")) == 2
    gone.delete()
    assert found(stage.project, "京都") == [("cue", NARRATION[1])]


def test_an_imported_file_is_found_and_so_is_its_correction(segments):
    for place in ("金沢", "松本"):
        text = f"1\n00:00:01,000 --> 00:00:03,000\nここは{place}です。\n"
        import_files(segments, {"walk.srt": text.encode()}, by=None)
        assert found(segments, place) == [("cue", f"ここは{place}です。")]
    assert found(segments, "金沢") == []


def test_rebuilding_gives_the_same_index(stage, cast):
    accept_suggestion(stage.suggest((1, 3, "京都", 0.9), (5, 6, "奈良", 0.9))[0], by=cast.editor)
    before, hits = list(Document.objects.order_by("pk").values()), found(stage.project, "です")
    assert rebuild_index() == len(NARRATION) + 3
    assert list(Document.objects.order_by("pk").values()) == before
    assert found(stage.project, "です") == hits


def test_the_api_gives_highlights_facets_and_a_link_to_the_time(stage, cast, api, pages):
    stage.suggest((1, 3, "京都", 0.9))
    other = track_of(stage.project, ["𠮷田さんの京都です。"], "Episode 2", series="旅")
    client, route = api(cast.editor), f"/api/projects/{stage.project.pk}/search/"
    answer = client.get(route, {"q": "京都"}).json()
    counts = {name: {one["value"]: one["count"] for one in values} for name, values in answer["facets"].items()}
    assert (answer["count"], answer["older"]) == (3, {})
    assert counts == {
        "kind": {"entry": 0, "suggestion": 1, "cue": 2},
        "category": {"place": 1},
        "area": {},
        "name": {},
        "series": {"旅": 1},
        "programme": {stage.track.programme_id: 2, other.programme_id: 1},
    }
    for narrower in ({"series": "旅"}, {"programme": other.programme_id}):
        assert [hit["highlights"] for hit in client.get(route, {"q": "京都", **narrower}).json()["results"]] == [
            [[5, 7]]
        ]
    [hit] = client.get(route, {"q": "京都", "category": "place"}).json()["results"]
    assert pages(cast.annotator).get(hit["url"]).url.endswith(f"/timeline/?track={stage.track.pk}&page=1&t=5.0#line-1")
    assert api(cast.outsider).get(route, {"q": "京都"}).status_code == 404


def test_the_best_match_comes_first_however_old_and_a_capped_count_says_so(descriptions, cast, api, pages, monkeypatch):
    monkeypatch.setattr(finding, "WINDOW", 3)
    monkeypatch.setattr(matching, "FEW", 4)
    track_of(descriptions, ["A dog meets another dog in the long grass.", "A dog."], "Old")
    track_of(descriptions, [f"A dog runs past gate {number}." for number in range(5)], "New")
    answer = api(cast.editor).get(f"/api/projects/{descriptions.pk}/search/?q=dog").json()
    assert [hit["title"] for hit in answer["results"]] == ["Old", "Old", "New"]
    assert (answer["count"], answer["capped"], list(answer["older"])) == (3, True, ["cue"])
    assert all(one["capped"] for one in answer["facets"]["programme"])

    page = f"/projects/{descriptions.pk}/search/"
    shown = pages(cast.editor).get(page, {"q": "dog"}).text
    assert "More than 3 hits" in shown
    link = html.unescape(re.search(r'href="([^"]*)">Cues: further hits', shown)[1])
    assert re.findall(r"</mark> runs past gate (\d)", pages(cast.editor).get(page + link).text) == ["3", "2", "1"]


def test_every_way_of_reading_gives_each_match_once_and_in_order(descriptions, cast, api, monkeypatch):
    chance, lines = random.Random(0), []
    for number in range(9):
        day = date(2020, 1, 1 + chance.randrange(4)) if number % 3 else None
        texts = [
            " ".join(chance.choices(["dog", "cat", "red", "ran", "run"], k=chance.randint(1, 6))) for _ in range(6)
        ]
        track = track_of(descriptions, texts, date=day, series="AB"[number % 2])
        lines += [(cue.pk, cue.text, track.programme) for cue in track.cues.all()]
    queries = {
        "": lambda text: True,
        "run": lambda text: "ran" in text or "run" in text,
        "dog red": lambda text: "dog" in text and "red" in text,
        '"red dog" OR cat -run': lambda text: ("red dog" in text or "cat" in text) and not re.search("r[au]n", text),
        "-cat": lambda text: "cat" not in text,
    }
    filters = [
        ({}, lambda one: True),
        ({"series": "A"}, lambda one: one.series == "A"),
        ({"programme": lines[0][2].pk}, lambda one: one == lines[0][2]),
        ({"date_from": date(2020, 1, 2), "date_to": date(2020, 1, 3)}, lambda one: one.date and 1 < one.date.day < 4),
    ]
    monkeypatch.setattr(finding, "WINDOW", 9)
    for (q, holds), (narrower, fits), sort in product(queries.items(), filters, ["relevance", "newest", "oldest"]):
        monkeypatch.setattr(matching, "FEW", 1000)
        hits = list(all_hits(descriptions, q, sort=sort, **narrower, by=None))
        assert sorted(hit.id for hit in hits) == [pk for pk, text, one in lines if holds(text) and fits(one)]
        if sort == "relevance":
            assert [hit.relevance for hit in hits] == sorted((hit.relevance for hit in hits), reverse=True)
        else:
            days = [hit.programme.date for hit in hits]
            assert days == sorted(filter(None, days), reverse=sort == "newest") + [None] * days.count(None)
        monkeypatch.setattr(matching, "FEW", chance.choice([2, 2, 1000]))
        monkeypatch.setattr(matching.Matcher, "_balance", chance.choice([1, 20]))
        seen, older = [], {"cue": None}
        while older:
            results = search(descriptions, q, kind="cue", sort=sort, **narrower, before=older["cue"], by=None)
            seen, older = seen + [hit.id for hit in results[:]], results.older
        assert seen == [hit.id for hit in hits]


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"q": "dog", "before": 5}, "Choose a kind"),
        ({"date_from": "2021-01-01", "date_to": "2020-01-01"}, "first date is after the last"),
        ({"date_from": "yesterday"}, "ate"),
        ({"area": "Atlantis"}, "no name “Atlantis”"),
        ({"name": "987654"}, "no name with the id"),
        ({"q": "dog OR -cat"}, "one side of OR"),
        ({"q": "dog " * 13}, "at most 12 terms"),
    ],
)
def test_a_bad_search_is_told_its_cause(descriptions, cast, api, pages, asked, cause):
    answer = api(cast.editor).get(f"/api/projects/{descriptions.pk}/search/", asked)
    assert answer.status_code == 400 and cause in answer.text
    page = pages(cast.editor).get(f"/projects/{descriptions.pk}/search/", asked).text
    assert cause in re.search('role="alert">(.*?)</p>', page)[1]


def test_the_longest_query_and_the_largest_cursor_are_answered(stage):
    assert found(stage.project, " OR ".join(["koji", "yamadataro", "kenji", "shinji"] * 3)) == []
    assert found(stage.project, "渡辺の島" * 50) == found(stage.project, f'"{"a b " * 49}"') == []
    for sort in ("relevance", "newest"):
        assert found(stage.project, "京都", kind="cue", sort=sort, before=2**63 - 1) == []


def test_reported_searches_hold(segments):
    for case in REPORTED:
        track = track_of(segments, [case["text"]])
        assert bool(found(segments, case["query"], programme=track.programme_id)) == case["found"], case


def test_what_is_about_a_name_comes_before_a_mention_and_a_spelling_before_a_sound(stage, cast):
    track = track_of(
        stage.project, ["萩は、山と海に囲まれた古い城下町です。", "萩の先の津和野。", "はぎの花が咲きます。"]
    )
    for suggestion in stage.suggest((0, 0, "萩", 0.9), (1, 1, "津和野", 0.9), track=track):
        accept_suggestion(suggestion, by=cast.editor)
    for query in ("萩", "Hagi"):
        assert [hit.key for hit in search(stage.project, query, kind="entry", by=None)[:]] == ["萩", "津和野"]
    assert [text[:2] for _, text in found(stage.project, "はぎ", kind="cue")] == ["はぎ", "萩の", "萩は"]


SPOKEN = """1
00:00:01,000 --> 00:00:03,000
（山田 太郎）この先に古い→

2
00:00:03,000 --> 00:00:05,000
灯台があります。港は鞆（とも）です。

3
00:00:06,000 --> 00:00:08,000
（船頭）山田さん、灯台へ行きましょう。
"""


@pytest.fixture
def spoken(segments):
    import_files(segments, {"port.srt": SPOKEN.encode()}, by=None)
    return segments.tracks.get()


def test_a_sentence_is_found_across_its_cues_and_by_its_speaker_and_readings(segments, spoken):
    lighthouse, port, going = (("cue", one.text) for one in spoken.sentence_set.all())
    assert found(segments, "古い灯台") == [lighthouse]
    assert found(segments, "山田") == [going, port, lighthouse]
    assert found(segments, "船頭 灯台") == found(segments, "灯台", speaker="船頭") == [going]
    assert found(segments, "", speaker="山田太郎") == [lighthouse, port]
    assert found(segments, "", speaker="山田") == []
    assert found(segments, "とも") == found(segments, "Tomo") == [port]


def test_a_hit_opens_at_its_own_sentence_and_time(segments, spoken, cast, pages):
    add_entry(spoken, (1, 1), category=segments.categories.first(), key="鞆", by=cast.editor)
    hits = search(segments, "港", speaker="山田 太郎", by=None)[:]
    assert [(hit.kind, hit.start, hit.end) for hit in hits] == [("entry", 3, 5), ("cue", 3, 5)]
    for hit in hits:
        assert pages(cast.annotator).get(hit.url).url.endswith("&t=3.0#line-1")


def test_split_and_joined_sentences_are_found_as_they_stand(segments, spoken):
    first = spoken.sentence_set.first().text
    split_sentence(spoken, 0, first, first.index("灯"), by=None)
    assert found(segments, "古い 灯台") == []
    join_sentences(spoken, 1, "灯台があります。", by=None)
    assert found(segments, "港") == found(segments, "ある") == [("cue", "灯台があります。港は鞆です。")]


@pytest.mark.parametrize("is_small", [True, False])
def test_an_upgrade_indexes_a_small_home_at_once_and_a_large_one_by_a_job(
    stage, cast, api, run_jobs, monkeypatch, is_small
):
    accept_suggestion(stage.suggest((1, 3, "京都", 0.9), (5, 6, "奈良", 0.9))[0], by=cast.editor)
    before = list(Document.objects.order_by("pk").values())
    Document.objects.filter(category=None).delete()  # the entry and the suggestions came after the upgrade
    UnindexedTrack.objects.create(track=stage.track)
    monkeypatch.setattr(tasks, "MOST_CUES_AT_ONCE", 100 if is_small else 1)
    tasks.index_small_home()
    route = f"/api/projects/{stage.project.pk}/search/"
    assert api(cast.editor).get(route).json()["indexing"] != is_small
    for _ in range(2):
        hour_passed.send(None)
    assert stage.project.jobs.filter(kind="search.index").count() == (not is_small)
    run_jobs()
    assert not api(cast.editor).get(route).json()["indexing"]
    assert list(Document.objects.order_by("pk").values()) == before


def test_a_tablet_searches_filters_and_opens_a_hit(spoken, cast, visit):
    page = visit(cast.annotator, f"/projects/{spoken.project_id}/search/")
    page.set_viewport_size({"width": 768, "height": 1024})
    expect(page.locator(".hit")).to_have_count(3)
    page.get_by_role("searchbox").fill("灯台")
    page.get_by_text("Filters and tips").click()
    page.get_by_label("Speaker").fill("船頭")
    assert page.evaluate("document.documentElement.scrollWidth") <= 768
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_have_count(1)
    page.locator(".chip").click()
    expect(page.locator(".hit mark")).to_have_text(["灯台", "灯台"])
    expect(page.locator(".facets a")).to_be_hidden()
    page.locator(".facets summary").click()
    page.locator(".facets a").click()
    expect(page.locator(".chip")).to_have_text("Programme port")
    page.get_by_role("link", name="行きましょう").click()
    expect(page.locator(":target")).to_contain_text("行きましょう")


@pytest.mark.parametrize("query", ['"', "*", "AND", "NEAR(a b)", "a' OR 1=1 --", "%s", "100%_\\", "。", "{a,b}", "ｰ"])
def test_a_query_is_only_ever_words(stage, query):
    assert found(stage.project, query) == []


def test_the_page_escapes_text(descriptions, cast, pages):
    track_of(descriptions, ["A <b>dog</b> & cat."])
    client, page = pages(cast.annotator), f"/projects/{descriptions.pk}/search/"
    assert "A &lt;b&gt;<mark>dog</mark>&lt;/b&gt; &amp; cat." in client.get(page, {"q": "dogs"}).text
