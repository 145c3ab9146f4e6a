"""Names in Chromium, by the keyboard."""

from playwright.sync_api import expect

from annotator.pages.panels import Panel
from annotator.review.models import Entry
from annotator.runs.interface import segment_app
from tests.browsing import state
from tests.review.making import Stage, track_of


def choose(page, text="", down=0):
    """As fast as the keys come, without waiting for the list."""
    page.keyboard.insert_text(text)
    for key in [*["ArrowDown"] * down, "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#chooser")).to_be_hidden()


def test_an_editor_confirms_and_changes_names_in_the_queue(segments, cast, visit, monkeypatch):
    monkeypatch.setattr(type(segment_app()), "explain", lambda *_: Panel("review/form_errors.html"))
    track = track_of(
        segments, ["やって来たのは府中です。", "府中は家具の町です。", "首無地蔵があります。", "港町 小樽。"]
    )
    Stage(segments).suggest(
        (0, 0, "府中", 0.9), (1, 1, "府中", 0.8), (2, 2, "首無地蔵", 0.7), (3, 3, "小樽", 0.6), track=track
    )
    page = visit(cast.editor, f"/projects/{segments.pk}/review/")
    name = page.locator(".card-name:visible")
    page.wait_for_selector(".suggestion:focus")
    page.keyboard.press("n"), choose(page, down=1)
    expect(name).to_contain_text("府中市 広島県")
    page.reload()
    expect(name).to_contain_text("府中市 広島県")
    page.keyboard.press("a")
    expect(page.locator(".suggestion:visible .inside")).to_contain_text("家具")
    expect(name).to_contain_text("府中市 広島県")
    page.keyboard.press("a")
    expect(name).to_contain_text("首無地蔵")
    page.keyboard.press("n"), choose(page, "広島県府中市"), page.keyboard.press("a")
    expect(name).to_contain_text("小樽市 北海道")
    page.keyboard.press("a")
    expect(page.locator("#finished")).to_be_visible()
    state(page, "saved")
    assert [f"{entry.name.where} {entry.name}" for entry in Entry.objects.order_by("pk")] == [
        *("広島県 府中市", "広島県 府中市", "広島県 府中市 首無地蔵", "北海道 小樽市")
    ]
    assert segments.names.filter(spelling="府中市").count() == 1


def test_an_editor_browses_moves_merges_and_undoes(approve, segments, cast, visit):
    canal, _ = approve("小樽運河", "北海道小樽市。", "小樽運河です。"), approve("函館")
    stray = approve("運河").name
    page = visit(cast.editor, f"/projects/{segments.pk}/names/")
    page.get_by_role("link", name="北海道 2").click()
    expect(page.locator(".appearances tr")).to_have_count(2)

    page.goto(page.url.replace(f"/names/{canal.name.area_id}/", f"/names/{stray.pk}/edit/"))
    page.get_by_label("Aliases").fill("オタル運河\n北運河")
    page.get_by_label("Lies in").press("Enter"), choose(page, "はこだて")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".crumbs")).to_contain_text("北海道 › 函館市")

    page.get_by_role("link", name="Merge").click()
    page.get_by_label("Merge into").press("Enter"), choose(page)
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator(".name-facts")).to_contain_text("運河 / オタル運河 / 北運河")
    expect(page.locator(".appearances tr")).to_have_count(2)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("The change was undone.")).to_be_visible()
    assert canal.name.entries.count() == stray.entries.count() == 1
