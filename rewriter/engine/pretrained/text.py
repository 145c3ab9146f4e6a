"""Captions and descriptions as the tokens of a pretrained model."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from tokenizers import Tokenizer

from rewriter.engine.captions import with_full_stop

NONE = "None"
_BETWEEN_SENTENCES = re.compile(r"(\S*[.!?][\"”]?) (?=(\S+))")


@dataclass(frozen=True)
class Encoded:
    source: list[int]
    target: list[int]


class Codec:
    """T5 knows no "ñ", "{" or emoji. Such letters are read without their accents, and put back in the rewrite."""

    def __init__(self, tokenizer: Tokenizer, unknown_id: int | None) -> None:
        self.tokenizer, self.unknown_id = tokenizer, unknown_id
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # A caption that spells out "</s>" is text, not the end.
        tokenizer.encode_special_tokens = True
        self._readings: dict[str, str] = {}

    def source(self, caption: str, tag: str) -> list[int]:
        return self.tokenizer.encode(self._readable(f"{tag}: {caption}" if tag else caption)).ids

    def target(self, sentences: Sequence[str]) -> list[int]:
        """Plain prose, which the model can write already. A separator would have to be learnt, and costs a token."""
        return self.tokenizer.encode(self._readable(" ".join(map(with_full_stop, sentences))) or NONE).ids

    def sentences(self, target: Sequence[int], caption: str) -> list[str]:
        text = self.tokenizer.decode(list(target), skip_special_tokens=True).strip()
        if text == NONE:
            return []
        words = (word.strip(".,") for word in caption.split())
        originals = {read: word for word in words if (read := self._readable(word)) and read != word}

        def restore(match: re.Match[str]) -> str:
            word = match[0].strip(".,")
            return match[0].replace(word, originals[word]) if word in originals else match[0]

        def part(match: re.Match[str]) -> str:
            # A caption arrives one sentence at a time, so a full stop inside it belongs to "Mr." or the like.
            return match[0] if match[0] + match[2].rstrip(".") in caption else match[1] + "\n"

        sentences = _BETWEEN_SENTENCES.sub(part, re.sub(r"\S+", restore, text)).split("\n")
        return [sentence.strip() for sentence in sentences if any(map(str.isalnum, sentence))]

    def unread(self, caption: str) -> list[str]:
        """The characters that the model never sees."""
        return [character for character in dict.fromkeys(caption) if not self._reading(character)]

    def _readable(self, text: str) -> str:
        return " ".join("".join(map(self._reading, text)).split())

    def _reading(self, character: str) -> str:
        if character not in self._readings:
            plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
            self._readings[character] = next(filter(self._is_known, (character, plain)), "")
        return self._readings[character]

    def _is_known(self, text: str) -> bool:
        return text.isspace() or (text.isprintable() and self.unknown_id not in self.tokenizer.encode(text).ids)
