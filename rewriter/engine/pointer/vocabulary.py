"""Words to numbers and back.

A target is a list of ids. One below `Vocabulary.writable` is a word or mark that the model can write by itself.
`writable + j` is the word first seen at position j of the source, which it can only copy.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from os.path import commonprefix

from rewriter.engine.interface import Example

PAD, UNKNOWN, END, BREAK = range(4)
MARKS = ["<pad>", "<unknown>", "<end>", "<break>"]
ENDINGS = 1024
SHAPES = 4
MAX_WORDS = 12_000
MAX_WRITABLE = 600

WORD = re.compile(r"\w+(?:-\w+)*|['’]\w+|\S")
# "<ed|s>" turns the word before it from "walked" into "walks".
EDIT = re.compile(r"<(\w*)\|(\w*)>")


@dataclass(frozen=True)
class Encoded:
    caption: str
    spans: list[tuple[int, int] | None]
    """Each source token's place in the caption. A tag and the end mark have none."""
    source: list[tuple[int, int, int, int]]
    """Each source token's word, its last two and last three letters, and its shape."""
    copy_ids: list[int]
    """The target id that copying each source token gives."""
    target: list[int]


class Vocabulary:
    def __init__(self, words: list[str], writable: int) -> None:
        self.words, self.writable = words, writable
        self.ids = {word: index for index, word in enumerate(words)}

    @classmethod
    def build(cls, training: Sequence[Example], pretraining: Sequence[Example], edits: bool = True) -> "Vocabulary":
        """With `edits`, only what targets need and their sources lack is writable. So few keep the softmax cheap."""
        read: Counter[str] = Counter()
        written: Counter[str] = Counter()
        for examples, weight in ((training, 10), (pretraining, 1)):
            for example in examples:
                source = _words(example.caption)
                for word in [*source, *filter(None, [_tag(example.action)])]:
                    read[word] += weight
                for word in {word for sentence in example.sentences for word in _sentence(sentence)} - set(source):
                    inflected = _inflection(word, source) if edits else None
                    written[inflected[1] if inflected else word] += weight
        writable = MARKS + [word for word, count in written.most_common(MAX_WRITABLE) if count >= 20]
        known = set(writable)
        readable = [word for word, count in read.most_common(MAX_WORDS) if count >= 20 and word not in known]
        return cls(writable + readable, len(writable) + len(readable) * (not edits))

    def encode(self, example: Example) -> Encoded:
        matches = list(WORD.finditer(example.caption))
        tag = [_tag(example.action)] if example.action else []
        surfaces = [*tag, *(match[0] for match in matches), MARKS[END]]
        spans = [*(None for _ in tag), *(match.span() for match in matches), None]
        copyable: dict[str, int] = {}
        copy_ids = []
        for position, (surface, span) in enumerate(zip(surfaces, spans, strict=True)):
            word = surface.lower()
            own = self._writable_id(word)
            copy_ids.append(copyable.setdefault(word, own or self.writable + position) if span else PAD)
        copy_ids[-1] = END
        source = [(self.ids.get(surface.lower(), UNKNOWN), *_spelling(surface)) for surface in surfaces]

        target: list[int] = []
        for sentence in example.sentences:
            for word in _sentence(sentence):
                target += self._target_ids(word, copyable)
            target.append(BREAK)
        return Encoded(example.caption, spans, source, copy_ids, [*target[:-1], END])

    def _writable_id(self, word: str) -> int | None:
        index = self.ids.get(word, self.writable)
        return index if index < self.writable else None

    def _target_ids(self, word: str, copyable: dict[str, int]) -> list[int]:
        if word in copyable:
            return [copyable[word]]
        if (inflected := _inflection(word, copyable)) and (edit := self._writable_id(inflected[1])):
            return [copyable[inflected[0]], edit]
        return [self._writable_id(word) or UNKNOWN]


def _tag(action: str) -> str:
    return f"<tag {action}>" if action else ""


def _words(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(text)]


def _sentence(sentence: str) -> list[str]:
    return _words(sentence.rstrip(". "))


@lru_cache(maxsize=50_000)
def _spelling(surface: str) -> tuple[int, int, int]:
    """What still tells a verb from a name when the word itself is unknown."""
    two, three = (zlib.crc32(ascii(surface.lower()[-length:]).encode()) % ENDINGS for length in (2, 3))
    return two, three, 1 if surface[0].isupper() else 2 if surface[0].isdigit() else 0 if surface[0].isalpha() else 3


def _inflection(word: str, source: Iterable[str]) -> tuple[str, str] | None:
    """A source word that differs from `word` in its ending alone, and the edit that mends it."""
    if word.isalpha():
        for other in source:
            if other[:3] == word[:3] and len(other) >= 3 and other.isalpha():
                stem = len(commonprefix([word, other]))  # noqa: RUF071
                old, new = other[stem:], word[stem:]
                if all(re.fullmatch(r"|e|y|d|i?e?s|\w?ed|\w?ing", ending) for ending in (old, new)):
                    return other, f"<{old}|{new}>"
    return None
