import pytest
from django.test import Client
from playwright.sync_api import expect

from tests.browsing import choose, shows_both
from tests.making import add_track


@pytest.mark.parametrize(
    ("path", "field", "theirs", "mine"),
    [
        ("settings/", "name", "Journeys", "Trips"),
        ("team/sharing/", "overlap_percent", "10", "25"),
        ("programmes/{programme}/details/", "series", "Coasts", "Islands"),
        ("categories/{category}/", "suffixes", "岬", "峠"),
    ],
)
def test_a_stale_form_shows_both_versions(visit, cast, segments, path, field, theirs, mine):
    ids = {"programme": add_track(segments, "Coast", []).programme_id, "category": segments.categories.first().pk}
    page = visit(cast.manager, f"/projects/{segments.pk}/{path.format(**ids)}")
    other = page.context.new_page()
    other.goto(page.url)
    for tab, value in ((other, theirs), (page, mine)):
        tab.fill(f"[name={field}]", value)
        with tab.expect_navigation():
            tab.locator(f"form:has([name={field}]) button").click()
    shows_both(page, mine, theirs)
    choose(page, "mine")
    expect(page.locator(f"[name={field}]:visible")).to_have_value(mine)


def test_a_form_that_is_sent_while_signed_out_returns_to_its_page(segments, cast, pages):
    page, form = f"/projects/{segments.pk}/label/", f"/projects/{segments.pk}/label/next-programme/"
    answer = Client().post(form, headers={"Referer": f"http://testserver{page}"}, follow=True)
    assert answer.context["next"] == f"http://testserver{page}"
    assert "that was not done" in answer.text
    assert "only takes a form" in pages(cast.annotator).get(form).text
