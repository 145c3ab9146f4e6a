import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from annotator.corpus.services import change_programme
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
    assert client.delete(url + "?confirm=true").status_code == 202
    run_jobs()
    assert client.get(url).status_code == 404


def test_lost_work_is_listed_on_a_page_and_by_the_api(segments, cast, files, api, pages):
    import_files(segments, {"lake.srt": files.srt()})
    files.mark(segments, "鐘", cast.annotator)
    record = import_files(segments, {"lake.srt": files.srt(files.LAKE[:4])})
    assert files.LAKE[4] in pages(cast.editor).get(record.get_absolute_url() + "lost-work/").text
    (lost,) = api(cast.editor).get(f"/api{record.get_absolute_url()}lost-work/").data["results"]
    assert (lost["author"], lost["verdict"], lost["detail"]) == ("annotator", "positive", "鐘")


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
