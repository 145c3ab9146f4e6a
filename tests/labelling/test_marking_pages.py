import io
import threading
import wave

import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from annotator.corpus.segments import sentences_of
from annotator.labelling import passages
from annotator.labelling.models import Mark
from annotator.media.files import set_media
from annotator.runs.interface import segment_app


@pytest.fixture(autouse=True)
def parser(segments):
    """Loading it can outlast a request on a busy machine."""
    segment_app().key_terms(segments.categories.first(), ["尾道です。"])


@pytest.fixture
def open_transcript(visit, cast, track):
    def open_page():
        page = visit(cast.annotator, f"/projects/{track.project_id}/programmes/{track.programme_id}/transcript/")
        expect(page.locator("#lines .selected")).to_be_visible()
        return page

    return open_page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def stored(page):
    expect(page.locator("#save-state")).to_have_attribute("data-state", "saved")
    return list(Mark.objects.values_list("label", "key", "text"))


def key_is(page, term):
    expect(page.locator("#terms [aria-pressed=true]")).to_contain_text(term)


def test_marking_editing_and_undoing_take_one_key_each(open_transcript, track):
    page = open_transcript()
    press(page, "j", "l")
    key_is(page, "尾道")
    press(page, "p")
    both = "ここは港町、尾道です。\n坂の多い町として知られています。"
    assert stored(page) == [("positive", "尾道", both)]
    expect(page.locator("#lines .selected")).to_contain_text("𠮷田さん")

    press(page, "k", "u")
    assert stored(page) == [("unsure", "尾道", both)]
    press(page, "k", "e", "h", "e")
    assert stored(page) == [("unsure", "尾道", "ここは港町、尾道です。")]
    press(page, "k", "d")
    assert stored(page) == []
    press(page, "z", "z", "z")
    assert stored(page) == [("positive", "尾道", both)]

    page.locator("#lines > li", has_text="岡山").click()
    key_is(page, "岡山")
    page.get_by_role("button", name="N Negative").click()
    assert stored(page)[1][:2] == ("negative", "岡山")
    press(page, "o")
    expect(page.locator("#confirm .primary")).to_be_focused()
    press(page, "Enter")
    expect(page.locator(".notice.success")).to_contain_text("signed")
    track.refresh_from_db()
    assert track.signed_off_at


def test_keys_work_with_the_ime_on_and_spans_count_code_points(open_transcript, track):
    page = open_transcript()
    session = page.context.new_cdp_session(page)

    def with_ime(*codes):
        for code in codes:
            event = {"type": "rawKeyDown", "key": "Process", "code": code, "windowsVirtualKeyCode": 229}
            session.send("Input.dispatchKeyEvent", event)

    with_ime("KeyJ", "KeyJ", "KeyJ", "KeyT")
    press(page, "Home", *["ArrowRight"] * 10, "Shift+ArrowRight", "Shift+ArrowRight", "Enter")
    expect(page.locator("#lines .key")).to_have_text("広島")
    with_ime("KeyN")
    whole = "𠮷田さんは🍊を積んで広島へ出かけます。"
    assert stored(page) == [("negative", "広島", whole)]

    with_ime("KeyK", "KeyS")
    press(page, "Home", *["ArrowRight"] * 6, "Enter")
    expect(page.locator("#lines .selected .caption")).to_have_text("𠮷田さんは🍊")
    assert [sentence.start_offset for sentence in sentences_of(track)[3:5]] == [0, 6]
    press(page, "z")
    expect(page.locator("#lines .selected .caption")).to_have_text(whole)
    press(page, "m")
    expect(page.locator("#lines .selected .caption")).to_contain_text("倉敷")
    assert "".join(page.locator("#lines .marked").all_text_contents()) == whole
    assert stored(page) == [("negative", "広島", whole)]

    page.locator("#lines .named").hover()
    box = page.locator("#lines .named").bounding_box()
    page.mouse.move(box["x"] + 1, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 1.5, box["y"] + 8)
    page.mouse.up()
    key_is(page, "広島へ")


def test_keys_that_outrun_the_server_take_effect_in_order(open_transcript, monkeypatch):
    def delay(owner, name):
        """The server's function waits until the event is set."""
        function, event = getattr(owner, name), threading.Event()
        monkeypatch.setattr(owner, name, lambda *args, **kwargs: event.wait(60) and function(*args, **kwargs))
        return event

    terms, joins = delay(segment_app(), "key_terms"), delay(passages, "join_sentences")
    page = open_transcript()
    press(page, "j", "p", "k", "n")
    expect(page.locator("#save-state")).to_have_attribute("data-state", "typing")
    terms.set()
    assert stored(page) == [("negative", "尾道", "ここは港町、尾道です。")]

    press(page, "End", "k", "k", "k", "m", "m", "z", "u")
    joins.set()
    expect(page.locator("#lines .badge.unsure")).to_be_visible()
    label, _, text = stored(page)[1]
    assert (label, text) == ("unsure", "𠮷田さんは🍊を積んで広島へ出かけます。倉敷は白壁の蔵が並ぶ町です。")


def test_a_key_straight_after_a_dialog_meets_its_answer(open_transcript):
    page = open_transcript()
    press(page, "j")
    key_is(page, "尾道")
    press(page, "t")
    # All before the browser draws again, which is when it reports that a dialog has closed.
    page.locator("#pick-text").evaluate(
        """field => {
            field.setSelectionRange(3, 5);
            field.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
            document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "p", bubbles: true}));
        }"""
    )
    assert stored(page) == [("positive", "港町", "ここは港町、尾道です。")]


def test_marks_made_without_a_connection_are_shown_after_a_reload_and_then_saved(open_transcript):
    page = open_transcript()
    page.on("dialog", lambda dialog: dialog.accept())
    page.route("**/marks/**", lambda route: route.abort())
    press(page, "j")
    key_is(page, "尾道")
    press(page, "p", "k", "n")
    expect(page.locator("#save-state")).to_have_text("Not saved: trying again (2)")
    page.reload()
    expect(page.locator("#lines .badge")).to_have_text("Negative · 尾道")
    page.unroute_all(behavior="wait")
    assert stored(page) == [("negative", "尾道", "ここは港町、尾道です。")]


def test_the_player_follows_the_cursor_and_stops_at_the_end_of_the_passage(open_transcript, track):
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 2, 96_000, 0, "NONE", ""))
        file.writeframes(bytes(2 * 96_000 * 60))  # several of the ranges that the server sends at a time
    set_media(track.programme, ContentFile(sound.getvalue(), "silence.wav"), by=None)
    page = open_transcript()
    video = page.locator("video")
    expect(video).to_have_js_property("duration", 60)
    press(page, "End")
    expect(video).to_have_js_property("currentTime", 24)
    video.evaluate("video => { video.playbackRate = 2; video.onpause = () => (video.dataset.stopped = 'yes') }")
    press(page, "Space")
    expect(video).to_have_attribute("data-stopped", "yes")
    assert 27.5 <= video.evaluate("video => video.currentTime") < 60


def test_quick_mode_takes_one_key_a_passage_and_undoes(visit, cast, track):
    page = visit(cast.annotator, f"/projects/{track.project_id}/label/quick/")
    key = page.locator("#caption .key")
    expect(key).to_be_visible()
    first = key.text_content()
    press(page, "p")
    expect(key).not_to_have_text(first)
    assert [mark[:2] for mark in stored(page)] == [("positive", first)]
    press(page, "z")
    expect(key).to_have_text(first)
    press(page, "n")
    assert [mark[:2] for mark in stored(page)] == [("negative", first)]
    expect(page.locator("#training")).to_contain_text("training: 1")
