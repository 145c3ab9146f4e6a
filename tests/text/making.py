from annotator.formats.events import Event, Run
from annotator.formats.screens import cleaned
from annotator.text.sentences import join_cues


def cues(*shown):
    """A cue a second, with no gaps. A number among the texts is a silence."""
    events, start = [], 0
    for text in shown:
        if isinstance(text, str):
            events.append(Event(start, start + 1, [Run(text)], text, None))
        start += 1 if isinstance(text, str) else text
    return cleaned(events)


def clean(shown):
    return cues(shown)[0]


def joined(*shown):
    return [sentence.text for sentence in join_cues(cues(*shown))]
