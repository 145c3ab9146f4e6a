"""Finding segments in a whole programme: a key term, the sentences that stay on it, and a score."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from scipy.special import expit

from classifier.engine.categories import Category
from classifier.engine.keys import KeyFinder, prominence
from classifier.engine.model import Classifier
from classifier.engine.options import DEFAULT_POSITIVE_SHARE
from classifier.engine.parsing import parse
from classifier.engine.trees import SentenceTree, Tree, abstract, with_key
from classifier.engine.words import normalise

# In seconds. After a longer silence the pictures have moved on.
LONGEST_PAUSE = 8.0
MOST_SENTENCES = 3
_BATCH = 1000


class TimedSentence(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def start(self) -> float | None: ...
    @property
    def end(self) -> float | None: ...


class _Untimed(NamedTuple):
    text: str
    start: None = None
    end: None = None


class Candidate(NamedTuple):
    first: int
    last: int
    key: str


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
        if not (0 < index < len(self.plain) and self.plain[index].nodes and self.plain[index - 1].nodes):
            return False
        end, start = self.sentences[index - 1].end, self.sentences[index].start
        return end is None or start is None or start - end <= LONGEST_PAUSE

    def changes_subject(self, index: int, key: str) -> bool:
        """Whether a sentence leaves the key for a name of another kind, as 「モネは…」 does after a town."""
        sentence = self.keyed(index, key)
        topic = sentence.topic
        if sentence.keys or topic is None:
            return False
        tag = topic.bunsetsu.head.tag
        return "固有名詞" in tag and not tag.startswith((*self.category.dictionary_tags, *self.category.lone_tags))

    def candidates(self, finder: KeyFinder) -> Iterator[Candidate]:
        """A passage names its subject first and then describes it, so each runs on from a key term's sentence."""
        for index, sentence in enumerate(self.plain):
            for key in dict.fromkeys(term.text for term in finder.find(sentence.parse)):
                last = index
                while last - index + 1 < MOST_SENTENCES and self.follows_on(last + 1):
                    if self.changes_subject(last + 1, key):
                        break
                    last += 1
                yield Candidate(index, last, key)

    def readings(self, candidate: Candidate) -> list[Tree]:
        """The candidate, its first sentence alone, and that sentence between its neighbours.

        Nobody has said where the passage begins and ends, and a mean over these depends less on the guess.
        """
        first, last, key = candidate
        around = first - self.follows_on(first), min(first + 1, last)
        return [self.tree(*span, key) for span in ((first, last), (first, first), around)]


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
    scores: list[float] = []
    for start in range(0, len(candidates), _BATCH):
        trees = [tree for candidate in candidates[start : start + _BATCH] for tree in transcript.readings(candidate)]
        scores += expit(classifier.log_odds(trees, positive_share).reshape(-1, 3).mean(axis=1)).tolist()
    return [
        Found(*candidates[index], scores[index], transcript.tree(*candidates[index]))
        for index in _without_overlaps(candidates, scores)
        if scores[index] >= threshold
    ]


def propose(texts: Sequence[str], finder: KeyFinder) -> list[Candidate]:
    """Candidates for people to judge, without overlaps, and without a model: the most prominent key wins."""
    transcript = Transcript([_Untimed(text) for text in texts], finder.category, "fugashi")
    candidates = list(transcript.candidates(finder))
    scores = []
    for first, _, key in candidates:
        sentence = transcript.plain[first].parse
        scores.append(max(prominence(sentence, term) for term in finder.find(sentence) if term.text == key))
    return [candidates[index] for index in _without_overlaps(candidates, scores)]


def _without_overlaps(candidates: Sequence[Candidate], scores: Sequence[float]) -> list[int]:
    """The positions, in order, of the candidates that overlap no better one that is kept."""
    kept, taken = [], set[int]()
    for index in sorted(range(len(scores)), key=lambda index: -scores[index]):
        covered = range(candidates[index].first, candidates[index].last + 1)
        if taken.isdisjoint(covered):
            taken.update(covered)
            kept.append(index)
    return sorted(kept)
