import pytest
from hypothesis import given
from hypothesis import strategies as st
from opentimelineio import opentime

from annotator.formats.timecodes import FrameRate, parse_time
from annotator.text.messages import InputError

RATES = ["23.976", "24", "25", "29.97 DF", "29.97 NDF", "30", "50", "59.94 DF", "59.94 NDF", "60"]


@given(st.sampled_from(RATES), st.integers(0, 2_000_000))
def test_timecodes_agree_with_opentimelineio_and_count_back(name, frames):
    rate = FrameRate.parse(name)
    timecode = rate.timecode(frames)
    assert str(rate) == name
    assert timecode == opentime.RationalTime(frames, float(rate.fps)).to_timecode(float(rate.fps), rate.drop_frame)
    assert rate.frames(timecode) == frames


def test_drop_frame_skips_two_numbers_a_minute_but_not_every_tenth():
    rate = FrameRate.parse("30000/1001")
    assert [rate.timecode(frame) for frame in (1799, 1800, 17982)] == ["00:00:59;29", "00:01:00;02", "00:10:00;00"]
    with pytest.raises(InputError, match="no timecode 00:01:00;00"):
        rate.frames("00:01:00;00")


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("83.5", 83.5), ("83,5", 83.5), ("1:23.5", 83.5), ("00:01:23,500", 83.5), ("０：０１：２３", 83),
        ("83.5s", 83.5),
        ("1分23秒", 83), ("1時間2分", 3720), ("12:01:23 AM", 83), ("午後1:00:00", 46800), ("8.35E+01", 83.5),
        ("00:01:23:15", 83.5), ("01:00:00;00", 3599.996), ("25:00:00", 90000),
    ],
)  # fmt: skip
def test_times_as_people_write_them(text, seconds):
    assert parse_time(text) == seconds


def test_a_timecode_is_counted_at_its_frame_rate():
    assert parse_time("00:00:10:05", FrameRate.parse("25")) == 10.2
    assert parse_time("01:00:00:00", FrameRate.parse("29.97 NDF")) == 3603.6


@pytest.mark.parametrize("text", ["", "soon", "-3", "0:61:00", "nan", "1e99", "00:00:10:45"])
def test_what_is_not_a_time_is_refused(text):
    with pytest.raises(InputError):
        parse_time(text)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("59.94i", "29.97 DF"), ("50i", "25"), ("60i", "29.97 DF"), ("1080/59.94i", "29.97 DF"), ("1080i50", "25"),
        ("29.97i", "29.97 DF"), ("59.94i NDF", "29.97 NDF"), ("59.94p", "59.94 DF"), ("23.98PsF", "23.976"),
    ],
)  # fmt: skip
def test_an_interlaced_rate_counts_fields(text, name):
    assert str(FrameRate.parse(text)) == name
