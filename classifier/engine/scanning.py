"""Finding segments in a whole programme: a key term, the sentences that stay on it, and a score."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from classifier.engine.categories import Category
from classifier.engine.keys import KeyFinder
from classifier.engine.model import Classifier
from classifier.engine.parsing import parse
from classifier.engine.trees import PARAPHRASE, SentenceTree, Tree, abstract, with_key
from classifier.engine.words import normalise

DEFAULT_POSITIVE_SHARE = 0.2
# In seconds. After a longer silence the pictures have moved on.
LONGEST_PAUSE = 8.0
MOST_SENTENCES = 3
_POINTING = frozenset(("この", "その", "ここ", "そこ", "これ", "それ", "彼", "彼女"))


class TimedSentence(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


@dataclass(frozen=True, eq=False)
class Found:
    """Sentences `first` to `last`, inclusive, of those given."""

    first: int
    last: int
    key: str
    score: float
    tree: Tree


class Transcript:
    """A programme's sentences, parsed once."""

    def __init__(self, sentences: Sequence[TimedSentence], category: Category, parser: str) -> None:
        self.sentences, self.category = sentences, category
        parses = parse([normalise(sentence.text) for sentence in sentences], parser)
        self.plain = [abstract(parsed, category) for parsed in parses]
        self._keyed: dict[tuple[int, str], SentenceTree] = {}

    def keyed(self, index: int, key: str) -> SentenceTree:
        if (index, key) not in self._keyed:
            self._keyed[index, key] = with_key(self.plain[index], key, self.category)
        return self._keyed[index, key]

    def tree(self, first: int, last: int, key: str) -> Tree:
        return Tree([self.keyed(index, key) for index in range(first, last + 1)], key)

    def follows_on(self, index: int) -> bool:
        """Whether this sentence comes straight after another."""
        return (
            0 < index < len(self.plain)
            and bool(self.plain[index].nodes and self.plain[index - 1].nodes)
            and self.sentences[index].start - self.sentences[index - 1].end <= LONGEST_PAUSE
        )

    def stays_on(self, index: int, key: str) -> bool:
        """Whether a sentence goes on about the key. One that makes another name its topic does not."""
        sentence = self.keyed(index, key)
        if sentence.keys or sentence.parse.words[0].text in _POINTING:
            return True
        topic = next((node for node in sentence.nodes if node.functions[-1:] == ("は",)), None)
        return topic is None or topic.head == PARAPHRASE or "固有名詞" not in topic.bunsetsu.head.tag

    def candidates(self, finder: KeyFinder) -> Iterator[tuple[int, int, str]]:
        for index, sentence in enumerate(self.plain):
            for key in dict.fromkeys(term.text for term in finder.find(sentence.parse)):
                last = index
                while last - index + 1 < MOST_SENTENCES and self.follows_on(last + 1) and self.stays_on(last + 1, key):
                    last += 1
                yield index, last, key


def scan(
    classifier: Classifier,
    sentences: Sequence[TimedSentence],
    *,
    positive_share: float = DEFAULT_POSITIVE_SHARE,
    threshold: float | None = None,
    terms: Iterable[str] = (),
) -> list[Found]:
    """Segments that reach the threshold, in order and without overlaps. `terms` are further key terms."""
    if threshold is None:
        threshold = classifier.best_threshold(positive_share)
    transcript = Transcript(sentences, classifier.category, classifier.options.parser)
    finder = KeyFinder(classifier.category, [*classifier.known_keys, *map(normalise, terms)])
    candidates = list(transcript.candidates(finder))
    trees = [transcript.tree(*candidate) for candidate in candidates]
    scores = classifier.probabilities(trees, positive_share).tolist()
    found, taken = [], set[int]()
    for index in sorted(range(len(scores)), key=lambda index: -scores[index]):
        first, last, key = candidates[index]
        if scores[index] >= threshold and taken.isdisjoint(range(first, last + 1)):
            taken.update(range(first, last + 1))
            found.append(Found(first, last, key, scores[index], trees[index]))
    return sorted(found, key=lambda segment: segment.first)
