import io
import wave

import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from annotator.media.files import set_media
from annotator.pages.panels import Panel
from annotator.review import views
from annotator.review.models import Decision, Entry
from annotator.review.services import accept_suggestion, reject_suggestion
from annotator.runs.services import start_training
from tests.review.making import NARRATION, track_of

PASSAGES = [(1, 3, "京都", 0.9), (5, 6, "奈良", 0.6), (7, 7, "東京", 0.3)]


class NoEvidence:
    """These runs were not trained, so there is nothing to explain."""

    flags, has_categories = {}, True

    def explain(self, suggestion):
        return Panel("review/form_errors.html")


@pytest.fixture
def untrained(monkeypatch):
    monkeypatch.setattr(views, "model_app", lambda task: NoEvidence())


def silence(seconds):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * seconds)
    return ContentFile(file.getvalue(), "silence.wav")


def press(page, *keys, answered):
    """Press the keys, and wait for the server's answer to the request that the last one makes."""
    with page.expect_response(lambda response: answered in response.url and "/api/" in response.url):
        for key in keys:
            page.keyboard.press(key)


def test_an_editor_accepts_edits_rejects_and_undoes_by_keyboard(stage, cast, visit, untrained):
    stage.suggest(*PASSAGES)
    set_media(stage.track.programme, silence(40), by=None)
    page = visit(cast.editor, f"/projects/{stage.project.pk}/review/")
    heading, video = page.locator(".suggestion:visible h2"), page.locator("video")
    expect(heading).to_have_text("京都")
    expect(video).to_have_js_property("currentTime", 5)

    # With an IME on, a browser reports only where the key is.
    with page.expect_response("**/accept/"):
        page.dispatch_event(".suggestion:visible", "keydown", {"key": "Process", "code": "KeyA", "keyCode": 229})
    expect(heading).to_have_text("奈良")

    for key in "qoe":
        page.keyboard.press(key)
    page.keyboard.insert_text("公園")
    page.dispatch_event("[name=key]:visible", "keydown", {"key": "Enter", "code": "Enter", "isComposing": True})
    page.dispatch_event("[name=key]:visible", "keydown", {"key": "Enter", "code": "Enter", "keyCode": 229})
    expect(heading).to_have_text("奈良")
    expect(video).to_have_js_property("currentTime", 20)
    press(page, "Enter", answered="/edit/")

    press(page, "r", "2", answered="/reject/")
    expect(page.locator("#finished")).to_be_visible()
    assert list(Decision.objects.values_list("verdict", "reason")) == [("reject", "key"), ("edit", ""), ("accept", "")]
    edited = Entry.objects.first()
    assert (edited.key, edited.wording, edited.start) == ("奈良公園", "\n".join(NARRATION[4:6]), 20)

    press(page, "u", answered="/decisions/")
    expect(heading).to_have_text("東京")
    expect(page.locator("#waiting")).to_have_text("1")
    assert [one.key for one in stage.waiting()] == ["東京"]


def test_a_refused_decision_loses_nothing_and_a_late_one_names_who_was_first(stage, cast, visit, untrained):
    kyoto, *_ = stage.suggest(*PASSAGES)
    page = visit(cast.editor, f"/projects/{stage.project.pk}/review/")
    heading = page.locator(".suggestion:visible h2")
    expect(heading).to_have_text("京都")
    reject_suggestion(kyoto, by=cast.manager)
    page.keyboard.press("a")
    expect(page.locator("#toast")).to_contain_text("manager has already decided")

    page.keyboard.press("e")
    page.fill("[name=wording]:visible", "鹿の町。")
    page.fill("[name=key]:visible", "")
    press(page, "Control+Enter", answered="/edit/")
    expect(page.locator("#toast")).to_contain_text("needs a key term")
    expect(page.locator("[name=wording]:visible")).to_have_value("鹿の町。")

    page.fill("[name=key]:visible", "奈良")
    page.context.set_offline(True)
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("cannot be reached")
    expect(page.locator("#decided")).to_have_text("0")  # the toast may be about fetching ahead, which fails too
    page.context.set_offline(False)
    page.keyboard.press("j")
    expect(heading).to_have_text("奈良")
    press(page, "a", answered="/edit/")
    assert Entry.objects.get().wording == "鹿の町。"


def test_a_long_queue_of_real_rewrites_is_fetched_as_it_is_worked(descriptions, cast, visit, run_jobs):
    pytest.importorskip("en_core_web_sm")
    track_of(descriptions, [f"A man is seen holding {n} cups and he waves." for n in range(2, 14)])
    start_training(descriptions, {"preset": "rules"}, by=None)
    run_jobs()
    page = visit(cast.editor, f"/projects/{descriptions.pk}/review/?order=programme")
    for n in range(2, 14):
        expect(page.locator(".suggestion:visible .grounds")).to_contain_text(f"holding {n} cups")
        press(page, "a", answered="/accept/")
    expect(page.locator("#finished")).to_be_visible()
    assert Entry.objects.filter(wording__contains="waves").count() == 12


def test_a_hit_opens_the_timeline_at_its_time_where_an_entry_is_added(stage, cast, visit):
    kyoto, nara, _ = stage.suggest(*PASSAGES)
    accept_suggestion(kyoto, by=cast.editor)
    reject_suggestion(nara, by=cast.editor)
    set_media(stage.track.programme, silence(40), by=None)
    page = visit(cast.editor, f"/projects/{stage.project.pk}/search/?q=団子")
    page.click(".hits mark")
    page.wait_for_url("**/timeline/*")  # and so for its scripts
    expect(page.locator("li:target")).to_contain_text(NARRATION[4])
    expect(page.locator("video")).to_have_js_property("currentTime", 20)
    expect(page.locator(".item .badge")).to_have_text(["Entry", "Rejected", "Suggestion"])
    page.check("#line-6 input[type=checkbox]")
    page.check("#line-4 input[type=checkbox]")
    page.fill("[name=key]", "奈良")
    page.click("text=Add the entry")
    expect(page.locator("#line-4 .item")).to_contain_text("奈良")
    assert Entry.objects.first().sentences == NARRATION[4:7]


def test_the_bulk_page_shows_the_interval_accepts_and_undoes(stage, cast, pages, run_jobs, untrained):
    kyoto, *_ = stage.suggest((1, 1, "京都", 0.8), (2, 2, "都", 0.9), *PASSAGES[1:])
    client, root = pages(cast.editor), f"/projects/{stage.project.pk}"
    assert "no estimate yet" in client.get(f"{root}/review/bulk/?min_score=0.5").text
    assert "join the random sample" in client.get(f"{root}/review/?min_score=0.5&order=random").text
    accept_suggestion(kyoto, by=cast.editor)
    assert "(21%–100%)" in client.get(f"{root}/review/bulk/?min_score=0.5").text
    client.post(f"{root}/review/bulk/accept/", {"run": kyoto.run_id, "min_score": 0.5})
    run_jobs()
    assert client.get(f"{root}/entries/?origin=bulk").text.count(">In bulk<") == 2
    client.post(f"{root}/review/bulk/{kyoto.run.batches.get().pk}/undo/")
    run_jobs()
    assert "Undone" in client.get(f"{root}/review/bulk/").text
    client.post(f"{root}/review/decisions/{Decision.objects.get().pk}/undo/")
    assert len(stage.waiting()) == 4


def test_a_cue_opens_on_its_own_page_of_a_long_timeline(captions, cast, pages, monkeypatch):
    monkeypatch.setattr(views, "ROWS_A_PAGE", 2)
    captions.describe(*[([f"Rewrite {n}."], 0.5, []) for n in range(3)])
    address = f"/projects/{captions.project.pk}/programmes/open/?cue={captions.track.cues.last().pk}"
    answer = pages(cast.editor).get(address, follow=True)
    assert ["Rewrite 1." in answer.text, "Rewrite 2." in answer.text] == [False, True]
    assert "Rewrite 2." not in pages(cast.annotator).get(address, follow=True).text


@pytest.mark.parametrize(
    ("path", "advice", "for_annotator"),
    [
        ("review/", "Use the starter", 403),
        ("review/?run=x&min_score=7&suggestion=9999999999999999999999", "less than or equal to 1", 403),
        ("review/bulk/", "trained a run", 403),
        ("review/decisions/", "No decisions yet", 403),
        ("entries/", "accepting a suggestion", 200),
        ("entries/?programme=x&page=999999999999999999", "Show all", 200),
    ],
)
def test_an_empty_page_says_what_to_do_to_those_who_may_see_it(segments, cast, pages, path, advice, for_annotator):
    address = f"/projects/{segments.pk}/{path}"
    assert advice in pages(cast.editor).get(address).text
    assert pages(cast.annotator).get(address).status_code == for_annotator
    assert pages(cast.outsider).get(address).status_code == 404
