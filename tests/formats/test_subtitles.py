import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.formats import limits, read_cues
from annotator.formats.reading import read_file
from annotator.formats.timecodes import clock
from annotator.text.messages import InputError
from annotator.text.sentences import join_cues
from togaki.cli import main

SRT = "1\n00:00:01,000 --> 00:00:02,500\n湖のほとりの町です。\n\n2\n00:00:03,000 --> 00:00:04,000\n1985\n"
STYLES = """[Script Info]
[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, ScaleX, ScaleY
Style: Default,Gothic,36,&H00FFFFFF,100,100
Style: normal,Gothic,36,&H00FFFFFF,100,100
Style: medium,Gothic,36,&H00FFFFFF,50,100
Style: small,Gothic,18,&H00FFFFFF,100,100
Style: Rubi,Gothic,20,&H00FFFFFF,100,100
Style: Box,Gothic,36,&H00FFFFFF,100,100
"""


def ass(*texts, style="Default", head=STYLES, times="0:00:01.00,0:00:04.00"):
    events = [text if text.startswith("Dialogue") else f"Dialogue: 0,{times},{style},,0,0,0,,{text}" for text in texts]
    return head + "[Events]\n" + "\n".join(events)


def vtt(*texts):
    return "WEBVTT\n" + "".join(f"\n00:0{at}.000 --> 00:0{at + 1}.000\n{text}\n" for at, text in enumerate(texts))


def ttml(body, head="", root=""):
    return (
        '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:tts="http://www.w3.org/ns/ttml#styling" '
        f'xmlns:ttp="http://www.w3.org/ns/ttml#parameter" {root}><head>{head}</head><body><div>{body}</div></body></tt>'
    )


def texts(content, name="file"):
    return [cue.text for cue in read_cues(name, content.encode())]


def times(content):
    return [(cue.start, cue.end) for cue in read_cues("file", content.encode())]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932", "euc-jp", "iso2022-jp"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end_gives_the_same_cues(encoding, line_end):
    cues = read_cues("a.srt", SRT.replace("\n", line_end).encode(encoding))
    assert [(cue.start, cue.end, cue.text) for cue in cues] == [(1, 2.5, "湖のほとりの町です。"), (3, 4, "1985")]


@pytest.mark.parametrize("odd", ["The man’s boat", "A café", "It’s five"])
@pytest.mark.parametrize("count", [1, 400])
def test_one_character_of_windows_1252_is_read_wherever_it_is(odd, count):
    lines = [*["The ferry leaves at six."] * count, odd, *["A bell rings."] * count]
    content = "".join(f"{clock(2 * at)} --> {clock(2 * at + 1)}\n{line}\n\n" for at, line in enumerate(lines))
    assert [cue.text for cue in read_cues("a.srt", content.encode("cp1252"))] == lines


def test_utf8_with_a_few_accents_is_not_taken_for_shift_jis():
    assert texts("1\n00:00:01,000 --> 00:00:02,000\nHere is Zoë Rînô-Daçnöfä") == ["Here is Zoë Rînô-Daçnöfä"]


@pytest.mark.parametrize(
    "content",
    [
        SRT.replace("\n\n", "\n"), SRT.replace("\n", "\n\n"), SRT.replace("\n", " \n"), SRT.replace(",", "."),
        SRT.replace(" --> ", "-->"), SRT.replace(" --> ", " -> "), "A title\n\n" + SRT,
        SRT.replace("02,500", "02,500 X1:40 X2:600"),
    ],
)  # fmt: skip
def test_srt_as_people_edit_it(content):
    assert texts(content, "a.srt") == ["湖のほとりの町です。", "1985"]


@pytest.mark.parametrize("rest", ["３", "3", "３\n \n４です"])
def test_a_number_after_an_empty_line_is_text_unless_a_cue_is_missing(rest):
    content = f"7\n00:00:01,000 --> 00:00:02,000\n点数は\n\n{rest}\n\n8\n00:00:03,000 --> 00:00:04,000\n以上です。\n"
    assert [cue.raw.split() for cue in read_cues("a.srt", content.encode())] == [
        ["点数は", *rest.split()],
        ["以上です。"],
    ]
    with pytest.raises(InputError, match="line 5: The cue has no line with its start"):
        texts(content.replace("\n8\n", "\n9\n"), "a.srt")


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (SRT.replace("00:00:03,000", "00:00:0x,000"), 6, "not a time"),
        (SRT.replace("00:00:03,000 --> 00:00:04,000\n", ""), 5, "no line with its start"),
        (ass("Dialogue: 0,0:00:01.00"), 11, "too few fields"),
        (ttml("\n<p begin='soon'>a</p>"), 2, "not a time"),
        (ttml("\n\n<p>a"), 3, "not valid XML"),
        ('<!DOCTYPE tt [<!ENTITY a "b">]>' + ttml("<p>&a;</p>"), 1, "entities"),
        (ttml("<div>" * 100 + "</div>" * 100), 1, "nests deeper"),
        (SRT + "あ" * 6000, 6, "longer than the limit"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(content, line, cause):
    with pytest.raises(InputError, match=f"^file, line {line}: .*{cause}"):
        texts(content)


def test_too_many_cues_and_bytes_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "CUES", 1)
    with pytest.raises(InputError, match="limit of 1 cues"):
        texts(SRT)
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        texts(SRT)


@pytest.mark.parametrize(
    "content",
    [
        # Caption2Ass, with its lines out of order, a frame, and an unknown glyph
        ass(
            r"{\pos(340,1018)}近江八幡｡\N",
            r"{\pos(340,898)}水路の町[外:0123456789abcdef]\N",
            r"Dialogue: 0,0:00:01.00,0:00:04.00,Rubi,,0,0,0,,{\pos(340,958)}おうみ\N",
            r"Dialogue: 0,0:00:01.00,0:00:04.00,Box,,0,0,0,,{\p1}m 0 0 l 9 9\N",
        ),
        # arib-ts2ass
        ass(
            r"{\rsmall}{\pos(370,389)}{\an1}すいろ\N",
            r"{\rnormal}{\pos(170,449)}水路の町{\p1}m 0 0{\p0}\N",
            r"{\rnormal}{\pos(170,509)}近江八幡{\rmedium}。\N",
            style="normal",
        ),
        # ffmpeg, by region and with -ass_single_rect
        ass(r"{\an7}{\pos(500,449)}近江八幡{\fscx50}。", r"{\pos(170,449)}水路の町", r"{\pos(170,419)}{\fs18}すいろ"),
        ass(r"{\fscx50\fscy50}すいろ{\r}\N水路の町{\r}\N{\fs18}おうみはちまん{\r}\N近江八幡。"),
        '1\n00:00:01,000 --> 00:00:04,000\n<font size="36">{\\an7}<font size="18">すいろ</font></font>\n\n'
        '2\n00:00:01,000 --> 00:00:04,000\n<font size="36">水路の町<font color="#ffff00">近江八幡</font>。</font>',
        # assdumper
        ass(r"すいろ\n水路の町{gaiji 0x7a56}\n近江八幡。", head="[Script Info]\n"),
        # b24tovtt, with and without its class tags
        vtt(
            "<v b24caption0><c>%80%00%3F%1Ajpn%84%={%=}</c></v>\n"
            "<v b24caption1><c>%84%00%00%3F%={%1F%20%={%0C%^[7 S%^H</c>"
            "すいろ<c>%^J</c>水路の町<c>%0D</c>近江八幡<c>%^I</c>。<c>%=}%=}</c></v>",
            "<v b24caption1><c>%84%00%00%3F%={%1F%20%={%0C%=}%=}</c></v>",
        ),
        vtt("<v b24caption1>%84%00%00%3F%={%1F%20%={%0C%^[840;480 V%^Hすいろ%^J水路の町%1CHA近江八幡。%=}%=}</v>"),
        # ARIB-TTML
        ttml(
            '<p region="b" style="n">近江八幡<span tts:fontSize="72px 144px">。</span></p>'
            '<p region="a"><span style="s">すいろ</span></p><p region="a" style="n">水路の町</p>',
            '<styling><style xml:id="n" tts:fontSize="144px 144px"/>'
            '<style xml:id="s" tts:fontSize="72px 72px"/></styling>'
            '<layout><region xml:id="a" tts:origin="9px 1500px"/>'
            '<region xml:id="b" tts:origin="9px 1740px"/></layout>',
            'xmlns:arib-tt="http://www.arib.or.jp/ns/arib-tt"',
        ),
        ttml(
            '<p><span xml:id="w">水路</span><span arib-tt:ruby="w">すいろ</span>の町\n    近江八幡。</p>',
            root='xmlns:arib-tt="http://www.arib.or.jp/ns/arib-ttml/v1_0"',
        ),
        vtt("<<ruby>水路<rt>すいろ</ruby>の町\n<c.yellow>近江八幡</c>。>"),
        vtt("<水路の町近江八幡。>"),
    ],
    ids=lambda content: content[:6],
)
def test_each_converters_shape_gives_the_same_text(content):
    assert texts(content) == ["水路の町近江八幡。"]


def test_the_raw_text_keeps_ruby_and_marks():
    (cue,) = read_cues("a.ass", ass(r"{\pos(1,1)\fs18}すいろ", r"{\pos(1,9)}（船頭）水路→").encode())
    assert (cue.text, cue.speaker, cue.continues) == ("水路", "船頭", True)
    assert cue.raw == "{\\pos(1,1)\\fs18}すいろ\n{\\pos(1,9)}（船頭）水路→"


def test_kana_in_full_size_is_not_ruby():
    assert texts(ass(r"ようこそ\n水路の町へ", head="[Script Info]\n")) == ["ようこそ水路の町へ"]
    assert texts(ass(r"{\fscx50}スイロ{\fscx100}の町")) == ["スイロの町"]


@pytest.mark.parametrize("name", ["長浜", "さくら"])
@pytest.mark.parametrize(
    "content",
    [
        ttml('<p>港の<span tts:fontSize="80px">NAME</span>です</p>', root='tts:extent="1920px 1080px"'),
        ttml('<p>港の<br/><span tts:fontSize="80px">NAME</span>です</p>'),
        '1\n00:00:01,000 --> 00:00:04,000\n港の<font size="20">NAME</font>です',
        '1\n00:00:01,000 --> 00:00:04,000\n港の\n<font size="20">NAMEです</font>',
        ass(r"港の{\t(0,200,\fscy50)}NAME{\r}です"),
        ass(r"港の{\fs90}NAME{\r}です"),
    ],
    ids=range(6),
)
def test_a_name_in_another_size_is_not_ruby(content, name):
    assert texts(content.replace("NAME", name)) == [f"港の{name}です"]


@pytest.mark.parametrize(
    "content",
    [
        vtt("この<ruby>安土<rt>あづち</rt></ruby>の町"),
        "1\n00:00:01,000 --> 00:00:04,000\nこの<ruby>安土<rp>(</rp><rt>あづち</rt><rp>)</rp></ruby>の町",
        ttml(
            '<p>この<span tts:ruby="container"><span tts:ruby="base">安土</span>'
            '<span tts:ruby="text">あづち</span></span>の町</p>'
        ),
    ],
    ids=range(3),
)
def test_ruby_markup_gives_a_reading(content):
    (cue,) = read_cues("a", content.encode())
    assert (cue.text, cue.readings) == ("この安土の町", (("安土", "あづち"),))


def srt(*bodies):
    return "".join(f"{clock(at)} --> {clock(at + 1)}\n{body}\n\n" for at, body in enumerate(bodies))


def test_a_short_answer_given_twice_is_no_repeated_caption():
    assert texts(srt("舟ですか?\nはい。", "橋ですか?\nはい。")) == ["舟ですか?はい。", "橋ですか?はい。"]


def test_a_line_of_english_or_of_kanji_alone_is_no_translation():
    assert texts(srt("港の町\n長浜", "湖の東\n彦根", "歌います\nLet it go")) == [
        "港の町長浜",
        "湖の東彦根",
        "歌います Let it go",
    ]


def test_chinese_below_japanese_is_its_translation():
    assert texts(srt("舟が出る\n開船了", "橋を渡る\n過橋", "来たよ\n來了")) == ["舟が出る", "橋を渡る", "来たよ"]
    assert texts(srt("舟が出ます\n船要开了", "橋を渡る\n过桥", "了解\n明白")) == ["舟が出ます", "橋を渡る", "了解"]


def test_lines_of_another_colour_are_another_speakers():
    cues = read_cues("a.ass", ass(r"{\pos(1,1)}舟は", r"{\pos(1,9)\c&H00ffff&}もう出ました。").encode())
    assert [each.text for each in join_cues(cues)] == ["舟は", "もう出ました。"]


def test_an_open_end_lasts_until_the_screen_is_cleared():
    events = [
        f"Dialogue: 0,0:00:0{at}.00,1193:02:47.29,Default,,0,0,0,,{text}"
        for at, text in ((1, "町"), (3, ""), (7, "川"))
    ]
    assert times(ass(*events)) == [(1, 3), (7, 12)]


def test_times_of_day_keep_their_order_across_midnight():
    spans = ["23:59:50.00,23:59:55.00", "23:59:58.00,00:00:02.00", "00:00:03.00,00:00:05.00"]
    events = [f"Dialogue: 0,{span},Default,,,,,,町" for span in spans]
    assert times(ass(*events)) == [(86390, 86395), (86398, 86402), (86403, 86405)]


def test_ttml_in_drop_frame_timecode():
    root = 'ttp:timeBase="smpte" ttp:frameRate="30" ttp:frameRateMultiplier="1000 1001" ttp:dropMode="dropNTSC"'
    assert times(ttml('<p begin="00:01:00:02" end="00:10:00:00">a</p>', root=root)) == [(60.06, 599.9994)]


def test_the_command_prints_cues_and_names_what_it_left_out(tmp_path, capsys):
    path = tmp_path / "a.vtt"
    path.write_text(vtt("一つ目") + "\n00:61.000 --> 00:62.000\n二つ目\n")
    main(["read", str(path)])
    printed = capsys.readouterr()
    assert printed.out == '{"start": 0.0, "end": 1.0, "text": "一つ目"}\n'
    assert printed.err == f"{path}, line 6: A cue was left out, because its times cannot be read.\n"


@given(
    st.lists(
        st.tuples(st.integers(0, 10**7), st.text("あ町ab", min_size=1, max_size=9)),
        min_size=1,
        unique_by=(lambda cue: cue[0], lambda cue: cue[1]),
    )
)
def test_written_cues_read_back_in_time_order(cues):
    blocks = "".join(f"{clock(ms / 1000)} --> {clock(ms / 1000 + 1)}\n{text}\n\n" for ms, text in cues)
    for content in (blocks, "WEBVTT\n\n" + blocks):
        found = read_cues("a", content.encode("utf-8-sig"))
        assert [(cue.start, cue.text) for cue in found] == [(ms / 1000, text) for ms, text in sorted(cues)]


SAMPLES = [
    SRT,
    vtt("<v 語り><ruby>町<rt>まち</rt></ruby>&amp;"),
    ass(r"{\pos(1,2)\fs18\c&Hff&}まち\N町"),
    ttml('<p begin="1s" dur="2s"><span tts:fontSize="50%">a</span></p>', root='ttp:frameRate="25"'),
    "0:00:01.000,0:00:02.000\ntext\n",
    'start,end,text\n1,0:00:02,"a"\n',
    "file,date,fps,offset\na,2024-01-02,25,10:00:00:00\n",
    '{"id": "a", "caption": "b", "sentences": ["c"], "start": 1}\n',
    '{"v": {"timestamps": [[0, 1]], "sentences": ["a"]}}',
]


@pytest.mark.parametrize("sample", SAMPLES)
@given(st.data())
def test_a_damaged_file_is_read_or_refused_and_never_crashes(sample, data):
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(sample)))
        junk = data.draw(st.text('09:;,.-<>{}[]\\"\n\t &%²e（→', max_size=4))
        sample = sample[:at] + junk + sample[at + data.draw(st.integers(0, 6)) :]
    try:
        document = read_file("file", sample.encode())
    except InputError as error:
        assert error.message.file == "file"
    else:
        assert all(math.isfinite(each.end) for cues in document.programmes.values() for each in join_cues(cues))


def test_sentences_know_their_speaker_narration_and_readings():
    cues = read_cues("a", vtt("＜湖の東の→", "安土(あづち)です＞", "（船頭）舟が―", "出ます").encode())
    assert [(each.text, each.speaker, each.narration, each.readings) for each in join_cues(cues)] == [
        ("湖の東の安土です", "", True, (("安土", "あづち"),)),
        ("舟が出ます", "船頭", False, ()),
    ]
