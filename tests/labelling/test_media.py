import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.media import files as media
from tests.clips import clip

CONTENT = clip()


@pytest.fixture
def programme(track):
    return track.programme


@pytest.fixture
def upload(api, cast, programme):
    def put(name, user=cast.editor, content=CONTENT):
        route = f"/api/projects/{programme.project_id}/programmes/{programme.pk}/media/"
        response = api(user).put(route, {"file": SimpleUploadedFile(name, content)}, format="multipart")
        programme.refresh_from_db()
        return response

    return put


@pytest.mark.parametrize(
    ("asked", "status", "part"),
    [
        ("", 200, CONTENT),
        ("bytes=10-19", 206, CONTENT[10:20]),
        ("bytes=10-", 206, CONTENT[10:50]),
        ("bytes=90-500000", 206, CONTENT[90:]),
        ("bytes=-5", 206, CONTENT[-5:]),
        ("bytes=0-1,5-6", 200, CONTENT),
        (f"bytes={len(CONTENT)}-", 416, b""),
    ],
)
def test_ranges(upload, pages, cast, programme, monkeypatch, asked, status, part):
    monkeypatch.setattr(media, "LONGEST_RANGE", 40)
    upload("Evening News.MP4")
    response = pages(cast.annotator).get(media.media_source(programme), headers={"Range": asked})
    assert (response.status_code, response.getvalue()) == (status, part)
    if status == 206:
        first = len(CONTENT) - 5 if asked == "bytes=-5" else int(asked[6:8])
        assert response["Content-Range"] == f"bytes {first}-{first + len(part) - 1}/{len(CONTENT)}"


def test_only_importers_upload_and_only_members_watch(upload, pages, cast, programme):
    assert upload("a.mp4", cast.annotator).status_code == 403
    assert "a.html" in upload("a.html").data["detail"]
    assert upload("a.mp4").status_code == 204
    assert pages(cast.outsider).get(media.media_source(programme)).status_code == 404


def test_replaced_and_orphaned_files_are_deleted(upload, programme, django_capture_on_commit_callbacks):
    names = []
    with django_capture_on_commit_callbacks(execute=True):
        for name in ("a.mp3", "b.mp3"):
            upload(name)
            names.append(programme.media.name)
        programme.delete()
    assert len(set(names)) == 2 and not any(map(default_storage.exists, names))


def test_the_page_uploads_and_an_upload_comes_before_a_url(pages, cast, programme):
    programme.media_url = "https://media.example/1.mp4"
    programme.save()
    client, page = pages(cast.editor), f"/projects/{programme.project_id}/programmes/{programme.pk}/media/"
    assert client.post(page, {"file": SimpleUploadedFile("a.mp4", b"")}).status_code == 400
    uploaded = client.post(page, {"file": SimpleUploadedFile("a.mp4", CONTENT)}, follow=True)
    assert client.get(uploaded.context["source"]).getvalue() == CONTENT
    assert client.post(page, {"remove": ""}, follow=True).context["source"] == programme.media_url


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"WEBVTT\n", "no video or audio"),
        (CONTENT[: len(CONTENT) // 2], "cut short"),
        (clip(codec="mpeg4"), "cannot play MPEG4"),
        (clip("mpegts", "mpeg2video"), "cannot play MPEGTS, MPEG2VIDEO"),
        (clip(sound="ac3"), "cannot play AC3"),
    ],
    ids=range(5),
)
def test_a_file_that_browsers_cannot_play_names_the_cause_and_replaces_nothing(upload, programme, content, cause):
    assert upload("a.webm", content=clip("webm", "libvpx", "libopus")).status_code == 204
    earlier = programme.media.name
    assert cause in upload("b.mp4", content=content).data["detail"]
    assert programme.media.name == earlier and default_storage.exists(earlier)


def test_a_playlist_is_not_followed_to_another_file(upload, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp4").write_bytes(CONTENT)
    assert "no video or audio" in upload("a.mp4", content=b"ffconcat version 1.0\nfile other.mp4\n").data["detail"]
