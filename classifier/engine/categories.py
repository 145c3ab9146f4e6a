"""What segments are about. A category is data, so a project can define its own."""

import json
from dataclasses import asdict, dataclass
from importlib.resources import files
from typing import Any

from classifier.engine.words import normalise

_SETS = ("paraphrases", "suffixes", "dictionary_tags", "lone_tags", "terms", "divisions", "linked", "titles")


@dataclass(frozen=True)
class Category:
    """The rules for finding a category's key terms and for abstracting them in a tree (section 3.1)."""

    name: str
    key_label: str = "名称"
    paraphrase_label: str = "言換"
    paraphrases: frozenset[str] = frozenset()  # Words that stand for a key term: 町, ここ.
    suffixes: frozenset[str] = frozenset()  # Endings that make a name: 川 in セーヌ川.
    dictionary_tags: frozenset[str] = frozenset()  # Beginnings of UniDic's parts of speech.
    lone_tags: frozenset[str] = frozenset()  # The same, for words outside a compound: many towns are also surnames.
    terms: frozenset[str] = frozenset()  # Names that are always key terms.
    katakana: bool = False  # Whether a katakana name of unknown kind may be a key term.
    divisions: frozenset[str] = frozenset()  # Endings after which an address goes on to another name: 県, 市.
    linked: frozenset[str] = frozenset()  # Words that end a name after の, as in 鞆の浦.
    titles: frozenset[str] = frozenset()  # Words that follow a name and are no part of it: さん, 先生.

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {name: sorted(getattr(self, name)) for name in _SETS}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Category":
        """Each set of words may be a list, or one text with spaces between the words."""
        fields: dict[str, Any] = {"katakana": bool(values.get("katakana"))}
        fields |= {name: str(values[name]) for name in ("name", "key_label", "paraphrase_label") if values.get(name)}
        for name in _SETS:
            words = values.get(name)
            words = words.split() if isinstance(words, str) else words if isinstance(words, list) else []
            fields[name] = frozenset(normalise(str(word)) for word in words) - {""}
        return cls(**fields)


CATEGORIES = {
    values["name"]: Category.from_json(values)
    for values in json.loads(files(__package__).joinpath("categories.json").read_text("utf-8"))
}
