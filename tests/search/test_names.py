import pytest

from annotator.authority.services import add_name, change_name, merge_names
from annotator.review.services import add_entry
from annotator.search.finding import search
from annotator.search.indexing import rebuild_index
from annotator.search.models import Document
from tests.review.making import Stage, track_of

PLACES = {
    "小樽市": "運河の町、小樽市です。",
    "函館": "坂の町、函館です。",
    "萩市": "城下町、萩市です。",
    "蝦夷堂": "蝦夷堂です。",
}


@pytest.fixture
def names(segments, cast):
    track, place = track_of(segments, list(PLACES.values())), segments.categories.get(name="place")
    for at, key in enumerate(PLACES):
        add_entry(track, (at, at), category=place, key=key, by=cast.editor)
    return {entry.key: entry.name for entry in segments.entries.all()}


def keys(project, q="", **filters):
    return sorted(hit.key for hit in search(project, q, kind="entry", **filters, by=None)[:])


def test_an_area_finds_its_places_however_it_is_written(segments, names):
    for written in ("北海道", "Hokkaido", "Hokkaidō", "ほっかいどう"):
        assert keys(segments, written) == ["函館", "小樽市"]
    assert keys(segments, "北海道 運河") == keys(segments, "北海道 -函館") == ["小樽市"]
    assert keys(segments, area="Hokkaido") == keys(segments, area=str(names["小樽市"].area_id)) == ["函館", "小樽市"]
    assert keys(segments, name="小樽市") == ["小樽市"]
    assert keys(segments, name="北海道") == []


def test_search_follows_aliases_moves_and_merges(segments, names):
    hall, otaru = names["蝦夷堂"], names["小樽市"]
    change_name(hall, aliases=["北の館"], readings=["ぬぷりどう"], parent=otaru.pk, by=None)
    change_name(otaru.area, aliases=["道産"], by=None)
    assert keys(segments, "北の館") == keys(segments, "ヌプリドウ") == keys(segments, "Nupurido") == ["蝦夷堂"]
    assert [hit.text for hit in search(segments, "北の館", kind="cue", by=None)[:]] == ["蝦夷堂です。"]
    assert keys(segments, "道産") == ["函館", "小樽市", "蝦夷堂"]
    assert [hit.key for hit in search(segments, "Otaru", kind="entry", by=None)[:]] == ["小樽市", "蝦夷堂"]

    merge_names(hall, add_name(segments, "place", spelling="雪見亭", parent=names["萩市"].pk, by=None), by=None)
    assert keys(segments, "雪見亭") == keys(segments, name=str(hall.pk)) == ["蝦夷堂"]
    assert keys(segments, "山口県") == ["萩市", "蝦夷堂"]
    documents = list(Document.objects.order_by("pk").values())
    rebuild_index()
    assert list(Document.objects.order_by("pk").values()) == documents


def test_hits_and_facets_carry_names_and_areas(segments, names, cast, api, pages):
    answer = api(cast.annotator).get(f"/api/projects/{segments.pk}/search/", {"q": "運河 OR 坂 OR 城下"}).json()
    assert [(one["label"], one["count"]) for one in answer["facets"]["area"]] == [("北海道", 2), ("山口県", 1)]
    assert ("小樽市", names["小樽市"].pk, "北海道") in [
        (hit["name"], hit["name_id"], hit["area"]) for hit in answer["results"]
    ]
    page = pages(cast.annotator).get(f"/projects/{segments.pk}/search/", {"area": names["函館"].area_id}).text
    assert "Area</span> 北海道" in page and "Hits: 2" in page


def test_a_suggestion_is_found_by_the_area_that_it_proposes(segments):
    stage = Stage(segments)
    [suggestion] = stage.suggest((6, 6, "公園", 0.9))
    suggestion.subject = {"spelling": "若草園", "parent": {"spelling": "奈良県", "level": "prefecture"}}
    suggestion.save()
    rebuild_index()
    assert [(hit.kind, hit.name, hit.area) for hit in search(segments, "奈良県", by=None)[:]] == [
        ("suggestion", "若草園", "奈良県")
    ]
