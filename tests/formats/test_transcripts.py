import json

import pytest

from annotator.formats.reading import read_file
from annotator.text.messages import InputError

FIRST, SECOND = "舟が出ます。", "橋を渡ります。"
SHAPES = {
    "a.srv3": f'<?xml version="1.0"?><timedtext format="3"><head><pen id="1"/></head><body><p t="1000" d="3000">'
    f'<s>舟が</s><s t="400">出ます。</s></p><p t="3990" a="1">\n</p>'
    f'<p t="4000" d="5000">{SECOND}</p></body></timedtext>',
    "a.xml": f'<transcript><text start="1" dur="6">{FIRST}</text><text start="4" dur="5">{SECOND}</text></transcript>',
    "a.json3": json.dumps(
        {
            "events": [
                {"tStartMs": 0, "dDurationMs": 9000, "id": 1},
                {"tStartMs": 1000, "dDurationMs": 6000, "segs": [{"utf8": "舟が"}, {"utf8": "出ます。"}]},
                {"tStartMs": 3990, "aAppend": 1, "segs": [{"utf8": "\n"}]},
                {"tStartMs": 4000, "dDurationMs": 5000, "segs": [{"utf8": SECOND}]},
            ]
        },
        indent=1,
    ),
    "cpp.json": json.dumps(
        {
            "transcription": [
                {"offsets": {"from": 1000, "to": 4000}, "text": FIRST},
                {"offsets": {"from": 4000, "to": 9000}, "text": SECOND},
            ]
        }
    ),
    "inline.txt": f"湖の旅\n0:01 {FIRST}\n0:04 {SECOND}",
    "spoken.txt": f"00:01\n1 秒\n{FIRST}\n\n00:04\n4 秒\n{SECOND}\n",
    "saved_again.tsv": f"start\tend\ttext\n1000.0\t４０００\t{FIRST}\n4 000\t9000\t{SECOND}\n",
    "elan.txt": f"語り\t1.0\t4.0\t3.0\t{FIRST}\n語り\t4.0\t9.0\t5.0\t{SECOND}\n",
    "elan_ms.txt": f"層\t森\t1000\t4000\t{FIRST}\n層\t森\t4000\t9000\t{SECOND}\n",
    "elan_both.txt": f"層\t\t0:00:01.000\t1.0\t0:00:04.000\t4.0\t{FIRST}\n"
    f"層\t\t0:00:04.000\t4.0\t0:00:09.000\t9.0\t{SECOND}",
    "elan_columns.txt": "Begin Time - ss.msec\tEnd Time - ss.msec\tDuration - ss.msec\t発話層\n"
    f"1.0\t4.0\t3.0\t{FIRST}\n4.0\t9.0\t5.0\t{SECOND}\n",
    "two.smi": "<sami><body><sync start=1000><p class=EN>The boat leaves.<p class=JA>舟が<br>出ます。</p></sync>"
    f'<sync start="4000"><p class=JA>{SECOND}<sync start=9000><p class=JA>&nbsp;</body></sami>',
}


@pytest.mark.parametrize("name", SHAPES)
def test_each_programs_shape_gives_the_same_cues(name):
    cues = read_file(name, SHAPES[name].encode()).programmes[""]
    assert [(cue.start, cue.end, cue.text) for cue in cues] == [(1, 4, FIRST), (4, 9, SECOND)]


def test_whole_seconds_are_not_taken_for_milliseconds():
    document = read_file("a.tsv", f"start\tend\ttext\n3600\t3604\t{FIRST}\n".encode())
    assert (document.programmes[""][0].start, document.notes) == (3600, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"segments": [{"text": "a"}]}', '"start" is missing'),
        ('{"events": [{"tStartMs": "soon", "segs": [{"utf8": "a"}]}]}', '"tStartMs" must be a number'),
        ("<SAMI>\n<SYNC Start=soon>a", "line 2: .*not a time"),
        ("0:01\na\n0:61\nb", "line 3: .*not a time"),
    ],
)
def test_a_bad_time_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_file("file", content.encode())
