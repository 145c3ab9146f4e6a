import pytest
from django.core.files.storage import default_storage
from playwright.sync_api import expect

from annotator.media.services import set_media
from tests.browsing import (
    press,
    silence,
)
from tests.clips import clip

pytestmark = pytest.mark.usefixtures("parser")


def test_the_player_follows_the_cursor_and_stops_at_the_end_of_the_passage(open_transcript, track):
    set_media(track.programme, silence(60, 96_000), by=None)  # several of the ranges that the server sends at a time
    page = open_transcript()
    video = page.locator("video")
    expect(video).to_have_js_property("duration", 60)
    press(page, "End")
    expect(video).to_have_js_property("currentTime", 24)
    video.evaluate("video => { video.playbackRate = 2; video.onpause = () => (video.dataset.stopped = 'yes') }")
    press(page, "Space")
    expect(video).to_have_attribute("data-stopped", "yes")
    assert 27.5 <= video.evaluate("video => video.currentTime") < 60


def test_a_passage_past_the_end_of_the_media_says_so_and_does_not_play(open_transcript, track):
    set_media(track.programme, silence(10), by=None)
    page = open_transcript()
    video, problem = page.locator("video"), page.locator("#player figcaption")
    expect(video).to_have_js_property("duration", 10)
    press(page, "End", "Space")
    expect(problem).to_contain_text("begins at 0:00:24, but the media ends at 0:00:10")
    expect(video).to_have_js_property("paused", True)
    press(page, "Home", "Space")
    expect(video).to_have_js_property("paused", False)
    expect(problem).to_be_hidden()


def test_the_player_tells_a_missing_file_from_one_that_it_cannot_play(open_transcript, track):
    set_media(track.programme, silence(10), by=None)
    with default_storage.open(track.programme.media, "wb") as file:
        file.write(b"damaged" * 100)
    page = open_transcript()
    expect(page.locator("#player figcaption")).to_contain_text("cannot play the format")
    default_storage.delete(track.programme.media)
    page.reload()
    expect(page.locator("#player figcaption")).to_contain_text("no longer on the server")


@pytest.mark.parametrize("width", [1024, 820, 600])
@pytest.mark.parametrize("tab", ["transcript", "timeline"])
def test_the_player_stays_in_sight_in_a_narrow_window(visit, cast, segments, add_texts, browser_page, width, tab):
    track = add_texts(segments, [f"{number}番目の町です。" for number in range(120)])
    set_media(track.programme, silence(10), by=None)
    browser_page.set_viewport_size({"width": width, "height": 700})
    page = visit(cast.annotator, f"/projects/{segments.pk}/programmes/{track.programme_id}/{tab}/")
    for line in (0, 60):
        page.locator("#lines > li").nth(line).scroll_into_view_if_needed()
        expect(page.locator("video")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_an_upload_that_is_no_video_is_refused_and_the_earlier_one_still_plays(visit, cast, track):
    page = visit(cast.editor, track.page_url("media:page"))
    for content, notice in ((clip(), "Saved."), (b"Not a video", "a.mp4: This is no video")):
        page.set_input_files("#file", {"name": "a.mp4", "mimeType": "video/mp4", "buffer": content})
        page.get_by_role("button", name="Upload", exact=True).click()
        expect(page.locator("main > .notice[role=status]").last).to_contain_text(notice)
        expect(page.locator("video")).to_have_js_property("videoWidth", 64)
