"""CTranslate2's vocabulary map. A rewrite needs few of the model's tokens, and scoring the rest is much of the work."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import Stemmer
from tokenizers import Tokenizer

FILE = "vmap.txt"
SHORT_PIECE = 2


def write_shortlist(folder: Path, tokenizer: Tokenizer, written: Iterable[int]) -> None:
    """Allow the tokens `written` in training and all short pieces, and for each token of a caption its other forms.

    Those are the tokens with its stem in any case, and the ones that begin it, which spell a form that has no token.
    """
    letters = {
        token: tokenizer.decode([index], skip_special_tokens=False).strip().lower()
        for token, index in sorted(tokenizer.get_vocab().items())
        if not re.search(r"\s", token)
    }
    stem = Stemmer.Stemmer("english").stemWord
    by_stem, by_letters = defaultdict(list), defaultdict(list)
    for token, text in letters.items():
        by_stem[stem(text)].append(token)
        by_letters[text].append(token)

    always = {*map(tokenizer.id_to_token, written)}
    lines = {"": {token for token, text in letters.items() if token in always or _is_short(text)}}
    for token, text in letters.items():
        beginnings = (other for end in range(SHORT_PIECE + 1, len(text)) for other in by_letters.get(text[:end], ()))
        lines[token] = {*by_stem[stem(text)], *beginnings} - lines[""]
    rows = (f"{source}\t{' '.join(sorted(allowed))}\n" for source, allowed in lines.items() if allowed)
    (folder / FILE).write_text("".join(rows), encoding="utf-8")


def _is_short(text: str) -> bool:
    return text.isascii() and len(text) <= SHORT_PIECE
