import pytest
from hypothesis import given
from hypothesis import strategies as st
from opentimelineio import opentime

from annotator.formats.clock import Clock
from annotator.formats.reading import read_file
from annotator.formats.timecodes import FrameRate

RATES = st.sampled_from(["23.976", "25", "29.97 DF", "29.97 NDF", "50", "59.94 DF", "59.94 NDF"])
STARTS = st.sampled_from(["00:00:00:00", "01:00:00:00", "09:59:58:12", "10:00:00:00", "23:59:30:00"])
FRAMES = st.integers(-3000, 500_000)  # from pre-roll to hours in, and so across midnight


def theirs(name, start, frames):
    """OpenTimelineIO's timecode, so many frames after the start."""
    rate = FrameRate.parse(name)
    fps, mark = float(rate.fps), ";" if rate.drop_frame else ":"
    an_hour = opentime.from_timecode(f"01:00:00{mark}00", fps).value
    # At non-drop rates it begins a new day 86 seconds early, so it is asked for the time within the hour.
    hours, rest = divmod(opentime.from_timecode(start[:8] + mark + start[9:], fps).value + frames, an_hour)
    return f"{int(hours) % 24:02}" + opentime.RationalTime(rest, fps).to_timecode(fps, rate.drop_frame)[2:]


@given(RATES, STARTS, FRAMES, st.sampled_from(["media", "tape"]), st.sampled_from([0, -2.5, 12.345]))
def test_a_time_in_milliseconds_lands_on_opentimelineios_frame(name, start, frames, base, offset):
    clock = Clock(name, start, base, offset)
    hours, minutes, seconds, frame = map(int, start.split(":"))
    time = float(frames / clock.rate.fps) - offset
    if base == "tape":
        time = (time + hours * 3600 + minutes * 60 + seconds + frame / clock.rate.nominal) % 86400
    assert clock.timecode(clock.media(round(time, 3))) == theirs(name, start, frames)


@given(RATES, STARTS, st.lists(st.integers(-3000, 3000), min_size=1, max_size=5), st.integers(0, 9))
def test_a_table_of_house_timecodes_gives_them_back_at_their_seconds(name, start, frames, skip):
    frames = sorted({frame + skip**6 // 2 for frame in frames})
    timecodes = [theirs(name, start, frame) for frame in frames]
    table = "in,out,text\n" + "".join(f"{each},{each},cue {at}\n" for at, each in enumerate(timecodes))
    document = read_file("a.csv", table.encode(), rate=FrameRate.parse(name))
    clock = Clock(name, start, "timecode", file_rate=str(document.timecode_rate))
    seconds = [clock.media(cue.start) for cue in document.programmes[""]]
    assert [clock.timecode(each) for each in seconds] == timecodes
    assert seconds == [clock.media_at(each) for each in timecodes]
    assert seconds == pytest.approx(
        [opentime.RationalTime(n, float(clock.rate.fps)).to_seconds() for n in frames], abs=1e-5
    )


@pytest.mark.parametrize(
    ("start", "cues", "base"),
    [
        ("10:00:00:00", [35995, 36005, 36010], "tape"),
        ("10:00:00:00", [0, 36005, 36010], "tape"),  # a title cue at zero
        ("10:00:00:00", [5, 10], "media"),
        ("01:00:00:00", list(range(10, 9000, 10)), "media"),  # a long film
        ("00:00:00:00", [86395, 86405], "tape"),
        ("", [36005], "media"),
    ],
)
def test_what_a_file_counts_is_judged_by_all_its_cues(start, cues, base):
    assert Clock("25", start).likely_base(cues) == base
