"""Small files in the shapes that real captions and other programs have, each with its right result."""

import json
from pathlib import Path

import pytest

from annotator.formats import Cue, clean_again, read_cues
from annotator.formats.reading import read_file
from annotator.text.messages import InputError
from annotator.text.sentences import join_cues

FOLDER = Path(__file__).parent / "reported"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def cues_of(name):
    return read_cues(name, (FOLDER / name).read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file_gives_its_cues_and_sentences(name):
    cues = cues_of(name)
    within = 1 / 30 if name == "premiere_markers.csv" else 0  # Its times are frames.
    expected = [pytest.approx(cue, abs=within) for cue in EXPECTED[name]["cues"]]
    assert [{"start": cue.start, "end": cue.end, "text": cue.text} for cue in cues] == expected
    if "sentences" in EXPECTED[name]:
        assert [sentence.text for sentence in join_cues(cues)] == EXPECTED[name]["sentences"]


@pytest.mark.parametrize("name", EXPECTED)
def test_cleaning_again_changes_nothing(name):
    cues = cues_of(name)
    assert clean_again(name, [Cue(cue.start, cue.end, cue.text, cue.raw, cue.speaker) for cue in cues]) == cues


@pytest.mark.parametrize(("name", "translation"), [("two_languages.srt", "bell"), ("two_languages.ass", "寺庙")])
def test_a_translation_is_kept_apart_with_a_note(name, translation):
    document = read_file(name, (FOLDER / name).read_bytes())
    assert translation in document.translations[0][-1].text
    assert ["two languages" in str(note) for note in document.notes] == [True]


def ttml(body, head="", parameters=""):
    return f'<tt xmlns="http://www.w3.org/ns/ttml" {parameters}><head>{head}</head><body>{body}</body></tt>'


DROP_PAL = 'timeBase="smpte" frameRate="30" frameRateMultiplier="1000 1001" dropMode="dropPAL"'
LATER = '<styling><style id="r" style="small"/><style id="small" ruby="text"/></styling>'


@pytest.mark.parametrize(
    ("name", "content", "start", "text"),
    [
        (
            "a.ttml",
            ttml('<p begin="1s" end="2s">They walk to the\n 神社 and\n bow.</p>'),
            1,
            "They walk to the 神社 and bow.",
        ),
        ("a.ttml", ttml('<p begin="1" end="2">水路<span style="r">すいろ</span>の町</p>', LATER), 1, "水路の町"),
        ("a.ttml", ttml('<p begin="00:20:00:00" end="00:20:01:00">Rain.</p>', "", DROP_PAL), 1199.9988, "Rain."),
        ("a.srt", "1\n-00:00:00,200 --> 00:00:02,000\nRain.\n", 0, "Rain."),
        ("a.srt", "1\n00:00:01,1000 --> 00:00:03,000\nRain.\n", 2, "Rain."),
        ("a.vtt", "WEBVTT\n\n00:00:01,5 --> 00:00:03\nRain\n\nfalls.\n", 1.5, "Rain falls."),
        ("a.csv", "start,end,text\n-0.2,2,Rain.\n", 0, "Rain."),
        ("a.json", '{"segments": [{"start": -0.02, "end": 2, "text": "Rain."}]}', 0, "Rain."),
        ("a.csv", "マーカー名\t説明\tイン\tアウト\n雨\t\t00:00:01:00\t00:00:02:00\n", 1, "雨"),
    ],
)
def test_others_of_the_reported_kinds(name, content, start, text):
    assert [(cue.start, cue.text) for cue in read_cues(name, content.encode())] == [(start, text)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.srt", "1\n9999:00:00,000 --> 9999:00:01,000\nRain.\n"),
        ("a.vtt", "WEBVTT\n\n99999:00:00.000 --> 99999:00:01.000\nRain.\n"),
        ("a.ass", "[Events]\nDialogue: 0,9999:00:00.00,9999:00:01.00,,,0,0,0,,Rain.\n"),
        ("a.ttml", ttml('<p begin="9999h">Rain.</p>')),
        ("a.smi", "<SAMI><SYNC Start=99999999999><P>Rain."),
        ("a.csv", "start,text\n99999999,Rain.\n"),
        ("a.jsonl", '{"start": 99999999, "text": "Rain."}'),
    ],
)
def test_a_time_past_the_limit_names_the_limit(name, content):
    with pytest.raises(InputError, match="limit of 10,000,000 seconds"):
        read_cues(name, content.encode())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "강가에 오래된 창고가 늘어서 있습니다. 아침 시장은 여섯 시에 시작합니다. 다리 건너에 절이 있습니다.",
            "euc_kr",
        ),
        ("河边排列着古老的仓库。早市六点开始。桥的那头有一座寺庙，我们在那里吃了早饭。", "gbk"),
        ("Вдоль реки стоят старые склады. Утренний рынок открывается в шесть часов.", "cp1251"),
    ],
)
def test_text_that_decodes_to_no_language_is_refused(text, encoding):
    file = f"1\n00:00:01,000 --> 00:00:03,000\n{text}\n"
    assert read_cues("a.srt", file.encode())[0].text[:3] == text[:3]
    with pytest.raises(InputError, match="UTF-8"):
        read_cues("a.srt", file.encode(encoding))
