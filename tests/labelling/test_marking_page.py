import re
import threading

import pytest
from playwright.sync_api import expect

from annotator.corpus.publishing import hide_tracks
from annotator.corpus.segments import sentences_of
from annotator.labelling import passages
from annotator.runs.interface import segment_app
from tests.browsing import (
    hanging,
    hold,
    press,
    says,
    sign_in_elsewhere,
    sign_out,
    state,
    stored_marks,
)

pytestmark = pytest.mark.usefixtures("parser")


def key_is(page, term):
    expect(page.locator("#terms [aria-pressed=true]")).to_contain_text(term)


def test_marking_editing_and_undoing_take_one_key_each(open_transcript, track):
    page = open_transcript()
    press(page, "j", "l")
    key_is(page, "尾道")
    press(page, "p")
    both = "ここは港町、尾道です。\n坂の多い町として知られています。"
    assert stored_marks(page) == [("positive", "尾道", both)]
    expect(page.locator("#lines .selected")).to_contain_text("𠮷田さん")

    press(page, "k", "u")
    assert stored_marks(page) == [("unsure", "尾道", both)]
    press(page, "k", "e", "h", "e")
    assert stored_marks(page) == [("unsure", "尾道", "ここは港町、尾道です。")]
    press(page, "k", "d")
    assert stored_marks(page) == []
    press(page, "z", "z", "z")
    assert stored_marks(page) == [("positive", "尾道", both)]

    page.locator("#lines > li", has_text="岡山").click()
    key_is(page, "岡山")
    page.get_by_role("button", name="N Negative").click()
    assert stored_marks(page)[1][:2] == ("negative", "岡山")
    press(page, "o")
    expect(page.locator("#confirm .primary")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("#signed-off")).to_be_visible()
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
    assert stored_marks(page) == [("negative", "広島", whole)]

    with_ime("KeyK", "KeyS")
    press(page, "Home", *["ArrowRight"] * 6, "Enter")
    expect(page.locator("#lines .selected .caption")).to_have_text("𠮷田さんは🍊")
    assert [sentence.start_offset for sentence in sentences_of(track)[3:5]] == [0, 6]
    press(page, "z")
    expect(page.locator("#lines .selected .caption")).to_have_text(whole)
    press(page, "m")
    expect(page.locator("#lines .selected .caption")).to_contain_text("倉敷")
    assert "".join(page.locator("#lines .marked").all_text_contents()) == whole
    assert stored_marks(page) == [("negative", "広島", whole)]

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
    assert stored_marks(page) == [("negative", "尾道", "ここは港町、尾道です。")]

    press(page, "End", "k", "k", "k", "m", "m", "z", "u")
    joins.set()
    expect(page.locator("#lines .badge.unsure")).to_be_visible()
    label, _, text = stored_marks(page)[1]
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
    assert stored_marks(page) == [("positive", "港町", "ここは港町、尾道です。")]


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
    assert stored_marks(page) == [("negative", "尾道", "ここは港町、尾道です。")]


ONOMICHI = "ここは港町、尾道です。"
SLOPES = "坂の多い町として知られています。"


def choose_term(page, term):
    press(page, "t")
    page.locator("#pick-text").evaluate(
        "(field, term) => field.setSelectionRange(at = field.value.indexOf(term), at + term.length)", term
    )
    press(page, "Enter")
    key_is(page, term)


@pytest.fixture
def marked(open_transcript):
    """The transcript, with the cursor just below the annotator's mark of two sentences about 尾道."""
    page = open_transcript()
    press(page, "j", "l")
    key_is(page, "尾道")
    press(page, "p")
    assert stored_marks(page) == [("positive", "尾道", f"{ONOMICHI}\n{SLOPES}")]
    return page


def test_a_passage_that_touches_ones_own_mark_leaves_it_alone(marked):
    press(marked, "k", "l")
    choose_term(marked, "広島")
    press(marked, "p")
    assert [mark[1] for mark in stored_marks(marked)] == ["尾道", "広島"]
    says(marked, "Marked Positive · 広島")


@pytest.mark.parametrize(
    ("answer", "labels"), [("Enter", ["positive", "negative"]), ("r", ["negative"]), ("Escape", ["positive"])]
)
def test_a_touching_passage_with_the_same_key_term_asks(marked, answer, labels):
    press(marked, "Home", "l")
    choose_term(marked, "尾道")
    press(marked, "n")
    expect(marked.locator("#overlap")).to_contain_text(SLOPES)
    press(marked, answer)
    expect(marked.locator("#overlap")).to_be_hidden()
    assert [mark[0] for mark in stored_marks(marked)] == labels


def test_another_key_term_changes_the_mark_unless_another_mark_is_asked_for(marked):
    both = f"{ONOMICHI}\n{SLOPES}"
    press(marked, "k", "k")
    choose_term(marked, "港町")
    press(marked, "p")
    assert stored_marks(marked) == [("positive", "港町", both)]
    says(marked, "Changed Positive · 尾道 to Positive · 港町")
    press(marked, "z")
    assert stored_marks(marked) == [("positive", "尾道", both)]
    says(marked, "Taken back: Changed Positive · 尾道 to Positive · 港町")

    press(marked, "Escape", "a")
    choose_term(marked, "港町")
    press(marked, "n")
    assert stored_marks(marked) == [("positive", "尾道", both), ("negative", "港町", ONOMICHI)]
    press(marked, "k")
    choose_term(marked, "港町")
    press(marked, "u")
    assert stored_marks(marked) == [("positive", "尾道", both), ("unsure", "港町", ONOMICHI)]


def test_an_edit_moves_either_end_by_key_or_by_click(marked):
    press(marked, "k", "e", "Shift+ArrowUp", "e")
    assert stored_marks(marked)[0][2].count("\n") == 2
    press(marked, "k", "e", "w", "e")
    assert stored_marks(marked) == [("positive", "尾道", f"{ONOMICHI}\n{SLOPES}")]
    says(marked, "Moved the ends of Positive · 尾道")
    press(marked, "k", "e")
    for word in ("倉敷", "坂の多い"):
        marked.locator("#lines > li", has_text=word).locator(".time").click()
    choose_term(marked, "倉敷")
    press(marked, "e")
    [(_, key, text)] = stored_marks(marked)
    assert (key, text.split("\n")[0], text.count("\n")) == ("倉敷", SLOPES, 2)


@pytest.mark.parametrize("keys", ["nnn", "m"])
def test_a_programme_that_is_deleted_meanwhile_gives_one_message_and_the_next(marked, track, add_texts, keys):
    following = add_texts(track.project, ["奈良に着きました。"])
    hide_tracks(track.project, [track.pk])
    press(marked, *keys)
    expect(marked.locator("#versions h2")).to_have_text("“瀬戸内の旅” has been deleted")
    expect(marked.locator("#versions")).not_to_contain_text("Invalid")
    marked.get_by_role("button", name="Go on").click()
    marked.wait_for_url(f"**/programmes/{following.programme_id}/transcript/*")
    state(marked, "saved")
    expect(marked.locator("#versions")).to_be_hidden()


def test_a_held_key_marks_once_and_types_nothing_into_the_dialog_that_it_opens(open_transcript):
    page = open_transcript()
    press(page, "j")
    key_is(page, "尾道")
    hold(page, "n")
    assert len(stored_marks(page)) == 1
    hold(page, "j", 2)
    expect(page.locator("#lines .selected")).to_contain_text("倉敷")
    hold(page, "c")
    expect(page.locator("#note-text")).to_have_value("")


def test_back_shows_the_marks_that_were_made_since_the_page_was_loaded(marked):
    marked.locator(".sidebar").get_by_role("link", name="My work").click()
    marked.wait_for_url("**/recent/")
    marked.go_back()
    expect(marked.locator("#lines .badge.positive")).to_have_text("Positive · 尾道")


def test_a_second_tab_shows_the_marks_of_the_first(marked):
    other = marked.context.new_page()
    other.goto(marked.url)
    expect(other.locator("#lines .badge")).to_have_text("Positive · 尾道")
    press(marked, "k", "u")
    expect(other.locator("#lines .badge")).to_have_text("Unsure · 尾道")


def is_signed(track):
    track.refresh_from_db()
    return bool(track.signed_off_at)


def test_a_sign_off_and_the_next_programme_work_after_signing_in_again_elsewhere(marked, cast, track, add_texts):
    following = add_texts(track.project, ["奈良に着きました。"])
    sign_in_elsewhere(marked, cast.annotator)
    press(marked, "o", "Enter")
    expect(marked.locator("#signed-off")).to_be_visible()
    press(marked, "z")
    state(marked, "saved")
    assert not is_signed(track)
    press(marked, "o")
    hold(marked, "Enter")
    expect(marked.locator("#signed-off")).to_be_visible()
    press(marked, "Enter")
    marked.wait_for_url(f"**/programmes/{following.programme_id}/transcript/*")
    assert is_signed(track)


def test_a_sign_off_waits_for_an_expired_sign_in(marked, cast, track):
    sign_out(marked)
    press(marked, "o", "Enter")
    expect(marked.locator("#signed-out")).to_be_visible()
    expect(marked.locator("#signed-off")).to_be_hidden()
    marked.get_by_role("button", name="Next programme").click()
    assert not is_signed(track)
    sign_in_elsewhere(marked, cast.annotator)
    expect(marked.get_by_text("Every programme is fully marked")).to_be_visible()
    assert is_signed(track)


def test_a_change_that_the_server_keeps_failing_on_does_not_hold_up_the_rest(marked):
    marked.route("**/comments/", lambda route: route.fulfill(status=500, body="<h1>Server error</h1>"))
    press(marked, "c")
    marked.keyboard.type("Why?\n")
    press(marked, "k", "u")
    expect(marked.locator("#versions")).to_contain_text("Why?")
    marked.get_by_role("button", name="Discard it").click()
    assert stored_marks(marked)[0][0] == "unsure"


def test_my_work_lists_the_marks_that_stand_and_opens_each_at_its_place(marked):
    with hanging(marked, "**/marks/"):
        press(marked, "k", "g", "n", "n", "z")
        says(marked, re.compile("Taken back"))
        marked.locator(".sidebar").get_by_role("link", name="My work").click()
        expect(marked.locator("tbody tr")).to_have_count(1)
    expect(marked.locator("tbody .badge.accent")).to_have_text(["Person", "Place"])
    marked.locator("tbody a").first.click()
    expect(marked.locator("#lines .selected .caption")).to_have_text(SLOPES)  # the second sentence of its cue
    expect(marked.locator("#categories [aria-pressed=true]")).to_have_text("Person")
