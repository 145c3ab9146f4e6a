from playwright.sync_api import expect

from annotator.media import places
from tests.clips import clip
from tests.media.test_importing import CAPTIONS, SHOTS
from tests.servers import wait_for


def test_a_video_survives_a_dropped_connection_and_plays_from_any_shot(visit, cast, segments, run_jobs, monkeypatch):
    monkeypatch.setattr(places, "PIECE", 20_000)
    page, sent = visit(cast.editor, f"/projects/{segments.pk}/imports/"), []
    page.route(
        "**/uploads/*/?offset=*", lambda route: route.abort() if sent.append(1) or len(sent) == 2 else route.continue_()
    )
    files = {"ep1.ts": clip("mpegts", "mpeg2video", "mp2", shots=SHOTS), "ep1.srt": CAPTIONS}
    page.set_input_files(
        "[name=files]", [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    )
    page.get_by_role("button", name="Preview").click()
    page.locator("form[action$='confirm/'] button").click()
    expect(page.locator("form[action$='confirm/']")).to_have_count(0)
    run_jobs()
    programme = segments.programmes.get()
    assert len(sent) > 3 and places.open_place(programme.media_original).read() == files["ep1.ts"]

    page = visit(cast.editor, programme.main_track.page_url("media:page"))
    page.locator(".shots button").last.click()
    expect(page.locator("video")).to_have_js_property("currentTime", 3)
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    expect(page.locator(".shots img").last).to_have_js_property("naturalWidth", 64)

    def shows_the_shot():
        shown, thumbnail = (page.locator(name).last.evaluate(CORNER) for name in ("video", ".shots img"))
        return max(abs(one - other) for one, other in zip(shown, thumbnail, strict=True)) < 24

    assert wait_for(shows_the_shot, 30)

    page = visit(cast.viewer, f"/projects/{segments.pk}/search/?q=港町")
    expect(page.locator(".hit .picture")).to_have_js_property("naturalWidth", 64)


CORNER = """picture => {
  const context = new OffscreenCanvas(64, 48).getContext("2d");
  context.drawImage(picture, 0, 0, 64, 48);
  return [...context.getImageData(10, 6, 1, 1).data];
}"""
