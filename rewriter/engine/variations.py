"""New examples made from known ones, so that a model learns to copy and split instead of learning captions by heart."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix

from rewriter.engine.interface import Example

_LINKS = frozenset(["and", "while", "before", "after", "then"])
_BE = frozenset(["is", "are"])


@dataclass(frozen=True)
class _Cut:
    """An example cut between two actions of one subject: "A man bows" and "and waves."."""

    example: Example
    subject: str
    plural: bool
    head: str
    head_sentences: Sequence[str]
    tail: str
    tail_predicates: Sequence[str]


class Variations:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.cuts = {example.caption: cuts for example in examples if (cuts := _cuts(example))}
        self.tails: dict[bool, list[_Cut]] = defaultdict(list)
        for cuts in self.cuts.values():
            for cut in cuts:
                self.tails[cut.plural].append(cut)
        self.clauses = [
            example
            for example in examples
            if re.match(r"(A|An|The|He|She|They|Two|Several|People|Another) ", example.caption)
            and len(example.caption) < 70
        ]

    def grafted(self, example: Example, generator: random.Random) -> Example:
        """Give the example's subject the later actions of another example, where it can be cut."""
        if example.caption not in self.cuts:
            return example
        cut = generator.choice(self.cuts[example.caption])
        other = generator.choice(self.tails[cut.plural])
        later = [f"{cut.subject} {predicate}" for predicate in other.tail_predicates]
        return replace(example, caption=f"{cut.head} {other.tail}", sentences=[*cut.head_sentences, *later])

    def joined(self, example: Example, generator: random.Random) -> Example:
        """Add a short caption as a further clause."""
        if not self.clauses or len(example.caption) > 100:
            return example
        other = generator.choice(self.clauses)
        link = generator.choice([" and ", " and ", " while ", " as ", ", then ", ", and ", " and then ", ", "])
        caption = example.caption.rstrip(". ") + link + other.caption[0].lower() + other.caption[1:]
        return replace(example, caption=caption, sentences=[*example.sentences, *other.sentences])


def _cuts(example: Example) -> list[_Cut]:
    words = example.caption.split()
    bare = [word.strip(".,") for word in words]
    sentences = [sentence.split() for sentence in example.sentences]
    cuts = []
    for first in range(1, len(sentences)):
        subject = list(commonprefix(sentences[first - 1 :]))  # noqa: RUF071
        if not subject or any(word in _BE for word in subject[:-1]):
            continue
        if subject[-1] in _BE:
            subject.pop()
        predicates = [sentence[len(subject) :] for sentence in sentences[first:]]
        if not subject or not all(predicates) or subject[-1] == "to" or subject[-1].endswith("ing"):
            continue
        opening = predicates[0][0].rstrip(".")
        verb = predicates[0][-1 if len(predicates[0]) == 1 else opening in _BE].rstrip(".")
        if bare.count(verb) != 1 or " ".join(subject[1:]) not in example.caption:
            continue
        start = end = bare.index(verb)
        while start and bare[start - 1] in _LINKS:
            start -= 1
        if 0 < start < end:
            cuts.append(
                _Cut(
                    example,
                    " ".join(subject),
                    plural=opening == "are" or not opening.endswith("s"),
                    head=" ".join(words[:start]),
                    head_sentences=example.sentences[:first],
                    tail=" ".join(words[start:]),
                    tail_predicates=[" ".join(predicate) for predicate in predicates],
                )
            )
    return cuts
