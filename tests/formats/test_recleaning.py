"""Each row is a cue as the first release stored it: its times, its text and its raw text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.formats import Cue, clean_again, read_cues
from annotator.formats.timecodes import clock


def again(name, *rows):
    return [(cue.start, cue.end, cue.text) for cue in clean_again(name, [Cue(*row) for row in rows])]


@pytest.mark.parametrize(
    ("name", "text", "raw", "now"),
    [
        ("a.srt", "", "≪おはよう≫", "おはよう"),
        ("a.srt", "&lrm;安土(あづち)の町―", "&lrm;安土(あづち)の\n町―", "安土の町"),
        ("a.srt", "の港です", '<font size="20">長浜</font>の港です', "長浜の港です"),
        ("a.srt", "水路の町", '<font size="18">すいろ</font>\n<font size="36">水路の町</font>', "水路の町"),
        ("a.ass", "手を貸して", "{\\pos(5,6)}て\n{\\pos(9,6)}か\n手を貸して", "手を貸して"),
        ("a.ass", "", "{\\pos(5,6)}すいろ", ""),
        ("a.ass", "舟が出る舟が出る", "{\\blur4}舟が出る\n舟が出る", "舟が出る"),
        ("a.ass", "です", "{\\t(0,9,\\fscy50)}長浜{\\r}です", "長浜です"),
        ("", "水路の町", "すいろ\n{\\pos(1,9)}水路の\\N町", "水路の町"),
        ("a.vtt", "水路の町", "<v 語り><ruby>水路<rt>すいろ</rt></ruby>の町", "水路の町"),
        ("a.ttml", "水路の町", "（船頭）水路すいろの町まち", "水路の町"),
        ("a.ttml", "の港です", "長浜の港です", "長浜の港です"),
        ("a.csv", "森⇒おはよう。", "森⇒おはよう。", "おはよう。"),
        ("a.jsonl", "A man rows.", "", "A man rows."),
    ],
)
def test_speech_comes_back_and_ruby_stays_out(name, text, raw, now):
    assert again(name, (1, 2, text, raw)) == [(1, 2, now)]


def test_repeats_are_merged_and_each_cue_says_where_it_came_from():
    first, second = "職人は毎朝 窯に火を入れます", "（森）早起きだね"
    stored = [
        Cue(1, 3, first, first),
        Cue(3, 4, f"{first}\n早起きだね", f"{first}\n{second}"),
        Cue(4, 6, "早起きだね", second),
    ]
    assert [(cue.start, cue.end, cue.text, cue.speaker, cue.line) for cue in clean_again("a.srt", stored)] == [
        (1, 4, first, "", 0),
        (3, 6, "早起きだね", "森", 1),
    ]


def test_a_speaker_that_raw_text_lacks_is_kept():
    (cue,) = clean_again("a.csv", [Cue(1, 2, "湖です", "湖です", "語り", narration=True)])
    assert (cue.speaker, cue.narration) == ("語り", True)


LINES = ["はい", "（森）湖の東の港町です", "＜舟が出ます＞", "安土(あづち)へ向かう道を―", "≪おはよう≫", "(拍手)"]


@given(
    st.lists(st.tuples(st.sampled_from([0, 1]), st.lists(st.sampled_from(LINES), min_size=1, max_size=2)), min_size=1)
)
def test_what_was_just_read_keeps_its_text(blocks):
    content, start = "", 0
    for pause, lines in blocks:
        start += 2 + pause
        content += f"{clock(start)} --> {clock(start + 2)}\n" + "\n".join(lines) + "\n\n"
    cues = read_cues("a.srt", content.encode())
    rows = [(cue.start, cue.end, cue.text, cue.raw) for cue in cues]
    assert again("a.srt", *rows) == [row[:3] for row in rows]
