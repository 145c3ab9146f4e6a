from django import template
from django.utils.html import format_html

from annotator.corpus.models import Programme, Track
from annotator.media.files import picture_source

register = template.Library()
# A caption may come up a moment before the cut to what it is about.
_INTO_THE_PASSAGE = 0.5


@register.simple_tag
def picture(holder: Track | Programme | None, start: float | None, into: float = _INTO_THE_PASSAGE) -> str:
    """The thumbnail at a time in a track's file, or at seconds into a programme's media. Nothing, if it has none."""
    if holder is None or start is None:
        return ""
    programme = holder.programme if isinstance(holder, Track) else holder
    if not programme.pictures:
        return ""
    seconds = (holder.clock.media(start) if isinstance(holder, Track) else start) + into
    return format_html('<img class="picture" src="{}" alt="" loading="lazy">', picture_source(programme, seconds))
