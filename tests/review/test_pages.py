import pytest
from playwright.sync_api import expect

from annotator.media.services import set_media
from annotator.pages.panels import Panel
from annotator.review import views
from annotator.review.models import Decision, Entry
from annotator.review.services import accept_suggestion, correct_entry, reject_suggestion
from annotator.runs.services import start_training
from tests.browsing import (
    choose,
    double_click,
    hanging,
    hold,
    says,
    shows_both,
    sign_in_elsewhere,
    sign_out,
    silence,
    state,
)
from tests.review.making import NARRATION, track_of

PASSAGES = [(1, 3, "京都", 0.9), (5, 6, "奈良", 0.6), (7, 7, "東京", 0.3)]


class NoEvidence:
    """These runs were not trained, so there is nothing to explain."""

    flags = {}

    def explain(self, suggestion):
        return Panel("review/form_errors.html")


@pytest.fixture
def untrained(monkeypatch):
    monkeypatch.setattr(views, "model_app", lambda task: NoEvidence())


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

    press(page, "u", answered="/undo/")
    expect(heading).to_have_text("東京")
    expect(page.locator("#waiting")).to_have_text("1")
    assert [one.key for one in stage.waiting()] == ["東京"]


@pytest.fixture
def queue(stage, cast, visit, untrained):
    stage.suggest(*PASSAGES)
    page = visit(cast.editor, f"/projects/{stage.project.pk}/review/")
    shows(page, "京都")
    return page


def shows(page, key):
    expect(page.locator(".suggestion:visible h2")).to_have_text(key)


def verdicts(page):
    state(page, "saved")
    return list(Decision.objects.order_by("pk").values_list("verdict", "key"))


def test_edits_outlive_a_reload_a_skip_escape_and_a_refusal(queue):
    wording = queue.locator("[name=wording]:visible")
    for key in "qe":
        queue.keyboard.press(key)
    wording.fill("千年の都。")
    queue.fill("[name=key]:visible", "")
    queue.reload()
    for key in ["j", "k", "Escape"]:
        queue.keyboard.press(key)
    says(queue, "Dropped the edits")
    queue.keyboard.press("u")
    expect(wording).to_have_value("千年の都。")
    queue.keyboard.press("a")
    expect(queue.locator("#versions")).to_contain_text("needs a key term")
    with queue.expect_navigation():
        queue.get_by_role("button", name="Correct it").click()
    expect(wording).to_have_value("千年の都。")
    queue.fill("[name=key]:visible", "京都")
    press(queue, "Enter", answered="/edit/")
    assert Entry.objects.values_list("wording", "start").get() == ("千年の都。", 0)


def test_decisions_made_while_the_connection_hangs_are_sent_after_a_reload(queue):
    with hanging(queue, "**/api/**"):
        for key in "aaur1":
            queue.keyboard.press(key)
        expect(queue.locator("#save-state")).to_have_text("Not saved: trying again (4)")
        queue.reload()
        shows(queue, "東京")
    assert verdicts(queue) == [("accept", "京都"), ("reject", "奈良")]


def test_a_double_click_or_a_held_key_decides_once(queue):
    double_click(queue, queue.get_by_role("button", name="Accept A"))
    hold(queue, "e")
    expect(queue.locator("[name=key]:visible")).to_have_value("奈良")
    hold(queue, "Enter")
    assert verdicts(queue) == [("accept", "京都"), ("accept", "奈良")]
    double_click(queue, queue.get_by_role("button", name="Undo"))
    assert verdicts(queue) == [("accept", "京都")]
    says(queue, "Taken back: Accepted · 奈良")


def test_a_decision_leaves_the_queue_of_another_tab_and_of_back(queue):
    other = queue.context.new_page()
    other.goto(queue.url)
    shows(other, "京都")
    press(queue, "a", answered="/accept/")
    shows(other, "奈良")
    queue.get_by_role("link", name="Decisions").click()
    queue.wait_for_url("**/decisions/")
    queue.go_back()
    shows(queue, "奈良")


@pytest.mark.parametrize(("side", "verdict"), [("mine", "accept"), ("theirs", "reject")])
def test_a_colleagues_decision_is_shown_before_it_is_replaced(queue, stage, cast, side, verdict):
    reject_suggestion(stage.waiting()[0], note="Only passed through", by=cast.manager)
    queue.keyboard.press("a")
    shows_both(queue, "Accepted", "Only passed through")
    expect(queue.locator("#version-author")).to_have_text("manager")
    choose(queue, side)
    assert verdicts(queue) == [(verdict, "京都")]
    shows(queue, "奈良")


def test_a_decision_whose_answer_is_lost_asks_nothing_and_its_undo_spares_a_colleagues_correction(queue, cast):
    queue.route("**/accept/", lambda route: (route.fetch(), route.abort()), times=1)
    queue.keyboard.press("a")
    assert verdicts(queue) == [("accept", "京都")]
    correct_entry(Entry.objects.get(), key="京の都", by=cast.manager)
    queue.keyboard.press("u")
    shows_both(queue, "Taken back", "京の都")
    choose(queue, "theirs")
    assert verdicts(queue) == [("edit", "京都")]
    shows(queue, "奈良")


def test_undo_in_a_stale_list_shows_the_colleagues_correction_first(stage, cast, visit):
    entry = accept_suggestion(stage.suggest(*PASSAGES)[0], by=cast.editor).entry
    page = visit(cast.editor, f"/projects/{stage.project.pk}/review/decisions/")
    page.on("dialog", lambda dialog: dialog.accept())
    correct_entry(entry, key="京の都", by=cast.manager)
    page.get_by_role("button", name="Undo").click()
    shows_both(page, "Undo", "京の都")
    choose(page, "mine")
    expect(page.get_by_text("No decisions yet")).to_be_visible()


@pytest.fixture
def correction(stage, cast, visit):
    """The page for correcting an entry about 京都."""
    entry = accept_suggestion(stage.suggest(*PASSAGES)[0], by=cast.editor).entry
    return visit(cast.editor, f"/projects/{stage.project.pk}/entries/{entry.pk}/")


def test_a_correction_outlives_a_reload_and_waits_for_the_sign_in(correction, cast):
    address = correction.url
    correction.fill("[name=wording]", "千年の都。")
    correction.reload()
    expect(correction.locator("[name=wording]")).to_have_value("千年の都。")
    state(correction, "typing")
    sign_out(correction)
    double_click(correction, correction.get_by_role("button", name="Save"))
    expect(correction.locator("#signed-out")).to_be_visible()
    sign_in_elsewhere(correction, cast.editor)
    expect(correction.get_by_text("Saved.")).to_have_count(1)
    assert Entry.objects.get().wording == "千年の都。"
    correction.goto(address)
    state(correction, "saved")


@pytest.mark.parametrize(("side", "key"), [("mine", "京都"), ("theirs", "京の都")])
def test_two_corrections_of_one_entry_are_both_shown(correction, cast, side, key):
    address = correction.url
    correction.fill("[name=wording]", "千年の都。")
    correct_entry(Entry.objects.get(), key="京の都", sentences=["古都。"], by=cast.manager)
    correction.get_by_role("button", name="Save").click()
    shows_both(correction, "千年の都。", "古都。")
    choose(correction, side)
    expect(correction.locator("#stale")).to_have_count(0)
    correction.wait_for_load_state()
    correction.goto(address)
    state(correction, "saved")
    expect(correction.locator("[name=key]")).to_have_value(key)


def test_the_text_follows_the_passage_around_what_was_typed(correction):
    correction.fill("[name=wording]", "\n".join([NARRATION[1], "千年の都。", NARRATION[3]]))
    correction.select_option("[name=last]", "4")
    correction.select_option("[name=first]", "2")
    correction.get_by_role("button", name="Save").click()
    expect(correction.get_by_text("Saved.")).to_be_visible()
    assert Entry.objects.get().wording.split() == ["千年の都。", *NARRATION[3:5]]


def test_a_correction_waits_for_the_connection(correction):
    correction.fill("[name=key]", "都")
    correction.context.set_offline(True)
    correction.keyboard.press("Enter")
    expect(correction.locator("#toast")).to_contain_text("goes on trying")
    correction.context.set_offline(False)
    expect(correction.get_by_text("Saved.")).to_be_visible()
    assert Entry.objects.get().key == "都"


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
    page.reload()
    expect(page.locator("#lines :checked")).to_have_count(3)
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


@pytest.mark.parametrize(("most", "shown"), [(3, "3"), (2, "2+")])
def test_the_overview_says_when_more_wait_than_it_counted(stage, cast, pages, monkeypatch, most, shown):
    stage.suggest(*PASSAGES)
    monkeypatch.setattr("annotator.review.queue.MOST_COUNTED", most)
    page = pages(cast.manager).get(f"/projects/{stage.project.pk}/").text
    assert f'Suggestions waiting<strong class="count">{shown}</strong>' in page
