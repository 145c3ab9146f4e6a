"""Follows docs/tutorial.md. Each label that is pressed must be the next that the tutorial has in bold."""

import os
import re

import opentimelineio
import pytest
from playwright.sync_api import expect

from tests.catalogue import japanese
from tests.servers import OWN_PASSWORD, ROOT, wait_for

TAKES_PICTURES = bool(os.environ.get("TOGAKI_TEST_PICTURES"))


@pytest.mark.parametrize("language", ["en", "ja"] if TAKES_PICTURES else ["en"])
def test_from_a_folder_of_captions_to_a_clip_list(togaki, browser_page, language):
    page, catalogue = browser_page, japanese()
    bold = iter(re.findall(r"\*\*(.+?)\*\*", (ROOT / "docs" / ("ja" * (language == "ja")) / "tutorial.md").read_text()))

    def press(label, role="button", within="main"):
        label = catalogue.get(label).string if language == "ja" else label
        assert label in bold
        page.locator(within).get_by_role(role, name=label, exact=label not in ("Clip", "クリップ")).first.click()
        page.wait_for_load_state()

    def picture(name):
        if TAKES_PICTURES:
            page.screenshot(path=ROOT / f"docs/images/tutorial-{name}{'-ja' * (language == 'ja')}.png")

    togaki.serve("--processes", "1")
    page.set_default_timeout(180_000)
    page.context.add_cookies([{"name": "django_language", "value": language, "url": togaki.url}])
    page.goto(togaki.url)
    page.fill("[name=username]", "administrator")
    page.fill("[name=password]", re.search(r"password (\S+)", togaki.log.read_text())[1])
    press("Sign in")
    for field in ("new_password1", "new_password2"):
        page.fill(f"[name={field}]", OWN_PASSWORD)
    press("Change the password")
    press("New project", "link")
    page.fill("[name=name]", "Archive" if language == "en" else "アーカイブ")
    press("Create the project")

    press("Import", "link", ".sidebar")
    page.set_input_files("[name=files]", sorted((ROOT / "classifier/demo").glob("*.srt")))
    press("Preview")
    page.locator("form[action$='confirm/']").wait_for()
    picture("import")
    press("Import")
    page.locator("main a.button[href$='/programmes/']").wait_for()
    press("Overview", "link", ".sidebar")
    press("Use the starter")
    api = f"{togaki.url}/api/projects/1/"
    wait_for(lambda: page.request.get(f"{api}suggestions/").json()["count"], 240, pause=1)

    press("Review", "link", ".sidebar")
    name = page.locator(".suggestion:visible h2").first.inner_text()
    picture("review")
    with page.expect_response(lambda answer: answer.request.method == "POST" and answer.status == 201):
        page.keyboard.press("a")
    press("Search", "link", ".sidebar")
    page.fill("[name=q]", name)
    page.keyboard.press("Enter")
    expect(page.locator(".hit .badge.positive")).to_have_count(1)
    expect(page.locator(".hit mark").first).to_be_visible()
    with page.expect_response(lambda answer: answer.url.endswith("/clips/") and answer.status == 201):
        press("Clip", within=".hit")
    picture("search")

    press("Clip lists", "link", ".sidebar")
    page.locator("main a[href$='/clip-lists/1/']").first.click()
    page.select_option("[name=format]", "fcp7-xml")
    with page.expect_download() as download:
        press("Download")
    (clip,) = opentimelineio.adapters.read_from_string(download.value.path().read_text(), "fcp_xml").video_tracks()[0]
    assert name in clip.name and clip.duration().to_seconds() > 1
