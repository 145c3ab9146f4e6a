"""Sentences as bunsetsu dependency trees, from fugashi and rules, or from GiNZA."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

from annotator.text.messages import InputError
from classifier.engine.bunsetsu import Bunsetsu, chunk, make_bunsetsu
from classifier.engine.dependencies import attach
from classifier.engine.words import Word, make_word, split_words

PARSERS = ("fugashi", "ginza")


@dataclass(slots=True, eq=False)
class Parse:
    """One sentence. Every bunsetsu's parent is to its right, and the last is the root."""

    text: str
    words: list[Word]
    starts: list[int]
    _bunsetsu: list[Bunsetsu] | None = None
    compounds: list[range] | None = None  # kept here by `compounds.compounds_in`

    @property
    def bunsetsu(self) -> list[Bunsetsu]:
        """Found when first asked for. Most of a programme's sentences name nothing, and need no tree."""
        if self._bunsetsu is None:
            found = chunk(self.text, self.words, self.starts)
            attach(found)
            self._bunsetsu = found
        return self._bunsetsu


def installed_parsers() -> tuple[str, ...]:
    return PARSERS if find_spec("ja_ginza") else PARSERS[:1]


def parse(texts: Iterable[str], parser: str = "fugashi") -> Iterator[Parse]:
    if parser == "ginza":
        return map(_from_ginza, ginza_pipeline().pipe(texts, batch_size=64))
    return map(_by_rule, texts)


@lru_cache(maxsize=1)
def parse_programme(texts: tuple[str, ...], parser: str) -> list[Parse]:
    """The last is kept, for the next category's scan."""
    return list(parse(texts, parser))


def _by_rule(text: str) -> Parse:
    return Parse(text, *split_words(text))


@cache
def ginza_pipeline() -> Any:
    if "ginza" not in installed_parsers():
        raise InputError("GiNZA is not installed. Install it with: pip install 'togaki[ginza]'")
    import spacy

    return spacy.load("ja_ginza")


def _from_ginza(document: Any) -> Parse:
    from ginza import bunsetu_spans

    def word(token: Any) -> Word:
        form = "".join(token.morph.get("Inflection")).partition(";")[2].partition("-")[0]
        return make_word(token.text, token.lemma_ if form else token.text, token.tag_, form, listed=True)

    words, starts = [word(token) for token in document], [token.idx for token in document]
    spans = [span for sentence in document.sents for span in bunsetu_spans(sentence)]
    owners = {token.i: index for index, span in enumerate(spans) for token in span}
    bunsetsu = []
    for index, span in enumerate(spans):
        part = slice(span.start, span.end)
        bunsetsu.append(make_bunsetsu(words[part], starts[part], bool(span[-1].whitespace_)))
        if index < len(spans) - 1:
            # GiNZA may find several roots in one of our sentences, and now and then points an arc left.
            parent = owners.get(span.root.head.i, index)
            bunsetsu[-1].parent = parent if parent > index else len(spans) - 1
    return Parse(document.text, words, starts, bunsetsu)
