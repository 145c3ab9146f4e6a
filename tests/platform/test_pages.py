import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.pages import tags
from annotator.pages.charts import Chart, Series, lay_out, ticks
from tests import catalogue


@given(st.floats(-1e6, 1e6), st.floats(0, 1e6))
def test_ticks_cover_the_range_in_a_few_steps(low, width):
    marks = ticks(low, low + width)
    assert 2 <= len(marks) <= 8
    assert marks[0] <= low + 1e-3
    assert marks[-1] >= low + width - 1e-3


def test_chart_puts_its_corners_on_the_frame_and_skips_what_is_not_a_number():
    drawn = lay_out(Chart("", [Series("", [(0, 0), (0.5, float("nan")), (1, 1)])]))
    assert drawn["series"][0]["path"] == "M52.0 200.0L428.0 12.0"


@pytest.mark.parametrize(("seconds", "shown"), [(0, "0:00:00"), (247.9, "0:04:07"), (36000, "10:00:00"), (None, "–")])
def test_clock(seconds, shown):
    assert tags.clock(seconds) == shown


def test_every_message_has_japanese():
    assert catalogue.untranslated() == []


def test_translations_use_only_the_values_of_their_message():
    def names(text):
        return set(re.findall(r"%\((\w+)\)", " ".join([text] if isinstance(text, str) else text)))

    assert [message.id for message in catalogue.japanese() if not names(message.string) <= names(message.id)] == []
