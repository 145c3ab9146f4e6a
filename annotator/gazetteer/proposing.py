"""The name that a passage is about."""

from collections.abc import Sequence
from dataclasses import replace

from annotator.gazetteer.locating import Locator
from annotator.gazetteer.persons import Cast
from annotator.gazetteer.subjects import PERSON, PLACE, Subject, plain
from annotator.gazetteer.words import Line, normal
from annotator.text.japanese import as_katakana


class Proposer:
    """For one track. Its sentences are tagged once, when first needed."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines, self._locator, self._cast = lines, Locator(lines), Cast(lines)

    def subject(self, kind: str, key: str, first: int, last: int) -> Subject:
        """For a key term in sentences `first` to `last`, inclusive, of the category that `kind` names."""
        key = " ".join(normal(key).split())
        if kind == PLACE:
            index = next((at for at in range(first, last + 1) if key in normal(self._lines[at].text)), first)
            subject = self._locator.place(key, index)
        else:
            subject = self._cast.person(key) if kind == PERSON else Subject(key)
        return subject if subject.readings else replace(subject, readings=self._readings(subject.spelling))

    def _readings(self, spelling: str) -> tuple[str, ...]:
        """Those that the captions give in brackets."""
        wanted = plain(spelling)
        found = (kana for line in self._lines for word, kana in line.readings if plain(word) == wanted)
        return tuple(dict.fromkeys(map(as_katakana, found)))
