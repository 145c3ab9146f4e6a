import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.media import files as media
from annotator.media import places
from annotator.transfer.services import import_files
from tests.clips import clip

CONTENT = clip()
ENCRYPTED = {"encryption_scheme": "cenc-aes-ctr", "encryption_key": "1" * 32, "encryption_kid": "2" * 32}


@pytest.fixture
def programme(segments):
    import_files(segments, {"a.srt": "00:00:00,000 --> 00:00:01,000\n港町です。".encode()})
    return segments.programmes.get()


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
    assert upload("a.html").status_code == 204
    assert pages(cast.viewer).get(media.media_source(programme))["Content-Type"] == "video/mp4"
    assert pages(cast.outsider).get(media.media_source(programme)).status_code == 404


def test_replaced_and_orphaned_files_are_deleted(upload, programme, django_capture_on_commit_callbacks):
    names = []
    with django_capture_on_commit_callbacks(execute=True):
        for name in ("a.mp3", "b.mp3"):
            upload(name)
            names.append(programme.media)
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
        (clip("matroska", shots=[200] * 2)[:9000], "cut short: it should last 16 s"),
        (clip(muxing=ENCRYPTED), "encrypted"),
        (clip(size=(4100, 16), shots=[1]), "limit of 4096 pixels"),
    ],
    ids=range(5),
)
def test_a_bad_file_names_the_cause_and_replaces_nothing(upload, programme, content, cause):
    assert upload("a.webm", content=clip("webm", "libvpx", "libopus")).status_code == 204
    earlier = programme.media
    assert cause in upload("b.mp4", content=content).data["detail"]
    assert programme.media == earlier and default_storage.exists(earlier)


def test_a_playlist_is_not_followed_to_another_file(upload, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp4").write_bytes(CONTENT)
    assert "no video or audio" in upload("a.mp4", content=b"ffconcat version 1.0\nfile other.mp4\n").data["detail"]


def test_pieces_survive_repeats_and_gaps(api, pages, cast, programme, monkeypatch):
    monkeypatch.setattr(places, "PIECE", 1000)
    client, root = api(cast.editor), f"/api/projects/{programme.project_id}/"

    def begin():
        return client.post(f"{root}uploads/", {"name": "a.mp4", "size": len(CONTENT)}).json()

    def send(offset, size=1000, client=client):
        route = f"{root}uploads/{upload}/?offset={offset}"
        return client.put(route, CONTENT[offset : offset + size], content_type="application/octet-stream")

    def use():
        return client.put(f"{root}programmes/{programme.pk}/media/", {"upload": upload})

    upload = begin()["id"]
    assert [send(offset).data["received"] for offset in (0, 0, 2000)] == [1000] * 3
    assert (send(1000, 500).status_code, send(1000, client=api(cast.manager)).status_code) == (400, 404)
    assert "unfinished" in use().data["detail"]
    while (known := begin())["received"] < len(CONTENT):
        send(known["received"])
    assert [use().status_code, use().status_code] == [204, 400]
    programme.refresh_from_db()
    watching = pages(cast.viewer).get(media.media_source(programme), headers={"Range": "bytes=990-2010"})
    assert watching.getvalue() == CONTENT[990:2011]


def test_only_allowed_folders_are_read_and_nothing_in_them_is_deleted(
    api, pages, cast, programme, tmp_path, settings, django_capture_on_commit_callbacks
):
    allowed, other = tmp_path / "tapes", tmp_path / "tapes-private"
    for folder in (allowed, other):
        folder.mkdir()
        (folder / "a.mp4").write_bytes(CONTENT)
    (allowed / "link.mp4").symlink_to(other / "a.mp4")
    settings.MEDIA_FOLDERS = [str(allowed)]
    client, route = api(cast.editor), f"/api/projects/{programme.project_id}/programmes/{programme.pk}/media/"
    for place in (other / "a.mp4", allowed / "link.mp4", allowed / "../tapes-private/a.mp4", "s3://tapes/a.mp4"):
        assert "TOGAKI_MEDIA_FOLDERS" in client.put(route, {"place": str(place)}).data["detail"]
    assert client.put(route, {"place": places.store(SimpleUploadedFile("a.mp4", CONTENT))}).status_code == 400
    assert client.put(route, {"place": str(allowed / "a.mp4")}).status_code == 204
    programme.refresh_from_db()
    assert pages(cast.viewer).get(media.media_source(programme)).getvalue() == CONTENT
    settings.MEDIA_FOLDERS = []
    assert pages(cast.viewer).get(media.media_source(programme)).status_code == 404
    with django_capture_on_commit_callbacks(execute=True):
        client.delete(route)
    assert (allowed / "a.mp4").read_bytes() == CONTENT
