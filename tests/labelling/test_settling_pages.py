import pytest
from playwright.sync_api import expect

from annotator.labelling.models import Description, Mark
from annotator.labelling.services import save_description, settle_caption, settle_mark
from tests.browsing import choose, shows_both


@pytest.mark.parametrize(("side", "ruling"), [("mine", "negative"), ("theirs", "positive")])
def test_a_colleagues_ruling_on_a_mark_is_shown_first(visit, cast, mark, side, ruling):
    mark(cast.annotator, 1, 1, "尾道")
    mark(cast.manager, 1, 1, "尾道", "negative")
    page = visit(cast.researcher, Mark.objects.first().get_absolute_url())
    settle_mark(Mark.objects.first(), "positive", by=cast.manager)
    page.get_by_role("button", name="Negative").first.click()
    shows_both(page, "Negative", "Positive")
    expect(page.locator("#version-author")).to_have_text("manager")
    choose(page, side)
    expect(page.locator("#stale")).to_have_count(0)
    assert Mark.objects.get(origin="ruling").label == ruling


def test_a_colleagues_ruling_on_a_caption_is_shown_first_and_the_typed_one_is_kept(visit, cast, cues):
    save_description(cues[0], ["A woman bakes."], by=cast.annotator)
    page = visit(cast.researcher, Description.objects.get().get_absolute_url())
    page.fill("[name=sentences]", "A woman opens the oven.")
    settle_caption(cues[0], ["She cooks."], by=cast.manager)
    for side in ("", "mine"):
        page.get_by_role("button", name="Settle with these sentences").click()
        shows_both(page, "A woman opens the oven.", "She cooks.")
        choose(page, side) if side else page.get_by_text("Go back to the form").click()
    expect(page.locator(".notice.success")).to_have_text("Settled")
    expect(page.locator("[name=sentences]")).to_have_value("")
    assert Description.objects.get(origin="ruling").sentences == ["A woman opens the oven."]


def test_a_label_that_changed_since_it_was_read_is_not_settled_on(visit, cast, cues):
    save_description(cues[0], ["A woman bakes."], by=cast.annotator)
    save_description(cues[0], [], by=cast.manager)
    page = visit(cast.researcher, Description.objects.first().get_absolute_url())
    save_description(cues[0], ["A woman sings."], version=1, by=cast.annotator)
    page.get_by_role("button", name="This one counts").first.click()
    expect(page.locator(".notice.error:visible")).to_contain_text("has changed since")
    expect(page.locator("main")).to_contain_text("A woman sings.")
    assert not Description.objects.filter(origin="ruling").exists()
