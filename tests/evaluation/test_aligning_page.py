import pytest
from django.urls import reverse
from playwright.sync_api import expect

from rewriter.evaluation import queue, studies
from tests.browsing import choose, double_click, hanging, hold, press, shows_both, state

SIDES = [
    (["A cook trims a leek.", "She hums."], ["She is humming.", "A cook is trimming a leek."]),
    (["A boy runs.", "He waves."], ["He is waving.", "A boy is running."]),
]


@pytest.fixture
def page(cast, descriptions, add_run, visit):
    studies.add_study(descriptions, [add_run(SIDES)], by=None)
    page = visit(cast.annotator, reverse("evaluation:align", args=[descriptions.pk]))
    draws(page, 0)
    return page


def draws(page, count):
    expect(page.locator("#missed")).not_to_be_empty()
    expect(page.locator(".sentence-links > svg path")).to_have_count(count)


def stored(project):
    return list(project.manual_alignments.values_list("links", flat=True))


def test_a_double_click_links_once_and_a_held_enter_saves_once(page, descriptions):
    double_click(page, page.locator("[data-side=candidates] button").last)
    draws(page, 1)
    hold(page, "Enter", 30)
    expect(page.locator("#previous")).to_be_visible()
    state(page, "saved")
    assert stored(descriptions) == [[[0, 1]]]


def test_links_outlive_a_reload_and_a_hanging_connection(page, descriptions):
    press(page, "2")
    page.reload()
    draws(page, 1)
    with hanging(page, "**/alignments/"):
        press(page, "1", "Enter")
        state(page, "offline")
        page.reload()
        draws(page, 2)
    expect(page.locator("#previous")).to_be_visible()
    assert stored(descriptions) == [[[0, 1], [1, 0]]]


def test_one_key_opens_the_last_rewrite_even_when_the_queue_is_empty(page):
    for _ in SIDES:
        draws(page, 0)
        with page.expect_navigation():
            press(page, "a", "Enter")
    expect(page.get_by_text("Everything is aligned")).to_be_visible()
    press(page, "b")
    draws(page, 2)


def test_a_colleagues_links_are_shown_before_they_are_replaced(page, descriptions, cast):
    queue.save_alignment(descriptions, page.locator("#align").get_attribute("data-item"), [], by=cast.researcher)
    press(page, "2", "Enter")
    shows_both(page, "↔", "Nothing is linked")
    choose(page, "mine")
    expect(page.locator("#previous")).to_be_visible()
    assert stored(descriptions) == [[[0, 1]], []]
