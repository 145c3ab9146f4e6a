"""The public caption files, against the results that come with them."""

import json
import re

import pytest

from annotator.formats import read_cues, read_split_pairs
from annotator.formats.reading import read_file
from annotator.text.messages import InputError
from annotator.text.sentences import join_cues

REFUSED_AT = {
    "media3_invalid_timecodes.ass": 10,
    "media3_typical_missing_timecode.srt": 5,
    "webvttpy_invalid_timeframe.sbv": 7,
    "webvttpy_missing_timeframe.sbv": 4,
}
# Arrows that are no cue's, as the web platform tests say: in a header, in text, or between impossible times.
NO_CUES = {
    "wpt_arrows.vtt": 10,
    "wpt_signature-timings.vtt": 1,
    "wpt_timings-60.vtt": 4,
    "wpt_timings-eof.vtt": 1,
    "wpt_whitespace-chars.vtt": 1,
}


def cues_of(path):
    return read_cues(path.name, path.read_bytes())


def bare(text):
    return re.sub(r"\W", "", text)


def listed(folder):
    """Each file in a folder's SOURCES.md, with its count of cue marks."""
    rows = re.findall(r"^\| (\S+) \|.*\| (\d+) \| \S+ \|$", (folder / "SOURCES.md").read_text(), re.MULTILINE)
    return [(folder / name, int(marks)) for name, marks in rows]


def test_every_broadcast_shape_gives_the_expected_sentences(shared_data):
    folder = shared_data / "subtitles/broadcast"
    expected = [(row["start"], bare(row["text"])) for row in json.loads((folder / "expected.json").read_text())]
    paths = [path for path in folder.iterdir() if path.suffix not in (".md", ".json")]
    found = {path.name: [(each.start, bare(each.text)) for each in join_cues(cues_of(path))] for path in paths}
    assert len(found) == 10
    assert found == dict.fromkeys(found, expected)


def test_every_real_file_reads_whole(shared_data):
    files = listed(shared_data / "subtitles/real")
    assert len(files) == 14
    for path, marks in files:
        cues = cues_of(path)
        assert len(cues) == marks, path.name
        assert bare("".join(each.text for each in join_cues(cues))) == bare("".join(cue.text for cue in cues))


def test_no_cue_of_a_format_test_is_dropped(shared_data):
    refused, dropped = {}, {}
    for path, marks in listed(shared_data / "subtitles/formats"):
        try:
            document = read_file(path.name, path.read_bytes())
        except InputError as error:
            refused[path.name] = error.message.line
        else:
            dropped[path.name] = marks - len(document.programmes[""])
    assert refused == REFUSED_AT
    assert {name: count for name, count in dropped.items() if count > 0} == NO_CUES


def test_every_stl_subtitle_and_scc_caption_is_read(shared_data):
    folder = shared_data / "subtitles/formats"
    texts = {
        path.stem[7:]: [cue.text for cue in cues_of(path)] for path in [*folder.glob("stl/*"), *folder.glob("scc/*")]
    }
    assert len(texts) == 15 and all(texts.values())
    assert texts["contained_tti"] == ["Subtitle One", "Subtitle Two"]
    assert texts["mix-rows-roll-up"][:3] == ["HI.", "I'M KEVIN CUNNING AND AT", "INVESTOR'S BANK WE BELIEVE IN"]


def test_webvtt_files_parse_as_the_web_platform_tests_say(shared_data):
    folder = shared_data / "subtitles/formats/vtt"
    for name, expected in json.loads((folder / "wpt_expected.json").read_text()).items():
        cues = cues_of(folder / name)
        assert len(cues) == expected["count"], name
        if "texts" in expected:
            assert [cue.text for cue in cues] == [text.strip() for text in expected["texts"]]
        if "times" in expected:
            assert [[cue.start, cue.end] for cue in cues] == expected["times"]


@pytest.mark.parametrize("name", ["entities", "tags", "timestamps"])
def test_webvtt_cue_text_is_the_text_of_the_expected_tree(shared_data, name):
    path = shared_data / f"subtitles/formats/vtt/wpt_cue_{name}.vtt"
    trees = [case["expectedTree"] for case in json.loads(path.with_suffix(".json").read_text())]
    without_ruby = [re.sub(r"\|   <rt>\n(\|     .*\n)*", "", tree) for tree in trees]
    texts = ["".join(re.findall(r'^\| +"(.*)"$', tree, re.MULTILINE)) for tree in without_ruby]
    assert [cue.text for cue in cues_of(path)] == [re.sub("[\u200e\u200f]", "", text).strip() for text in texts]


def test_ttml_changes_when_the_imsc_pictures_do(shared_data):
    folder = shared_data / "subtitles/formats/ttml"
    for name, expected in json.loads((folder / "imsc_change_times.json").read_text()).items():
        times = sorted({0.0} | {time for cue in cues_of(folder / name) for time in (cue.start, cue.end)})
        # A document with no times has one picture, and is given an end.
        assert (times if len(expected) > 1 else times[:1]) == pytest.approx(expected, abs=1e-5), name


def test_ttml_agrees_with_its_reference_conversion(shared_data):
    folder = shared_data / "subtitles/formats"
    for name in ("pysubs2_ttml_example", "pysubs2_ttml_example2"):
        ours, reference = cues_of(folder / f"ttml/{name}.ttml"), cues_of(folder / f"ass/{name}.ass")
        assert [cue.text for cue in ours] == [cue.text for cue in reference]


@pytest.mark.parametrize(("style", "share"), [("arrows", 1), ("punctuated", 1), ("bare", 0.9)])
def test_each_house_style_joins_into_the_books_sentences(shared_data, style, share):
    lines = (shared_data / "ja/passages.jsonl").read_text().splitlines()
    book = {bare(sentence) for line in lines for sentence in json.loads(line)["sentences"]}
    joined = [each for path in shared_data.glob(f"ja/programmes/*_{style}.srt") for each in join_cues(cues_of(path))]
    assert sum(bare(each.text) in book for each in joined) >= share * len(joined) > 600


def test_activitynet_keeps_its_four_odd_spans_with_a_note(shared_data):
    document = read_file("a.json", (shared_data / "en/activitynet_captions_train.json").read_bytes())
    assert (len(document.pairs), len(document.notes)) == (37421, 4)


def test_both_shapes_of_action_labels_name_videos_alike(shared_data):
    old, new = (read_file(path.name, path.read_bytes()) for path in sorted(shared_data.glob("en/activitynet_labels*")))
    assert len(old.actions.keys() & new.actions.keys()) > 0.9 * len(old.actions)


def test_the_split_corpora_read_whole(shared_data):
    paths = [path for path in (shared_data / "en/split").iterdir() if path.suffix != ".txt"]
    assert len(read_split_pairs({path.name: path.read_bytes() for path in paths})) == 15000 + 18746 + 13200
