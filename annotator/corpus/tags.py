"""Template filters for a track: a time in its file, by its clock, and its pages."""

from django import template

from annotator.corpus.models import Track
from annotator.pages.tags import clock

register = template.Library()


@register.filter
def time_in(time: float | None, track: Track) -> str:
    """House timecode where it is known, and otherwise the time into the media."""
    times = track.clock.times(time, None)
    return times["start_timecode"] or clock(times["media_start"])


@register.filter
def seconds_in(time: float | None, track: Track) -> str:
    """For a script to give a player."""
    return "" if time is None else str(track.clock.times(time, None)["media_start"])


@register.filter
def page(track: Track, name: str) -> str:
    """The address of a programme's page, showing this track. It ends in a query."""
    return track.page_url(name)
