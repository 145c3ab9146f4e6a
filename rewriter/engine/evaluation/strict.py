"""Whether two sentences say the same: subject, verb, object and negation agree, and no word is changed."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from annotator.text.progress import SILENT, Progress
from rewriter.engine import english

# Tense, aspect and articles do not change who does what.
_SLIGHT = re.compile(r"a|an|the|am|is|are|be|being|then|also")
_NEGATION = re.compile(r"not|no|never|without|nobody|nothing|none|neither|nor")
_MODIFIERS = ("amod", "advmod", "npadvmod", "nummod", "poss")


@lru_cache(maxsize=50_000)
def _base(word: str) -> str:
    return str(english.dictionary().getAllLemmas(word, "VERB").get("VERB", [word])[0])


def _plain(sentence: str) -> str:
    text = re.sub(r"(?:(?<=\bca)n|(?<=\w))n['’]t\b|(?<=\bcan)not\b", " not", sentence, flags=re.IGNORECASE)
    return re.sub(r"\b(?:do|does) (?=not\b)", "", text)


def _words(sentence: str) -> list[tuple[str, int]]:
    """Each that matters, in its base form, and where it begins."""
    found = ((word[0].lower(), word.start()) for word in re.finditer(r"[^\W_]+", sentence))
    return [(_base(word), at) for word, at in found if not _SLIGHT.fullmatch(word)]


def _left_out(short: str, long: str) -> list[int] | None:
    """Where the words stand that `long` has besides, or None if the two differ in another way."""
    wanted, words, extra = [word for word, _ in _words(short)], _words(long), []
    for word, at in words:
        if wanted[:1] == [word]:
            wanted.pop(0)
        elif _NEGATION.fullmatch(word):
            return None
        else:
            extra.append(at)
    return None if wanted or 2 * len(extra) > len(words) else extra


def _only_qualifies(token: Any) -> bool:
    """A phrase such as "at a dog" is the object of a verb that has no other."""
    for word in (token, *token.ancestors):
        if word.pos_ == "VERB" and word.dep_ != "amod":
            return False
        is_beside = word.head.pos_ != "VERB" or any(child.dep_ == "dobj" for child in word.head.children)
        if word.dep_ in _MODIFIERS or (word.dep_ == "prep" and is_beside):
            return True
    return False


class Strict:
    """One side may have a few more modifiers. Without the English pipeline it may have none."""

    name = "strict"

    @property
    def resources(self) -> dict[str, str | None]:
        return {"parser": english.pipeline_name() if english.is_available() else None}

    def similarities(self, pairs: Sequence[tuple[str, str]], progress: Progress = SILENT) -> list[float]:
        ordered = [sorted(map(_plain, pair), key=lambda text: len(_words(text))) for pair in pairs]
        extras = [_left_out(short, long) for short, long in ordered]
        in_doubt = list(
            {long for (_, long), extra in zip(ordered, extras, strict=True) if extra and english.is_available()}
        )
        optional: dict[str, set[int]] = {}
        for text, doc in zip(in_doubt, english.parse(in_doubt) if in_doubt else (), strict=True):
            optional[text] = {
                at for token in doc if _only_qualifies(token) for at in range(token.idx, token.idx + len(token))
            }
            progress.step(len(optional), len(in_doubt))
        return [
            float(extra is not None and optional.get(long, set()).issuperset(extra))
            for (_, long), extra in zip(ordered, extras, strict=True)
        ]
