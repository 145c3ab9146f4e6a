import html
import re

import pytest

from annotator.corpus.publishing import hide_tracks
from annotator.review.services import accept_suggestion, undo_decision
from annotator.search import finding
from annotator.search.finding import search
from annotator.search.indexing import rebuild_index
from annotator.search.models import Document
from annotator.transfer.services import import_files
from tests.review.making import NARRATION, Stage, track_of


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


def test_a_capped_count_says_so_and_a_filter_reaches_older_matches(descriptions, cast, api, pages, monkeypatch):
    monkeypatch.setattr(finding, "WINDOW", 3)
    old = track_of(descriptions, ["An old dog."], "Old")
    track_of(descriptions, ["A dog."] * 3, "New")
    answer = api(cast.editor).get(f"/api/projects/{descriptions.pk}/search/?q=dog").json()
    assert (answer["count"], list(answer["older"])) == (3, ["cue"])
    assert "More than 3 hits" in pages(cast.editor).get(f"/projects/{descriptions.pk}/search/?q=dog").text
    assert found(descriptions, "dog", programme=old.programme_id) == [("cue", "An old dog.")]


def test_older_matches_follow_until_each_has_been_seen_once(descriptions, cast, api, pages, monkeypatch):
    monkeypatch.setattr(finding, "WINDOW", 3)
    texts = [f"Dog {number}." for number in range(7)]
    track_of(descriptions, texts)
    route, page = f"/api/projects/{descriptions.pk}/search/", f"/projects/{descriptions.pk}/search/"
    seen, query = [], {"q": "dog"}
    for _ in range(3):
        answer = api(cast.editor).get(route, query).json()
        seen += [hit["text"] for hit in answer["results"]]
        query |= {"kind": "cue", "before": answer["older"].get("cue")}
    assert (sorted(seen), answer["older"]) == (texts, {})
    assert api(cast.editor).get(route, {"q": "dog", "before": 5}).status_code == 400

    shown = pages(cast.editor).get(page, {"q": "dog"}).text
    link = html.unescape(re.search(r'href="([^"]*)">Cues: older hits', shown)[1])
    older = pages(cast.editor).get(page + link).text
    assert re.findall(r"</mark> (\d)", older) == ["3", "2", "1"]
    assert "Back to the newest" in older


@pytest.mark.parametrize("query", ['"', "*", "AND", "NEAR(a b)", "a' OR 1=1 --", "%s", "100%_\\", "。", "{a,b}", "ｰ"])
def test_a_query_is_only_ever_words(stage, query):
    assert found(stage.project, query) == []


def test_the_page_escapes_text_and_refuses_an_overlong_query(descriptions, cast, pages):
    track_of(descriptions, ["A <b>dog</b> & cat."])
    client, page = pages(cast.annotator), f"/projects/{descriptions.pk}/search/"
    assert "A &lt;b&gt;<mark>dog</mark>&lt;/b&gt; &amp; cat." in client.get(page, {"q": "dogs"}).text
    assert "at most 12 terms" in client.get(page, {"q": "dog " * 13}).text
    assert "Find a moment" in client.get(page).text
