import pytest
from playwright.sync_api import expect

from tests.browsing import (
    GLANCE,
    double_click,
    hanging,
    hold,
    press,
    stored_marks,
)

pytestmark = pytest.mark.usefixtures("parser")


def test_quick_mode_takes_one_key_a_passage_and_undoes(visit, cast, track):
    page = visit(cast.annotator, f"/projects/{track.project_id}/label/quick/")
    key = page.locator("#caption .key")
    expect(key).to_be_visible()
    first = key.text_content()
    press(page, "p")
    expect(key).not_to_have_text(first)
    assert [mark[:2] for mark in stored_marks(page)] == [("positive", first)]
    press(page, "z")
    expect(key).to_have_text(first)
    press(page, "n")
    assert [mark[:2] for mark in stored_marks(page)] == [("negative", first)]
    expect(page.locator("#training")).to_contain_text("training: 1")


TOWNS = ["尾道", "倉敷", "岡山", "広島", "奈良", "京都", "金沢", "函館"]


@pytest.fixture
def quick(visit, cast, segments, add_texts):
    """Quick mode, with passages of very different lengths."""
    for number, town in enumerate(TOWNS):
        add_texts(segments, ["ゆっくりと、のんびりと、" * 6 * (number % 3) + f"やって来たのは{town}です。"], town)
    page = visit(cast.annotator, f"/projects/{segments.pk}/label/quick/")
    expect(page.locator("#caption .key")).to_be_visible()
    return page


def label_and_wait(page, act):
    was = page.locator("#source").text_content()
    act()
    expect(page.locator("#source")).not_to_have_text(was)
    expect(page.locator("#work")).to_be_visible()


def test_a_double_click_or_a_held_key_labels_one_passage_and_the_buttons_stay_put(quick):
    button = quick.get_by_role("button", name="N Negative")
    place = button.bounding_box()
    for count in range(1, 5):
        label_and_wait(quick, lambda: double_click(quick, button, lambda: quick.wait_for_timeout(150)))
        assert (len(stored_marks(quick)), button.bounding_box()) == (count, place)
        quick.wait_for_timeout(GLANCE)
    label_and_wait(quick, lambda: hold(quick, "n"))
    assert len(stored_marks(quick)) == 5


def test_keys_that_are_hammered_while_a_passage_is_fetched_do_not_label_it(quick):
    held = []
    quick.wait_for_load_state("networkidle")
    quick.route("**/next/*", lambda route: held.append(route))
    with quick.expect_request("**/next/*"):
        press(quick, "n", "n")
    expect(quick.locator("#waiting")).to_be_visible()
    # From within the page, so that a busy machine cannot put a pause between two presses.
    quick.evaluate("""() => new MutationObserver(hammer = () => document.body.dispatchEvent(
        new KeyboardEvent("keydown", {key: "n", bubbles: true}))).observe(work, {attributes: true})""")
    quick.evaluate("hammer(); setInterval(hammer, 20)")
    held[0].continue_()
    expect(quick.locator("#work")).to_be_visible()
    assert len(stored_marks(quick)) == 2


def test_labels_given_while_the_connection_hangs_are_sent_after_a_reload(quick):
    with hanging(quick, "**/marks/") as warnings:
        for _ in range(5):
            label_and_wait(quick, lambda: press(quick, "n"))
        expect(quick.locator("#save-state")).to_have_text("Not saved: trying again (5)")
        quick.reload()
        assert warnings == ["beforeunload"]
        expect(quick.locator("#save-state")).to_have_text("Not saved: trying again (5)")
    assert len({mark[1] for mark in stored_marks(quick)}) == 5
