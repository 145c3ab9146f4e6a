"""The classifier's own pages and API routes."""

import re
from itertools import pairwise

import pytest
from django.urls import reverse

from annotator.formats import Cue
from annotator.labelling.models import Mark
from annotator.projects.services import add_project
from annotator.review.services import accept_suggestion, reject_suggestion
from annotator.runs.archives import folder_of
from annotator.runs.interface import segment_app
from classifier import similar
from classifier.drawing import draw_sentence, draw_subtree
from classifier.rules import rules_of
from tests.making import add_track

HOSTILE = '<script>alert("x")</script>'


def url(name, project, *arguments):
    return reverse(f"classifier:{name}", args=[project.pk, *arguments])


def test_a_sentence_is_drawn_in_reading_order_without_overlaps():
    drawn = draw_sentence([["町は", 3, True], ["川の", 2, False], ["岸に", 3, False], ["ある", -1, False]], [""] * 4)
    boxes = sorted(drawn["boxes"], key=lambda box: (box["y"], box["x"]))
    assert [box["text"] for box in boxes] == ["町は", "川の", "岸に", "ある"]
    assert len({box["y"] for box in boxes}) == 2
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes[1:]))
    assert all(0 <= box["x"] < drawn["width"] - box["width"] and 0 <= box["y"] < drawn["height"] for box in boxes)


def test_branches_that_share_a_root_are_drawn_as_one_tree():
    root = ["地言換", ["です"], False]
    drawn = draw_subtree([[0, [root, ["地名", ["は"], False]]], [0, [root, ["川", ["の"], True]]]], "地名")
    assert sorted(box["text"] for box in drawn["boxes"]) == sorted(["sentence", "地言換", "地名", "川", "+"])


def test_a_runs_page_and_gallery_agree_with_its_model(marked, train, cast, pages, api):
    Mark.objects.filter(key="金沢").update(label="negative")  # A slip.
    run, client = train(marked, samples=True, promote=False), pages(cast.editor)
    page = client.get(run.get_absolute_url())
    assert Mark.objects.get(key="金沢").get_absolute_url() in page.text
    assert len(page.context["body"].context["learning_charts"][0].series[0].points) == 5

    cards = client.get(url("gallery", marked, run.pk), {"order": "against"}).context["cards"]
    assert [card["weight"] for card in cards] == sorted(card["weight"] for card in cards)
    matches = client.get(url("subtree", marked, run.pk, cards[0]["number"])).context["page"].paginator.count
    assert matches == cards[0]["positives"].right + cards[0]["negatives"].right > 0
    listed = api(cast.editor).get(f"/api/projects/{marked.pk}/runs/{run.pk}/subtrees/").json()["results"]
    assert listed[cards[0]["number"] - 1]["weight"] == cards[0]["weight"]
    assert client.get(url("subtree", marked, run.pk, 0)).status_code == 404
    assert pages(cast.annotator).get(url("gallery", marked, run.pk)).status_code == 403


def test_a_run_whose_model_is_lost_still_has_a_page(marked, train, cast, pages, settings):
    run = train(marked, promote=False)
    (folder_of(run) / "classifier.json").unlink()
    (settings.MEDIA_ROOT / "runs" / f"{run.key}.zip").unlink()
    assert "missing or damaged" in pages(cast.researcher).get(run.get_absolute_url()).text


def test_find_similar_ranks_the_same_phrasing_first(marked, cast, pages, api):
    query = {"category": "place", "text": "有馬温泉は、川に沿って宿が並ぶ温泉地です。", "key": ""}
    nearest = api(cast.editor).post(f"/api/projects/{marked.pk}/similar/", query).json()[0]
    assert nearest["key"] == "山中温泉"
    assert nearest["shared"]

    mark = Mark.objects.get(key="山中温泉")
    neighbours = pages(cast.editor).get(url("similar", marked), {"mark": mark.pk}).context["neighbours"]
    assert mark not in [passage.segment for passage, _, _ in neighbours]
    assert neighbours[0][0].example.label
    assert "is not in its segment" in pages(cast.editor).get(url("similar", marked), query | {"key": "箱根"}).text


def follow_find_similar(client, address, kind):
    link = re.search(rf'href="([^"]*/similar/\?{kind}=\d+)"', client.get(address).text)[1]
    context = client.get(link).context
    assert not context["form"].errors
    return context["result"]["key"], [passage.example.key for passage, _, _ in context["neighbours"]]


@pytest.mark.parametrize(
    "change",
    [{}, {"key": "", "label": "negative"}, {"text": "もう夕方です。\n" * 200 + "山中温泉は、湯の町です。"}],
    ids=["as marked", "without a key", "too long for the form"],
)
def test_find_similar_opens_from_a_mark_and_leaves_it_out(marked, cast, pages, change):
    mark = Mark.objects.get(key="山中温泉")
    Mark.objects.filter(pk=mark.pk).update(**change)
    key, others = follow_find_similar(pages(cast.editor), mark.get_absolute_url(), "mark")
    assert key == "山中温泉"
    assert len(others) == similar.SHOWN
    assert not {key, ""} & set(others)


def test_find_similar_opens_from_a_respelt_entry_and_offers_nothing_rejected(segments, train, cast, pages):
    passages = ["彦根は、湖の東にある城下町です。", "小樽は、運河の残る港町です。", "函館は、坂の多い港町です。"]
    add_track(segments, "町", [Cue(30 * at, 30 * at + 4, text) for at, text in enumerate(passages)])
    first = train(segments, samples=True, threshold=0)
    accept_suggestion(first.suggestions.get(key="彦根"), by=None)
    segments.entries.update(key="彦根市")
    reject_suggestion(first.suggestions.get(key="小樽"), "wrong", by=None)
    train(segments, samples=True, threshold=0)
    entries = reverse("review:entries", args=[segments.pk])
    assert follow_find_similar(pages(cast.editor), entries, "entry") == ("彦根", ["函館"])


def test_find_similar_stays_inside_the_project(marked, cast, pages):
    other = add_project("Other", "segments", by=cast.outsider)
    assert pages(cast.outsider).get(url("similar", other), {"mark": Mark.objects.first().pk}).status_code == 404


def test_a_job_compares_more_segments_than_a_page_will(marked, cast, pages, run_jobs):
    query = {"category": "place", "text": "有馬温泉は、川に沿って宿が並ぶ温泉地です。"}
    partial = similar.find_similar(marked.categories.first(), query["text"], "", most=3)
    assert (partial["is_partial"], len(partial["neighbours"])) == (True, 3)
    client = pages(cast.editor)
    address = client.post(url("similar", marked), query).url
    run_jobs()
    assert client.get(address).context["neighbours"][0][0].example.key == "山中温泉"


def test_a_researcher_adds_dishes(segments, cast, pages):
    add_track(segments, "味", [Cue(0, 3, "石狩鍋は漁師の料理です。"), Cue(4, 6, "ほうとうも食べました。")])
    client = pages(cast.researcher)
    typed = {
        "name": " Dish ",
        "terms": "ほうとう\r\n\r\nフィッシュ アンド チップス",
        "suffixes": "鍋、汁　丼",
        "paraphrases": "料理",
    }
    assert client.post(url("new-category", segments), typed, follow=True).context["found"] == ["石狩鍋", "ほうとう"]
    dish = segments.categories.get(name="dish")
    assert rules_of(dish).suffixes == {"鍋", "汁", "丼"}
    assert "フィッシュ アンド チップス" in rules_of(dish).terms
    assert segment_app().key_terms(dish, ["今夜は豚汁です。"]) == [["豚汁"]]
    assert "already has a category" in client.post(url("new-category", segments), typed).text
    assert pages(cast.editor).post(url("new-category", segments), typed).status_code == 403


def test_a_built_in_category_keeps_only_what_was_changed(marked, cast, api):
    client, place = api(cast.researcher), marked.categories.get(name="place")
    address = f"/api/projects/{marked.pk}/categories/"
    assert "川" in client.patch(f"{address}{place.pk}/", {"terms": ["星の里"]}).json()["suffixes"]
    place.refresh_from_db()
    assert place.rules == {"terms": ["星の里"]}
    assert "cannot be deleted" in client.delete(f"{address}{place.pk}/").json()["detail"]
    assert (
        client.delete(f"{address}{client.post(address, {'name': 'regional festival'}).json()['id']}/").status_code
        == 204
    )


def test_the_experiment_runs_from_the_api_and_shows_on_its_page(marked, cast, pages, api, run_jobs):
    address, client = f"/api/projects/{marked.pk}/boosting-experiments/", api(cast.researcher)
    assert client.post(address, {"options": {"nodes": 0}}).status_code == 400
    assert client.post(address, {"options": {"segments": 12, "trials": 1, "steps": 20, "pool": 300}}).status_code == 202
    run_jobs()
    text = pages(cast.researcher).get(url("experiment", marked)).text
    assert (text.count("/12 ("), text.count("/24 (")) == (4, 2)


@pytest.mark.django_db(transaction=True)
def test_pointing_at_a_subtree_lights_its_words_and_hostile_text_stays_text(segments, train, cast, visit):
    add_track(segments, HOSTILE, [Cue(0, 4, "彦根は、<b>湖</b>の東にある城下町です。")])
    train(segments, samples=True)
    page = visit(cast.editor, reverse("review:suggestions", args=[segments.pk]))
    trees = page.locator(".sentence-trees")
    assert "<b>" in trees.text_content()
    assert trees.locator("g.key.for").text_content() == "彦根は、"

    page.locator(".reason.is-1").hover()
    lit = trees.locator("g").evaluate_all("all => all.filter(g => getComputedStyle(g).opacity == 1).length")
    assert 0 < lit == trees.locator("g.in-1").count() < trees.locator("g").count()
