from playwright.sync_api import expect


def test_a_dropped_folder_gives_its_files_at_any_depth_without_the_litter(visit, cast, segments, tmp_path):
    for name in ("旅/第1回.srt", "旅/2026/第2回.srt", "旅/.DS_Store", "旅/2026/Thumbs.db"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("1\n00:00:01,000 --> 00:00:03,000\n港町です。\n", "utf-8")
    page = visit(cast.editor, f"/projects/{segments.pk}/imports/")
    session = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path / "旅")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 80, "data": dragged})
    expect(page.locator("#chosen li")).to_have_count(2)
    assert sorted(page.locator("#chosen li").all_inner_texts()) == ["旅/2026/第2回.srt", "旅/第1回.srt"]
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".report strong").filter(has_text="旅/2026/第2回.srt")).to_be_visible()
