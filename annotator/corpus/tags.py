"""Template filters for a time in a programme's file, by that programme's clock."""

from django import template

from annotator.corpus.models import Programme
from annotator.pages.tags import clock

register = template.Library()


@register.filter
def time_in(time: float | None, programme: Programme) -> str:
    """House timecode where it is known, and otherwise the time into the media."""
    times = programme.clock.times(time, None)
    return times["start_timecode"] or clock(times["media_start"])


@register.filter
def seconds_in(time: float | None, programme: Programme) -> str:
    """For a script to give a player."""
    return "" if time is None else str(programme.clock.times(time, None)["media_start"])
