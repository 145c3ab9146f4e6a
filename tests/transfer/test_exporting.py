import csv
import io
import json
import zipfile

import pytest

from annotator.exports.services import export_entries, export_labels
from annotator.formats.jsonl import read_pairs
from annotator.formats.writers import WRITERS
from annotator.labelling.models import Mark
from annotator.projects.services import add_project
from annotator.runs.models import Run
from annotator.text.messages import InputError
from annotator.transfer.services import finish_import, import_files, undo_import


def labels(project):
    return b"".join(export_labels(project, project.task, by=None).chunks)


def rows(project, **options):
    return [
        json.loads(line) for line in b"".join(export_entries(project, "jsonl", **options, by=None).chunks).splitlines()
    ]


def test_peoples_marks_import_again_unchanged_here_and_elsewhere(segments, cast, files):
    files.counts(segments, {"lake.srt": files.srt([*files.LAKE, "𠮷野です。", "𠮷野です。"])})
    files.mark(segments, "近江八幡", cast.annotator)
    files.mark(segments, "近江八幡", cast.annotator, category=segments.categories.last(), label="unsure", key="")
    files.counts(
        segments,
        {
            "m.csv": "file,start,end,label,key\nlake,25,29,positive,𠮷野\n"
            "lake,30,34,negative,𠮷野\nlake,10,19,negative,橋".encode()
        },
    )
    exported = labels(segments)
    assert len(exported.splitlines()) == 5
    assert files.counts(segments, {"labels.jsonl": exported}) == {"unchanged": 1}
    elsewhere = add_project("Copy", "segments", by=None)
    files.counts(elsewhere, {"labels.jsonl": exported})
    assert labels(elsewhere) == exported
    assert files.counts(elsewhere, {"labels.jsonl": exported}) == {"unchanged": 1}


def test_a_caption_file_takes_over_the_marks_that_came_before_it(segments, files):
    segment = {"id": "a", "programme": "lake", "sentences": files.LAKE[2:4], "key": "橋", "label": "negative"}
    files.counts(segments, {"s.jsonl": files.jsonl(segment)})
    assert files.counts(segments, {"lake.srt": files.srt()}) == {"corrected": 1}
    assert Mark.objects.values_list("start", "end").get() == (10, 19)


@pytest.mark.parametrize(
    ("task", "path"), [("segments", "ja/places_308.jsonl"), ("descriptions", "en/actions_dev.jsonl")]
)
def test_the_shared_labels_come_out_as_they_went_in(db, shared_data, files, task, path):
    project = add_project("Shared", task, by=None)
    given = (shared_data / path).read_bytes()
    files.counts(project, {"labels.jsonl": given})
    exported = {row["id"]: row for row in map(json.loads, labels(project).splitlines())}
    originals = [json.loads(line) for line in given.splitlines()]
    assert len(exported) == len(originals)
    assert [row["id"] for row in originals if row | exported[row["id"]] != exported[row["id"]] | row] == []


def test_entries_carry_timecodes_run_score_and_approver(segments, cast, files):
    files.counts(
        segments, {"lake.srt": files.srt(offset=60), "m.csv": b"file,fps,start timecode\nlake.srt,29.97,10:00:00;00"}
    )
    files.entry(segments, "舟", cast.editor, run=Run.objects.create(project=segments, number=4), score=0.75, bulk=True)
    (row,) = rows(segments)
    assert (row["start"], row["start_timecode"], row["frame_rate"]) == (70, "10:01:10;00", "29.97 DF")
    assert (row["kind"], row["run"], row["score"], row["approver"], row["bulk"]) == ("place", 4, 0.75, "editor", True)
    assert rows(segments, bulk=False) == rows(segments, category="person") == []


@pytest.mark.parametrize("name", WRITERS)
def test_the_api_streams_every_format(segments, cast, files, api, name):
    files.counts(segments, {"湖.srt": files.srt()})
    entry = files.entry(segments, "近江八幡", cast.editor)
    url = f"/api/projects/{segments.pk}/export/entries/?format={name}"
    whole, one = (
        api(cast.editor).get(url + query, HTTP_ACCEPT="text/csv")
        for query in ("", f"&programme={entry.track.programme_id}")
    )
    assert whole.streaming and "filename*=utf-8''%E6%B9%96" in one["Content-Disposition"]
    data = whole.getvalue()
    if name == "xlsx" or WRITERS[name].one_programme:
        archive = zipfile.ZipFile(io.BytesIO(data))
        data = archive.read(archive.namelist()[0])
    assert "近江八幡" in data.decode()


def test_the_page_downloads_one_programme_or_says_that_there_is_none(segments, cast, files, pages):
    files.counts(segments, {"lake.srt": files.srt(), "snow.srt": files.srt(["雪の峠です。"])})
    for words in ("舟", "峠"):
        files.entry(segments, words, cast.editor)
    client, url = pages(cast.editor), f"/projects/{segments.pk}/export/?format=csv&programme="
    assert [row["key"] for row in csv.DictReader(io.StringIO(client.get(url + "snow").getvalue().decode()))] == ["峠"]
    assert "No programme has this archive id or title." in client.get(url + "rain").text


@pytest.mark.parametrize("path", ["export/entries/", "export/labels/", "imports/"])
def test_annotators_and_outsiders_cannot_export_or_see_imports(segments, cast, api, path):
    url = f"/api/projects/{segments.pk}/{path}"
    assert [api(user).get(url).status_code for user in (cast.researcher, cast.annotator, cast.outsider)] == [
        200,
        403,
        404,
    ]


def test_links_follow_the_captions_spacing_and_are_replaced_and_undone_with_their_sentences(descriptions, files):
    pair = {"id": "a", "caption": " A boy  runs and waves.", "sentences": ["", "A boy runs."], "links": [[], [[1, 12]]]}
    files.counts(descriptions, {"a.jsonl": files.jsonl(pair)})
    first = labels(descriptions)
    assert json.loads(first)["links"] == [[[0, 10]]]
    assert files.counts(descriptions, {"a.jsonl": first}) == {"unchanged": 1}
    record = import_files(descriptions, {"a.jsonl": files.jsonl(json.loads(first) | {"links": [[[0, 5]]]})})
    assert json.loads(labels(descriptions))["links"] == [[[0, 5]]]
    finish_import(undo_import(record, by=None))
    assert labels(descriptions) == first


@pytest.mark.parametrize("links", [[], [[[0, 99]]], [[[3, 3]]], [[["0", 1]]], [[0, 1]], [None], "0-1"])
def test_links_that_do_not_fit_name_their_line(files, links):
    with pytest.raises(InputError, match='line 1: "links" needs'):
        read_pairs("a.jsonl", files.jsonl({"id": "a", "caption": "A boy runs.", "sentences": ["Run."], "links": links}))
