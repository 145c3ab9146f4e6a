import csv
import datetime
import io
import json
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import iiif_prezi3
import openpyxl
import opentimelineio as otio
import pytest
import webvtt
from hypothesis import given
from hypothesis import strategies as st

from annotator.formats import read_cues
from annotator.formats.clock import Clock
from annotator.formats.writers import WRITERS, spreadsheets
from annotator.formats.writers.entries import COLUMNS, EntryRecord, ProgrammeRecord
from annotator.formats.writers.streams import zip_by_programme

HOSTILE = '=HYPERLINK("x") --> <b>&amp;\n\n𠮷\x0b]]>'
JOURNEY = ProgrammeRecord(
    1, "0012", "湖の旅", "http://localhost/p/1/", Clock("29.97 DF", "10:00:00;00"), "紀行",
    datetime.date(2024, 4, 1), "https://media.example/湖 1.mp4",
)  # fmt: skip
OTHER = ProgrammeRecord(2, "../0012", "Other", "http://localhost/p/2/", Clock("25"))
WHEN = datetime.datetime(2025, 1, 2, 3, 4, 5, tzinfo=datetime.UTC)
ENTRIES = [
    EntryRecord(7, JOURNEY, 60.06, 75.0, "place", "近江八幡", "水路の町、近江八幡です。", 3, 0.91234, "editor", WHEN),
    EntryRecord(8, JOURNEY, 70.0, 70.0, "person", "", HOSTILE, None, None, "@editor", WHEN, bulk=True),
]


def written(name, entries=ENTRIES):
    return b"".join(WRITERS[name].write(iter(entries)))


def test_csv_opens_in_japanese_excel_with_timecodes_and_provenance():
    data = written("csv")
    first, second = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert data.startswith(b"\xef\xbb\xbf")
    assert (first["start_timecode"], first["end_timecode"]) == ("10:01:00;02", "10:01:15;00")
    assert (first["run"], first["score"], first["approver"], first["key"]) == ("3", "0.9123", "editor", "近江八幡")
    assert (second["text"], second["approver"], second["run"]) == ("'" + HOSTILE, "'@editor", "")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", "＝1", " =1", "\t1", "\r1"])
def test_csv_never_holds_a_formula(text):
    assert spreadsheets.csv_cell(text) == "'" + text


def test_xlsx_holds_text_as_text_and_numbers_as_numbers():
    sheet = openpyxl.load_workbook(io.BytesIO(written("xlsx"))).active
    header, first, second = sheet.iter_rows(values_only=True)
    assert header == COLUMNS
    assert first == (*ENTRIES[0].values()[:-1], None)  # no outside ids
    assert second[COLUMNS.index("text")] == HOSTILE.replace("\x0b", "")
    assert {cell.data_type for row in sheet.iter_rows() for cell in row} == {"s", "n", "b"}


def test_xlsx_goes_on_in_another_sheet_when_one_is_full(monkeypatch):
    monkeypatch.setattr(spreadsheets, "SHEET_ROWS", 2)
    workbook = openpyxl.load_workbook(io.BytesIO(written("xlsx", ENTRIES * 2 + ENTRIES[:1])))
    assert [sheet.max_row for sheet in workbook] == [3, 3, 2]


def test_json_lines_keep_every_field():
    assert [json.loads(line) for line in written("jsonl").split(b"\n")[:-1]] == [entry.fields() for entry in ENTRIES]


def test_chapters_do_not_overlap_and_stay_text():
    data = written("vtt-chapters")
    chapters = webvtt.from_string(data.decode())
    assert [(cue.start, cue.end) for cue in chapters] == [
        ("00:01:00.060", "00:01:10.000"),
        ("00:01:10.000", "00:01:10.001"),
    ]
    assert json.loads(chapters[1].comments[0])["approver"] == "@editor"
    assert [cue.text for cue in read_cues("a.vtt", data)] == ["近江八幡", ENTRIES[1].name]


def test_metadata_cues_are_json():
    cues = webvtt.from_string(written("vtt-metadata").decode())
    assert [json.loads(cue.raw_text) for cue in cues] == [entry.fields() for entry in ENTRIES]


def test_web_annotations_point_at_media_fragments():
    collection = json.loads(written("web-annotation"))
    first, second = collection["first"]["items"]
    assert (collection["@context"][0], collection["total"]) == ("http://www.w3.org/ns/anno.jsonld", 2)
    assert first["target"]["source"] == "https://media.example/%E6%B9%96%201.mp4"
    assert first["target"]["selector"]["value"] == "t=60.060,75.000"
    assert isinstance(iiif_prezi3.Annotation(**first).target.selector, iiif_prezi3.FragmentSelector)
    assert (first["togaki:run"], first["togaki:score"], first["creator"]["nickname"]) == (3, 0.9123, "editor")
    assert second["body"][-1] == {"type": "TextualBody", "purpose": "describing", "value": HOSTILE}


def test_ebucore_has_its_elements_in_the_schemas_order():
    core = ElementTree.fromstring(written("ebucore")).find("{urn:ebu:metadata-schema:ebucore}coreMetadata")
    part = core.find("{*}part")
    assert [child.tag.split("}")[1] for child in core] == [
        "title", "alternativeTitle", "date", "format", "identifier", "part", "part",
    ]  # fmt: skip
    assert list(dict.fromkeys(child.tag.split("}")[1] for child in part)) == [
        "subject", "description", "contributor", "partStartTime", "partEndTime",
    ]  # fmt: skip
    assert [child.tag.split("}")[1] for child in core.find("{*}format")] == ["videoFormat", "start", "locator"]
    timecode = part.find("{*}partStartTime/{*}timecode")
    assert (timecode.text, timecode.attrib) == (
        "10:01:00;02",
        {"editRate": "30", "factorNumerator": "1000", "factorDenominator": "1001", "dropframe": "true"},
    )
    assert part.findtext("{*}description[@typeLabel='score']/{*}description") == "0.9123"


@pytest.mark.parametrize(
    ("typed", "uri"),
    [
        ("https://m.example/[新] 100%.mp4?a=[1]#b#c", "https://m.example/%5B%E6%96%B0%5D%20100%25.mp4?a=%5B1%5D#b%23c"),
        ("http://[2001:db8::1]:81/a%20b.mp4?c=d&e", "http://[2001:db8::1]:81/a%20b.mp4?c=d&e"),
    ],
)
def test_a_media_url_is_written_as_the_uri_that_schemas_ask_for(typed, uri):
    entries = [ENTRIES[0]._replace(programme=replace(JOURNEY, media_url=typed))]
    (clip,) = otio.adapters.read_from_string(written("otio", entries).decode()).find_clips()
    assert clip.media_reference.target_url == uri
    assert ElementTree.fromstring(written("ebucore", entries)).findtext(".//{*}locator") == uri
    assert json.loads(written("web-annotation", entries))["first"]["items"][0]["target"]["source"] == uri


def test_opentimelineio_reads_the_markers_at_their_timecodes():
    timeline = otio.adapters.read_from_string(written("otio").decode())
    (clip,) = timeline.find_clips()
    marker = clip.markers[0]
    assert timeline.global_start_time.to_timecode() == "10:00:00;00"
    assert (marker.name, marker.marked_range.start_time.to_timecode()) == ("近江八幡", "10:01:00;02")
    assert marker.metadata["togaki"]["approver"] == "editor"
    assert clip.source_range.contains(clip.markers[1].marked_range.start_time)


def test_several_programmes_make_a_zip_whose_names_stay_in_its_folder():
    entries = [*ENTRIES, ENTRIES[0]._replace(programme=OTHER)]
    archive = zipfile.ZipFile(io.BytesIO(b"".join(zip_by_programme(entries, WRITERS["otio"].write, ".otio"))))
    assert archive.namelist() == ["0012.otio", "_0012.otio"]
    assert archive.testzip() is None


def test_no_entries_still_make_valid_files():
    assert openpyxl.load_workbook(io.BytesIO(written("xlsx", []))).active.max_row == 1
    assert json.loads(written("web-annotation", []))["total"] == 0


@pytest.mark.parametrize("name", ["csv", "xlsx", "jsonl", "vtt-metadata", "web-annotation", "ebucore"])
def test_bytes_come_before_the_entries_run_out(name):
    entries = (ENTRIES[0]._replace(id=number) for number in range(5000))
    next(WRITERS[name].write(entries))
    assert next(entries, None) is not None


@given(st.text())
def test_any_text_gives_well_formed_files(text):
    entries = [ENTRIES[0]._replace(key=text, text=text, approver=text)]
    ElementTree.fromstring(written("ebucore", entries))
    ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(written("xlsx", entries))).read("xl/worksheets/sheet1.xml"))
    assert len(read_cues("a.vtt", written("vtt-chapters", entries))) == 1
