"""Finding segments in a whole programme: a key term, the sentences that stay on it, and a score."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from more_itertools import chunked
from scipy.special import expit

from classifier.engine.categories import CATEGORIES, Category
from classifier.engine.extents import Extents
from classifier.engine.keys import prominence, same_name
from classifier.engine.lessons import Lessons
from classifier.engine.model import Classifier
from classifier.engine.setting import in_setting
from classifier.engine.transcript import Mention, ParsedTranscript, TimedSentence, Utterance
from classifier.engine.trees import Tree
from classifier.engine.words import normalise

PROSE_SENTENCES = 3
_BATCH = 1000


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


@cache
def usual_extents() -> Extents:
    """The starter's, so that the passages that people are asked about have likely ends."""
    return Extents.fit(Lessons.of_programmes([], CATEGORIES["place"]).steps)


def scan(
    classifier: Classifier,
    sentences: Sequence[TimedSentence],
    *,
    positive_share: float | None = None,
    threshold: float | None = None,
    terms: Iterable[str] = (),
) -> list[Found]:
    """Segments that reach the threshold, in order. Two overlap only if they are about different names.

    `positive_share` is of the candidates, and by default the classifier's own. `terms` are further key terms.
    """
    share = classifier.usual_share if positive_share is None else positive_share
    best = classifier.best_threshold(share)
    threshold, category = best if threshold is None else threshold, classifier.category
    known = [*classifier.known_keys, *map(normalise, terms)]
    transcript = ParsedTranscript(sentences, category, classifier.options.parser, known)
    found, names_in = [], defaultdict[int, list[str]](list)
    for score, mention, tree in sorted(_scored(classifier, transcript, share, threshold), key=lambda row: -row[0]):
        first, last = (
            classifier.extents.around(transcript, mention) if classifier.extents else _as_prose(transcript, mention)
        )
        within = [names_in[index] for index in range(first, last + 1)]
        # What learnt from segments alone knows a passage, and not which of its names it is about.
        if not any(
            not classifier.extents or same_name(mention.key, name, category) for names in within for name in names
        ):
            found.append(((first, mention.sentence, mention.term.start), Found(first, last, mention.key, score, tree)))
            for names in within:
                names.append(mention.key)
    return [segment for _, segment in sorted(found, key=lambda pair: pair[0])]


def _scored(
    classifier: Classifier, transcript: ParsedTranscript, share: float, threshold: float
) -> Iterator[tuple[float, Mention, Tree]]:
    """The mentions that reach the threshold, by the mean log odds of their readings, each with the first of those."""
    for mentions in chunked(transcript.mentions, _BATCH):
        readings = [_readings(classifier, transcript, mention) for mention in mentions]
        log_odds = classifier.log_odds([tree for trees in readings for tree in trees], share)
        scores = expit(log_odds.reshape(len(mentions), -1).mean(axis=1)).tolist()
        for score, mention, trees in zip(scores, mentions, readings, strict=True):
            if score >= threshold:
                yield score, mention, trees[0]


def _readings(classifier: Classifier, transcript: ParsedTranscript, mention: Mention) -> list[Tree]:
    """Segments had ends that people chose. For what learnt from them, a mean of three depends less on a guess."""
    if classifier.extents:
        return [in_setting(transcript, mention)]
    first, last = _as_prose(transcript, mention)
    around = first - transcript.follows_on(first), min(first + 1, last)
    return [transcript.tree(*span, mention.key) for span in ((first, last), (first, first), around)]


def _as_prose(transcript: ParsedTranscript, mention: Mention) -> tuple[int, int]:
    """Segments do not show what was left out around them. So a passage runs on from its key, as written prose does.

    It stops where a name of another kind becomes the topic, as 「モネは…」 does after a town.
    """
    category, last = transcript.category, mention.sentence
    while last - mention.sentence + 1 < PROSE_SENTENCES and transcript.follows_on(last + 1):
        sentence = transcript.keyed(last + 1, mention.key)
        tag = sentence.topic.bunsetsu.head.tag if sentence.topic and not sentence.keys else ""
        if "固有名詞" in tag and not tag.startswith((*category.dictionary_tags, *category.lone_tags)):
            break
        last += 1
    return mention.sentence, last


def propose(texts: Sequence[str], category: Category, terms: Iterable[str] = ()) -> list[Candidate]:
    """Candidates for people to judge, without overlaps, and without a run: the most prominent key wins."""
    transcript = ParsedTranscript(list(map(Utterance, texts)), category, known=terms)
    kept, taken = [], set[int]()
    for mention in sorted(transcript.mentions, key=lambda one: -prominence(transcript.parses[one.sentence], one.term)):
        first, last = usual_extents().around(transcript, mention)
        if taken.isdisjoint(range(first, last + 1)):
            taken.update(range(first, last + 1))
            kept.append(Candidate(first, last, mention.key))
    return sorted(kept)
