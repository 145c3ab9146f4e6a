"""Where a passage begins and ends around its key: a learnt chance, sentence by sentence, that it goes on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from classifier.engine.features import predicate
from classifier.engine.parts import numbers
from classifier.engine.setting import band, meaning, shape_of, suffix_of
from classifier.engine.transcript import Mention, ParsedTranscript

# The most sentences that a passage takes in, before its key's and after it.
REACH = {-1: 4, 1: 7}
_PENALTY = 2.0
_POINTING = re.compile("ここ|[こそ]の ?[^頃時間後あ]|そこ|それ|境内|彼")
_STORY = re.compile(r"\d年|しかし|やがて|その後|そして|一方|さて|では")


class Step(NamedTuple):
    """The facts about one more sentence, and whether the marked passage took it in."""

    facts: list[str]
    taken: bool


def _further(transcript: ParsedTranscript, mention: Mention, way: int) -> Iterator[list[str]]:
    """The facts about each sentence that the passage could take in next, going back (-1) or on (1)."""
    category, key, anchor = transcript.category, mention.key, mention.sentence
    shape, suffix = shape_of(transcript, mention), suffix_of(key, category)
    closes = len(transcript.lines[anchor].text) - mention.term.end < 5
    opens = mention.term.start < 8
    has_stops = any("。" in line.text for line in transcript.lines[max(0, anchor - 5) : anchor + 5])
    for distance in range(1, REACH[way] + 1):
        index = anchor + way * distance
        later = max(index, index - way)
        if not transcript.follows_on(later):
            return
        line, inner, sentence = transcript.lines[index], transcript.lines[index - way], transcript.keyed(index, key)
        others = [Mention(index, term) for term in transcript.terms[index] if term.text not in key]
        words, topic = sentence.parse.words, sentence.topic
        facts = {
            "any": "",
            "distance": min(distance, 3),
            "shape": shape,
            "key": f"{closes} {opens} {distance == 1}",
            "pause": band(transcript.pause_before(later), 0.3, 1.5, 4),
            "same voice": (line.narration, line.speaker) == (inner.narration, inner.speaker),
            "formal": transcript.is_formal[index],
            "ending": transcript.endings[index],
            "inner ending": transcript.endings[index - way],
            "first word": words[0].text,
            "topic": meaning(topic, category) if topic else "-",
            "topic and shape": f"{meaning(topic, category) if topic else '-'} {shape}",
            "predicate": meaning(predicate(sentence), category),
            "has the key": any(half in line.text for half in (key[:2], key[-2:])),
            "has the suffix": bool(suffix) and suffix[-1] in line.text,
            "has a paraphrase": any(word.text in category.paraphrases for word in words),
            "has a person": any("人名" in word.tag and word.text not in key for word in words),
            "points back": _POINTING.search(line.text) is not None,
            "tells a story": _STORY.search(line.text[:12]) is not None,
            "other names": min(len(others), 2),
            "closes on a name": any(len(line.text) - other.term.end < 5 for other in others),
            "length": band(len(line.text), 10, 20, 40),
            "so far": band(sum(len(transcript.lines[at].text) for at in range(anchor, index, way)), 12, 25, 50, 90),
            "style": f"{has_stops} {min(distance, 2)}",
            "style and shape": f"{has_stops} {shape}",
        }
        named = {f"{way} other={shape_of(transcript, other)}" for other in others}
        yield [*(f"{way} {name}={value}" for name, value in facts.items()), *sorted(named)]


def steps_of(transcript: ParsedTranscript, mention: Mention, first: int, last: int) -> Iterator[Step]:
    """What one marked passage teaches: each sentence that it took in, and on each side the first that it did not."""
    for way, taken in ((-1, mention.sentence - first), (1, last - mention.sentence)):
        for distance, facts in zip(range(taken + 1), _further(transcript, mention, way), strict=False):
            yield Step(facts, distance < taken)


@dataclass(eq=False)
class Extents:
    """Logistic regression, as a weight for each fact."""

    weights: dict[str, float]

    @classmethod
    def fit(cls, steps: Sequence[Step]) -> "Extents":
        from scipy.optimize import minimize  # which every process would take a third of a second to load

        columns: dict[str, int] = {}
        cells = [(row, columns.setdefault(fact, len(columns))) for row, step in enumerate(steps) for fact in step.facts]
        if not cells:
            return cls({})
        table = sparse.csr_array((np.ones(len(cells)), tuple(zip(*cells, strict=True))))
        taken = np.array([step.taken for step in steps])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            log_odds = table @ weights
            total = (np.logaddexp(0, log_odds) - taken * log_odds).sum() + _PENALTY * weights @ weights
            return total, table.T @ (expit(log_odds) - taken) + 2 * _PENALTY * weights

        fitted = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x
        return cls(dict(zip(columns, fitted.tolist(), strict=True)))

    def around(self, transcript: ParsedTranscript, mention: Mention) -> tuple[int, int]:
        """The first and last sentence that overlap most, on average, with wherever the passage really ends."""
        chances, lengths = [], []
        for way in REACH:
            going_on = [
                expit(sum(self.weights.get(fact, 0) for fact in facts)) for facts in _further(transcript, mention, way)
            ]
            chances.append(-np.diff([*accumulate(going_on, mul, initial=1.0), 0]))
            taken = (transcript.lines[mention.sentence + way * (at + 1)] for at in range(len(going_on)))
            lengths.append(np.cumsum([0, *(len(line.text) for line in taken)]))
        own = len(transcript.lines[mention.sentence].text)

        def expected_overlap(choice: tuple[int, ...]) -> float:
            shared, whole = (
                own
                + np.add.outer(*(pick(length, length[count]) for length, count in zip(lengths, choice, strict=True)))
                for pick in (np.minimum, np.maximum)
            )
            return chances[0] @ (shared / whole) @ chances[1]

        before, after = max(product(*(range(len(length)) for length in lengths)), key=expected_overlap)
        return mention.sentence - before, mention.sentence + after

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Extents":
        return cls(dict(zip(values, numbers(list(values.values()), len(values)).tolist(), strict=True)))
