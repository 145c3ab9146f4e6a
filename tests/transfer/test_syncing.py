from argparse import Namespace

import pytest

from annotator.text.messages import InputError
from annotator.transfer import syncing
from annotator.transfer.cli.imports import sync


@pytest.fixture
def run(segments, tmp_path, monkeypatch):
    monkeypatch.setattr(syncing, "FILES_A_BATCH", 2)
    return lambda: sync(Namespace(project=segments.pk, place=str(tmp_path)))


def test_sync_goes_on_where_it_stopped_and_later_takes_only_what_changed(segments, files, tmp_path, run):
    for folder, texts in {"spring": files.LAKE, "summer": ["海へ行きます。"], "winter": ["雪が積もりました。"]}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "01.srt").write_bytes(files.srt(texts))
    (tmp_path / "Thumbs.db").write_bytes(b"\0")
    (tmp_path / "a.csv").write_text("file,title\nwinter/01.srt,Snow\nautumn.srt,Leaves\n")

    assert next(run())["files_left"] == 2
    assert segments.programmes.count() == 2
    assert [(row["files"], row["files_left"]) for row in run()] == [(1, 1), (1, 0)]
    assert [one.title for one in segments.programmes.all()] == ["01", "01", "Snow"]

    (tmp_path / "autumn.srt").write_bytes(files.srt(["紅葉が見頃です。"]))
    (tmp_path / "spring" / "01.srt").write_bytes(files.srt([*files.LAKE, "夜は静かです。"]))
    texts, _table = run()
    assert (texts["files"], texts["programmes"], texts["corrected"]) == (2, 1, 1)
    assert [one.title for one in segments.programmes.all()] == ["01", "01", "Snow", "Leaves"]
    assert list(run()) == []


def test_refused_file_is_reported_once_and_stops_nothing(segments, files, tmp_path, run):
    for name, data in {"a.srt": b"\0\1", "b.srt": b"", "c.srt": files.srt()}.items():
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match="Files refused: 2"):
        list(run())
    assert (segments.programmes.get().title, list(run())) == ("c", [])
