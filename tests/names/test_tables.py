"""Authority lists, in and out."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from annotator.authority.changes import undo_change
from annotator.authority.tables import export_names, import_names
from annotator.formats.authority import NameRow, read_names, write_names
from annotator.text.messages import InputError

LIST = """\
地名・人名典拠 2026年版
管理番号,種別,名称,別名1,別名2,読み,上位,Wikidata,備考
0012,地名,常安寺,常安禅寺,,じょうあんじ,0011,,
0011,地名,天童市,,,,,Q100,
0013,地名,府中市,,,,広島県,,
0014,地名,首無地蔵,,,,広島県府中市,,
0020,人名,豊臣秀吉,羽柴秀吉、木下藤吉郎,太閤,とよとみひでよし,,,
,人名,山田,,,,,,桶職人
,人名,山田,,,,,,漁師
"""


def load(project, text, encoding="utf-8"):
    return import_names(project, "names.csv", text.encode(encoding), by=None)


def table_of(project, format_name="csv"):
    return b"".join(export_names(project, format_name, by=None).chunks)


def test_a_stations_list_joins_the_gazetteer_and_the_names_in_use(segments, approve, editor):
    temple = approve("常安寺", "ここは山形県天童市です。", "常安寺です。")
    upload = SimpleUploadedFile("典拠.csv", LIST.replace("\n", "\r\n").encode("cp932"))
    done = editor("post", "names/import/", {"file": upload}, format="multipart")
    assert (done["added"], done["changed"], done["unchanged"]) == (5, 2, 0)
    assert editor("get", f"entries/{temple.pk}/")["outside_ids"] == ["local:0012"]
    assert segments.names.get(spelling="天童市").outside_ids[-2:] == ["wikidata:Q100", "local:0011"]
    assert segments.names.get(spelling="首無地蔵").parent.outside_ids[:2] == ["local:0013", "jis:34208"]
    assert approve("木下藤吉郎", kind="person").name.spelling == "豊臣秀吉"
    assert approve("山田", kind="person").name.note == ""
    assert load(segments, LIST) == (0, 0, 7, None)


@pytest.mark.parametrize("format_name", ["csv", "xlsx"])
def test_an_export_imports_again_here_and_elsewhere(segments, descriptions, approve, format_name):
    load(segments, LIST), approve("=小樽運河", "北海道小樽市。", "=小樽運河です。"), approve("山田", kind="person")
    table = table_of(segments, format_name)
    assert import_names(segments, "names", table, by=None).change is None
    import_names(descriptions, "names", table, by=None)
    assert sorted(table_of(descriptions).splitlines()) == sorted(table_of(segments).splitlines())


def test_a_renamed_row_renames_its_name(segments, approve):
    name = approve("常安寺").name
    load(segments, table_of(segments).decode().replace("常安寺", "浄安寺"))
    name.refresh_from_db()
    assert (name.spelling, name.aliases) == ("浄安寺", ["常安寺"])


def test_a_list_does_not_part_what_an_editor_merged(segments, editor):
    load(segments, text := "id,kind,name\n1,person,羽柴秀吉\n2,person,豊臣秀吉\n")
    early, late = segments.names.all()
    editor("post", f"names/{early.pk}/merge/", {"into": late.pk})
    assert load(segments, text).change is None


def test_undoing_an_import_spares_the_names_that_have_come_into_use(segments, approve):
    change = load(segments, LIST).change
    approve("天童市")
    undo_change(change, by=None)
    assert {name.spelling for name in segments.names.all()} == {"天童市", "山形県", "日本"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name,parent\n9,丁,\n1,甲,2\n2,乙,3\n3,丙,1\n", "line 3: The parents form a cycle.*甲 → 乙 → 丙 → 甲"),
        ("name,parent\n甲,甲\n", "line 2: The parents form a cycle.*甲 → 甲"),
        ("id,name,parent\n0011,天童市,0012\n", "line 2: The parents form a cycle.*天童市 → 常安寺 → 天童市"),
        ("name,parent\n甲,\n乙,どこか\n", "line 3: The parent どこか is not in"),
        ("name,parent\n甲,府中市\n", "line 2: Several names are spelled 府中市"),
        ("id,name\n1,甲\n1,乙\n", "line 3: The id 1 is also on line 2"),
        ("id,name,wikidata\n1,甲,Q1\n2,乙,Q1\n", "line 3: This is the same name as that on line 2"),
        ("id,name,wikidata\n0012,常安寺,Q100\n", "line 2: The id wikidata:Q100 already belongs to 天童市"),
        ("id,name,kind\n0012,甲,person\n", "line 2: Its id is that of 常安寺"),
        ("id,name\n1,\n", 'line 2: "name" is missing'),
        ("name,level\n甲,hamlet\n", "line 2: The level must be"),
        ("name\n" + "甲" * 201, "line 2: A text is longer"),
        ("id,name,parent\n" + "".join(f"{n + 1},甲{n},{n or ''}\n" for n in range(2000)), "more than 12 names deep"),
        ("start,text\n1,甲\n", "needs the column name"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_list_says_why_and_changes_nothing(segments, text, cause):
    load(segments, LIST)
    before = table_of(segments)
    with pytest.raises(InputError, match=cause):
        load(segments, text)
    assert table_of(segments) == before


WORD = st.text('=+@"、,あ寺a0 ', min_size=1, max_size=6).map(lambda text: " ".join(text.split())).filter(bool)


@given(st.lists(st.builds(NameRow, WORD, aliases=st.lists(WORD, max_size=3).map(tuple), note=WORD), min_size=1))
def test_a_table_reads_back_as_it_was_written(rows):
    read = read_names("names.csv", b"".join(write_names(rows, "csv")))
    assert [(row.name, row.aliases, row.note) for row in read] == [(row.name, row.aliases, row.note) for row in rows]
