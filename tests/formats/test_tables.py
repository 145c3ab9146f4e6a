import datetime
import io
import json
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.formats import limits, read_cues, read_pairs, read_segments, read_split_pairs
from annotator.formats.activitynet import action_at
from annotator.formats.archives import members, open_zip
from annotator.formats.reading import read_file
from annotator.formats.records import ManifestRow, MarkRow, Pair
from annotator.formats.timecodes import FrameRate
from annotator.text.messages import InputError

CUES = [(10.5, 14, "湖の町, 近江八幡"), (14, 70, "舟が出ます")]


def found(data, name="a.csv"):
    return [
        (cue.start, cue.end, cue.text) for cue in read_cues(name, data if isinstance(data, bytes) else data.encode())
    ]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize(
    "table",
    [
        'start,end,text\n10.5,14,"湖の町, 近江八幡"\n14,70,舟が出ます',
        "sep=;\rSTART;End Time;Caption\r10,5;14;湖の町, 近江八幡\r\r;;\r14;70;舟が出ます\r",
        "字幕一覧, 第1回\n\nNo.\t字幕\t開始時刻\t終了時刻\n1\t湖の町, 近江八幡\t0:00:10.5\t0:00:14\n"
        "2\t舟が出ます\t0:14\t1:10",
        "ＩＮ点;ＯＵＴ点;テキスト\n00:00:10:15;00:00:14:00;湖の町, 近江八幡\n00:00:14:00;00:01:10:00;舟が出ます",
        "start (ms)\tduration_ms\ttext\n10500\t3500\t湖の町, 近江八幡\n14000\t56,000\t舟が出ます",
        "Start timecode;End timecode;日本語\n00:00:10:15;00:00:14:00;湖の町, 近江八幡\n14;70;舟が出ます",
        "10.5\t14\t湖の町, 近江八幡\n14\t70\t舟が出ます",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_tables_as_people_save_them(table, encoding):
    assert found(table.encode(encoding)) == CUES


def test_a_workbook_with_a_title_and_excels_times():
    rows = [
        ["第1回"],
        [],
        [None, "開始", "終了", "字幕"],
        [None, datetime.time(0, 0, 10, 500000), 14, CUES[0][2]],
        [None, "0:00:14", datetime.timedelta(seconds=70), CUES[1][2]],
    ]
    assert found(workbook(表紙=[["覚え書き"]], 字幕=rows), "a.xlsx") == CUES


def test_a_sheet_with_no_header_and_many_empty_rows_is_read_to_its_end():
    rows = [row for start in range(80) for row in ([start, start + 1, "a"], *[[]] * 5)]
    assert [start for start, _, _ in found(workbook(one=rows), "a.xlsx")] == list(range(80))


def test_sheets_and_a_programme_column_part_programmes():
    rows = [["start", "text"], [1, "a"]]
    assert list(read_file("a.xlsx", workbook(one=rows, two=rows, three=rows)).programmes) == ["one", "two", "three"]
    document = read_file("a.csv", b"programme,start,text\nA,1,a\n,2,b\nB,1,c")
    assert {name: len(cues) for name, cues in document.programmes.items()} == {"A": 2, "B": 1}


def test_a_quotation_mark_in_tab_separated_text_is_text():
    assert found('start\tend\ttext\n1\t2\t"Go," he said\n2\t3\tthen "left') == [
        (1, 2, '"Go," he said'),
        (2, 3, 'then "left'),
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("start,text\n1,a\nsoon,b", 'line 3: "soon" is not a time'),
        ("start,text\n1,a\n,b", 'line 3: "start" is missing'),
        ("start,text\n1,one, two", "line 2: The row has more cells"),
        ('start,text\n1,"a\n2,b', "line 2: A quotation mark is unclosed"),
        ('start,text\n"1,234",a', 'line 2: "1,234" may be thousands or decimals'),
        ("start,end,speaker\n1.5,4,Mia", "line 1: No header row"),
        ("colour,shape\nred,round", "line 1: No header row"),
        ("file,start,end,label\na,1,2,maybe", 'line 2: "label" must be'),
        ("file,date\na,01/02/2024", "line 2: .* year first"),
        ("file,url\na,javascript:alert(1)", "line 2: A media URL starts with"),
        ("file,fps,start timecode\na,25,10:00:00:27", "line 2: There is no timecode"),
    ],
)
def test_a_bad_row_is_named(table, message):
    with pytest.raises(InputError, match=f"^a.csv, {message}"):
        read_file("a.csv", table.encode())


def test_marks_in_japanese():
    document = read_file(
        "a.csv", "ファイル,開始,終了,分類,ラベル,キーワード\na.srt,0:05,0:20.5,場所,正例,琵琶湖".encode("cp932")
    )
    assert document.marks == [MarkRow("a.srt", 5, 20.5, "positive", "琵琶湖", "place")]


def test_a_manifest():
    table = (
        "File,Archive ID,Title,Series,Date,Frame rate,Start timecode,Media URL\n"
        "a.srt,0012,湖の旅,紀行,令和6年4月1日,29.97,10:00:00;00,https://media.example/a.mp4\n"
        "b.srt,,,,2024/4/1,29.97,01:00:00:00,\n"
    )
    first, second = read_file("a.csv", table.encode()).manifest
    assert first == ManifestRow(
        "a.srt", "0012", "湖の旅", "紀行", datetime.date(2024, 4, 1), FrameRate.parse("29.97 DF"), "10:00:00;00",
        "https://media.example/a.mp4",
    )  # fmt: skip
    assert (second.date, str(second.rate)) == (first.date, "29.97 NDF")


def test_only_the_fields_that_a_use_needs_are_required():
    assert read_pairs("a", b'{"id": 1, "caption": ""}', sentences=False) == [Pair("1", "")]
    assert read_pairs("a", b'{"id": "a", "sentences": []}', caption=False) == [Pair("a", "", ())]
    assert read_segments("a", b'{"id": "a", "sentences": ["b"]}', labelled=False)[0].label is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "a", "caption": "b"}', '"sentences" is missing'),
        ('{"id": "a", "caption": "b", "sentences": "c"}', "list of texts"),
        ('{"id": "a", "caption": "\\ud800", "sentences": []}', "must be text"),
        ('{"id": "a", "caption": "b", "sentences": [], "start": NaN}', "number of seconds"),
        ('{"id": "a",', "not valid JSON"),
        ("[" * 100_000, "nests deeper"),
        ("3", "one JSON object"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_json_line_is_named(line, cause):
    with pytest.raises(InputError, match=f"^a, line 3: .*{cause}"):
        read_pairs("a", b'{"id": "z", "caption": "", "sentences": []}\n\n' + line.encode())


@pytest.mark.parametrize("indent", [None, 2])
def test_activitynet_captions_and_labels(indent):
    captions = {
        "v_abcdefghijk": {"duration": 9, "timestamps": [[0, 4], [6, 5]], "sentences": ["A man rows.", " He  rests."]}
    }
    document = read_file("a.json", json.dumps(captions, indent=indent).encode())
    assert document.pairs[1] == Pair("v_abcdefghijk#1", "He rests.", None, "v_abcdefghijk", 6, 5)
    assert "v_abcdefghijk#1" in str(document.notes[0])
    spans = {"annotations": [{"label": "Rowing", "segment": [0, 3]}, {"label": "Resting", "segment": [3, 9]}]}
    for labels in ({"version": "1.3", "database": {"abcdefghijk": spans}}, {"v_abcdefghijk": spans}):
        actions = read_file("a.json", json.dumps(labels, indent=indent).encode()).actions
        assert action_at(actions["abcdefghijk"], 0, 4) == "Rowing"


def test_split_corpora_in_both_shapes():
    files = {
        "a.tsv": b"x and y .\tx . <::::> y .\r\n",
        "b.simple": b"Dr. X ran. Y sat.\n",
        "b.complex": b"Both moved.\n",
    }
    assert [pair.sentences for pair in read_split_pairs(files)] == [("x .", "y ."), ("Dr. X ran.", "Y sat.")]
    with pytest.raises(InputError, match=r"b\.simple, is needed too"):
        read_split_pairs({"b.complex": b"a"})
    with pytest.raises(InputError, match=r"2 lines, but b\.simple has 1"):
        read_split_pairs({"b.complex": b"a\nb", "b.simple": b"a"})


def test_a_split_corpus_saved_by_a_spreadsheet_or_the_wrong_way_round():
    (pair,) = read_split_pairs({"a.tsv": b'"x ""and"" y ."\t"x . <::::> y ."'})
    assert (pair.caption, pair.sentences) == ('x "and" y .', ("x .", "y ."))
    with pytest.raises(InputError, match="line 1: Expected a sentence, one tab, then its split"):
        read_split_pairs({"a.tsv": b"x . <::::> y .\tx and y ."})


def zip_of(**files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            details = zipfile.ZipInfo(name)
            details.create_system = 0  # Windows
            archive.writestr(details, data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def test_a_zip_from_japanese_windows_keeps_its_names_and_loses_its_litter():
    data = zip_of(**{"ABCD.srt": "a", "__MACOSX/._a.srt": "b", "Thumbs.db": "c"}).replace(
        b"ABCD", "字幕".encode("cp932")
    )
    (member,) = members("a.zip", open_zip("a.zip", io.BytesIO(data), limits.UNPACKED_BYTES))
    assert (member.name, member.read()) == ("a.zip/字幕.srt", b"a")


@pytest.mark.parametrize("name", ["表", "ソナタ.srt"])
def test_a_shift_jis_name_may_hold_the_byte_of_a_backslash(name):
    spelled = name.encode("cp932")
    data = zip_of(**{"X" * len(spelled): "a"}).replace(b"X" * len(spelled), spelled)
    archive = open_zip("a.zip", io.BytesIO(data), limits.UNPACKED_BYTES)
    archive.infolist()[0].filename = name  # as Python 3.12 and later do, where 7-Zip has added the name in Unicode
    assert [member.name for member in members("a.zip", archive)] == [f"a.zip/{name}"]


def test_a_zip_that_unpacks_too_large_or_is_cut_short_is_refused():
    data = zip_of(a="0" * 2 * limits.MEGABYTE)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        open_zip("a.zip", io.BytesIO(data), limits.MEGABYTE)
    with pytest.raises(InputError, match="damaged"):
        read_file("a.zip", data[:-30])


def test_a_workbook_is_refused_if_its_compression_has_no_bound():
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("xl/workbook.xml", "")
    with pytest.raises(InputError, match="rare kind of compression"):
        read_file("a.xlsx", stream.getvalue())


def damaged(data, draw):
    at = draw(st.integers(0, 999)) * len(data) // 1000
    return data[:at] + draw(st.binary(min_size=1, max_size=3)) + data[at + draw(st.integers(0, 3)) :]


@given(st.data())
def test_a_damaged_zip_or_workbook_is_read_or_refused_and_never_crashes(data):
    book = zipfile.ZipFile(io.BytesIO(workbook(one=[["start", "text"], [datetime.time(0, 1), "a"]])))
    parts = {name: book.read(name) for name in book.namelist()}
    part = data.draw(st.sampled_from(["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml"]))
    with suppress(InputError):
        read_file("a.xlsx", zip_of(**parts | {part: damaged(parts[part], data.draw)}))
    with suppress(InputError):
        stream = io.BytesIO(damaged(zip_of(a="one", b="two"), data.draw))
        for member in members("a.zip", open_zip("a.zip", stream, limits.UNPACKED_BYTES)):
            member.read()


@pytest.mark.parametrize("cells", ["25,10:00:00:28", "25,10:00:00;00", "25,10:00:00.5", "25 DF,", "29.97,10:01:00;00"])
def test_a_start_timecode_that_its_rate_lacks_is_refused_with_its_row(cells):
    with pytest.raises(InputError, match=r"^m\.csv, line 2: "):
        read_file("m.csv", f"file,fps,start timecode\na.srt,{cells}".encode())


def test_a_workbook_gives_what_japanese_excel_shows():
    book = openpyxl.Workbook()
    sheets = {
        book.active: [["開始", "字幕"], [(83 / 86400, 33), "舟です。"]],
        book.create_sheet(): [
            ["番組ID", "放送日", "開始タイムコード"],
            [(12, "0000"), (45383, 31), (10 / 24, 32)],
            ["b", (45383, 58), (1000012, r"00\:00\:00\:00")],
        ],
    }
    for sheet, rows in sheets.items():
        for line, row in enumerate(rows, 1):
            for column, typed in enumerate(row, 1):
                value, shown = typed if isinstance(typed, tuple) else (typed, "General")
                cell = sheet.cell(line, column, value)
                cell.number_format = shown if isinstance(shown, str) else "General"
                if isinstance(shown, int):
                    cell._style.numFmtId = shown
    book.save(stream := io.BytesIO())
    document = read_file("a.xlsx", stream.getvalue())
    assert document.programmes[""][0].start == 83
    assert [(row.external_id, str(row.date), row.start_timecode) for row in document.manifest] == [
        ("0012", "2024-04-01", "10:00:00:00"),
        ("b", "2024-04-01", "01:00:00:12"),
    ]
