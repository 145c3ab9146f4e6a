import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from annotator.corpus.services import change_programme
from annotator.labelling.models import Mark
from annotator.transfer.services import import_files

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_the_api_previews_imports_reports_and_warns_before_deleting(segments, cast, files, api, run_jobs):
    client, url = api(cast.editor), f"/api/projects/{segments.pk}/imports/"
    given = [SimpleUploadedFile("lake.srt", files.srt()), SimpleUploadedFile("empty.srt", b"")]
    started = client.post(url, {"files": given, "preview": True}, format="multipart")
    assert (started.status_code, started.data["state"]) == (202, "queued")
    url += f"{started.data['id']}/"
    assert client.post(url + "confirm/").status_code == 400
    run_jobs()
    assert client.post(url + "confirm/").status_code == 202
    run_jobs()
    assert (client.get(url).data["state"], client.get(url).data["summary"]["cues"]) == ("finished", 5)
    reports = client.get(url + "files/").data["results"]
    assert [(each["outcome"], each["error"]) for each in reports] == [
        ("added", None),
        ("failed", "empty.srt: The file is empty."),
    ]

    files.mark(segments, "橋", cast.annotator)
    warned = client.delete(url)
    assert (warned.status_code, warned.data["work"]["marks"], segments.programmes.count()) == (409, 1, 1)
    files.mark(segments, "舟", cast.annotator)
    assert [client.delete(url + "?confirm=true").status_code for _ in range(2)] == [409, 202]
    run_jobs()
    assert client.get(url).status_code == 404
    assert client.get(f"/api/projects/{segments.pk}/imports/?deleted=true").data["results"][0]["restore_until"]
    assert client.post(url + "restore/").data["state"] == "restoring"
    run_jobs()
    assert (client.get(url).data["state"], segments.programmes.count()) == ("finished", 1)


def test_the_api_corrects_lists_places_discards_and_undoes(segments, cast, files, api, run_jobs):
    client, base = api(cast.editor), f"/api/projects/{segments.pk}/"
    import_files(segments, {"lake.srt": files.srt()})
    for words in ("鐘", "橋", "舟"):
        files.mark(segments, words, cast.annotator)
    given = {"files": [SimpleUploadedFile("new.srt", files.srt(["梵鐘の音です。"]))], "corrects": "lake"}
    url = f"{base}imports/{client.post(base + 'imports/', given, format='multipart').data['id']}/"
    run_jobs()
    bell, bridge, _ = client.get(url + "lost-work/").data["results"]
    assert (bell["author"], bell["verdict"], bell["detail"]) == ("annotator", "positive", "鐘")
    assert [
        client.post(f"{base}unplaced/{one['id']}/place/", {"span": [0, 0]}).status_code for one in (bell, bridge)
    ] == [204, 400]
    assert client.delete(f"{base}unplaced/{bridge['id']}/").status_code == 204
    assert client.get(base + "unplaced/").data["count"] == 1
    assert client.post(url + "undo/").status_code == 202
    run_jobs()
    assert list(files.shown(Mark).values_list("text", flat=True)) == [files.LAKE[4], files.LAKE[2]]


def test_a_stale_page_discards_no_finished_import_and_deletes_no_newer_work(segments, cast, files, pages):
    record, page = import_files(segments, {"lake.srt": files.srt()}), pages(cast.editor)
    assert "imported meanwhile" in page.post(record.get_absolute_url() + "discard/").text
    files.mark(segments, "鐘", cast.annotator)
    assert "has changed since" in page.post(record.get_absolute_url() + "delete/", {"programmes": 1}).text
    assert segments.programmes.exists()


def test_a_person_says_what_a_file_corrects_and_places_work_in_the_browser(segments, cast, files, visit, run_jobs):
    import_files(segments, {"lake.srt": files.srt()})
    files.entry(segments, "鐘", cast.editor)
    page = visit(cast.editor, f"/projects/{segments.pk}/imports/")
    page.evaluate(DROP, ["lake.srt", files.srt(["雪の峠です。", "遠くで梵鐘が響く。"]).decode()])
    expect(page.locator("#chosen li")).to_have_count(1)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="No, it corrects lake").click()
    expect(page.get_by_text("Some work has no place in the corrected text.")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Waiting for a free worker")).to_be_visible()
    page.goto("about:blank")
    run_jobs()

    page = visit(cast.editor, f"/projects/{segments.pk}/imports/")
    page.get_by_role("link", name="Place or discard it").click()
    page.get_by_role("link", name="Place it").click()
    for end in ("Starts with", "Ends with"):
        page.get_by_label(end).select_option("1")
    page.get_by_role("button", name="Place it").click()
    expect(page.get_by_text("All work has its place")).to_be_visible()
    assert segments.entries.values_list("key", "wording").get() == ("鐘", "遠くで梵鐘が響く。")


def test_an_import_is_not_reached_through_another_project(segments, descriptions, cast, files, pages):
    record = import_files(segments, {"lake.srt": files.srt()})
    assert pages(cast.manager).post(f"/projects/{descriptions.pk}/imports/{record.pk}/delete/").status_code == 404


def test_a_misspelt_detail_is_not_passed_over(segments, files):
    import_files(segments, {"lake.srt": files.srt()})
    with pytest.raises(TypeError, match="titel"):
        change_programme(segments.programmes.get(), titel="Lake", by=None)


def test_dropped_files_are_previewed_imported_and_deleted_in_the_browser(segments, cast, files, visit, run_jobs):
    page = visit(cast.editor, f"/projects/{segments.pk}/imports/")
    hostile = "<img src=x onerror=alert(1)>.srt"
    page.evaluate(DROP, ["lake.srt", files.srt().decode()])
    expect(page.locator("#chosen li")).to_have_count(1)
    page.evaluate(DROP, [hostile, "1\nno times"])
    expect(page.locator("#chosen li")).to_have_text(["lake.srt", hostile])
    page.get_by_role("button", name="Preview").click()

    expect(page.get_by_text("湖の東に広がる水路の町 近江八幡です。")).to_be_visible()
    expect(page.get_by_text(f"{hostile}, line 1: No line gives")).to_be_visible()
    assert not segments.programmes.exists()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Waiting for a free worker")).to_be_visible()
    page.goto("about:blank")
    run_jobs()

    files.mark(segments, "橋", cast.annotator)
    page = visit(cast.editor, segments.imports.get().get_absolute_url())
    page.get_by_role("link", name="Delete").click()
    expect(page.get_by_text("People have worked on these programmes.")).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Being deleted")).to_be_visible()
    assert not segments.programmes.exists()
