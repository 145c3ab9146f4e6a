"""A programme's sentences, parsed once, and the mentions in them that could be introductions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Generic, NamedTuple, Protocol, TypeVar

from classifier.engine.categories import Category
from classifier.engine.keys import KeyFinder, KeyTerm, spelling_in
from classifier.engine.parsing import parse_programme
from classifier.engine.trees import SentenceTree, Tree, abstract, with_key
from classifier.engine.words import normalise

# In seconds. After a longer silence the pictures have moved on.
LONGEST_PAUSE = 8.0
_ENDINGS = {
    name: re.compile(f"(?:{pattern})$")
    for name, pattern in {
        "ています": "て ?[いお]り?ます",
        "です": "です",
        "ました": "ました|でした",
        "ます": "ます|ません|ましょう",
        "?": "[?か]",
        "!": "!",
        "…": r"\.\.",
        "だ": "である|であった|だった|だ",
        "talk": "[ねよのわぞさなあえぬぜー~]|じゃ|[うっ]て|けど|から",
        "plain": "[たるういすく]",
        "particle": "[はがをにでともへ]",
    }.items()
}
_FORMAL = ("ています", "です", "ました", "ます", "noun")

Fact = TypeVar("Fact")


class _ByIndex(dict[int, Fact], Generic[Fact]):
    """Something about each sentence, worked out when first asked for. Only those near a name ever are."""

    def __init__(self, work_out: Callable[[int], Fact]) -> None:
        self.work_out = work_out

    def __missing__(self, index: int) -> Fact:
        self[index] = fact = self.work_out(index)
        return fact


def _ending_of(text: str) -> str:
    tail = text.rstrip("。」”〞 ")[-6:]
    return next((name for name, ending in _ENDINGS.items() if ending.search(tail)), "noun")


class TimedSentence(Protocol):
    """It may also have `speaker`, `narration` and `readings`, as a cleaned caption's sentence has."""

    @property
    def text(self) -> str: ...
    @property
    def start(self) -> float | None: ...
    @property
    def end(self) -> float | None: ...


class Utterance(NamedTuple):
    text: str
    start: float | None = None
    end: float | None = None
    speaker: str = ""
    narration: bool = False
    readings: Sequence[Sequence[str]] = ()

    @classmethod
    def of(cls, sentence: TimedSentence) -> "Utterance":
        return cls(
            normalise(sentence.text),
            getattr(sentence, "start", None),
            getattr(sentence, "end", None),
            getattr(sentence, "speaker", ""),
            getattr(sentence, "narration", False),
            getattr(sentence, "readings", ()),
        )


class Mention(NamedTuple):
    sentence: int
    term: KeyTerm

    @property
    def key(self) -> str:
        return self.term.text


class ParsedTranscript:
    """`known` are key terms beyond those that the category's rules find."""

    def __init__(
        self, sentences: Sequence[TimedSentence], category: Category, parser: str = "fugashi", known: Iterable[str] = ()
    ) -> None:
        self.lines, self.category = list(map(Utterance.of, sentences)), category
        self.parses = parses = parse_programme(tuple(line.text for line in self.lines), parser)
        self.plain = _ByIndex(lambda index: abstract(parses[index], category))
        self.speakers = set(map(normalise, {line.speaker for line in self.lines if not line.narration})) - {""}
        # Whoever is named as a speaker is a person, though no dictionary has the nickname.
        self.finder = KeyFinder(category, [*known, *(name for name in self.speakers if self._is_nickname(name))])
        self._keyed: dict[tuple[int, str], SentenceTree] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def _is_nickname(self, name: str) -> bool:
        return bool(self.category.titles and re.fullmatch("[ぁ-ヿ]{2,8}", name)) and name not in _NOBODY

    @cached_property
    def terms(self) -> list[list[KeyTerm]]:
        return list(map(self.finder.find, self.parses))

    @cached_property
    def mentions(self) -> list[Mention]:
        """In reading order, the first use of each key in each sentence."""
        firsts: dict[tuple[int, str], Mention] = {}
        for index, terms in enumerate(self.terms):
            for term in terms:
                firsts.setdefault((index, term.text), Mention(index, term))
        return list(firsts.values())

    def mention_of(self, key: str, first: int, last: int) -> Mention | None:
        """The first use of a key in these sentences, whether or not it is a candidate."""
        for index in range(first, last + 1):
            if use := spelling_in(self.lines[index].text, key):
                return Mention(index, KeyTerm(use[0], *use.span(), "list"))
        return None

    @cached_property
    def endings(self) -> _ByIndex[str]:
        """How each sentence ends. `noun` is the verbless sentence of narration."""
        lines = self.lines
        return _ByIndex(lambda index: _ending_of(lines[index].text))

    @cached_property
    def is_formal(self) -> _ByIndex[bool]:
        """Long and polite, or long and verbless. Many files do not mark narration, and this is how it sounds."""
        lines, endings = self.lines, self.endings
        return _ByIndex(lambda index: len(lines[index].text) > 14 and endings[index] in _FORMAL)

    @cached_property
    def _holding(self) -> dict[str, list[int]]:
        """The sentences that hold each letter, so that a long programme is not searched whole for each key."""
        holding = defaultdict(list)
        for index, line in enumerate(self.lines):
            for letter in set(line.text):
                holding[letter].append(index)
        return holding

    def uses(self, name: str) -> list[int]:
        """The sentences that hold a name."""
        if name not in self._uses:
            rarest = min((self._holding.get(letter, []) for letter in name), key=len)
            self._uses[name] = [index for index in rarest if name in self.lines[index].text]
        return self._uses[name]

    @cached_property
    def _uses(self) -> dict[str, list[int]]:
        return {}

    def pause_before(self, index: int) -> float | None:
        if not 0 < index < len(self):
            return None
        end, start = self.lines[index - 1].end, self.lines[index].start
        return None if end is None or start is None else start - end

    def follows_on(self, index: int) -> bool:
        """Whether this sentence comes straight after another."""
        if not (0 < index < len(self) and self.plain[index].nodes and self.plain[index - 1].nodes):
            return False
        return (self.pause_before(index) or 0) <= LONGEST_PAUSE

    def keyed(self, index: int, key: str) -> SentenceTree:
        if (index, key) not in self._keyed:
            self._keyed[index, key] = with_key(self.plain[index], key, self.category)
        return self._keyed[index, key]

    def window(self, mention: Mention) -> range:
        """What a mention is judged by. It is the same for every label, so a passage's length gives nothing away."""
        return range(mention.sentence, mention.sentence + 1 + self.follows_on(mention.sentence + 1))

    def tree(self, first: int, last: int, key: str) -> Tree:
        return Tree([self.keyed(index, key) for index in range(first, last + 1)], key)


_NOBODY = frozenset(
    ("スタジオ", "スタッフ", "アナウンス", "アナウンサー", "キャスター", "リポーター", "テレビ", "ラジオ", "みんな")
)
