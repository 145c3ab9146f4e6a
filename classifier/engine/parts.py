"""The fitted parts of a classifier. Each scores trees, and turns into JSON and back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from classifier.engine import features
from classifier.engine.boosting import to_levels
from classifier.engine.categories import Category
from classifier.engine.similarity import Matcher
from classifier.engine.subtrees import Branch, Pool, Step, Subtree
from classifier.engine.trees import SentenceTree, Tree


class Part(Protocol):
    def scores(self, trees: Sequence[Tree]) -> NDArray[np.float64]: ...

    def to_json(self) -> dict[str, Any]: ...


@dataclass(eq=False)
class SubtreePart:
    """Equation 5 as one weight for each distinct weak learner, heaviest first. Thresholds are in levels."""

    subtrees: list[Subtree]
    thresholds: NDArray[np.uint8]
    weights: NDArray[np.float64]
    priors: NDArray[np.float64]
    counts: NDArray[np.float64]
    rates: NDArray[np.float64]  # The share of the training segments that each matches.
    shift_penalty: float

    _ARRAYS = ("thresholds", "weights", "priors", "counts", "rates")

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(Pool.of(self.subtrees), self.shift_penalty)

    def matches(self, trees: Sequence[Tree]) -> NDArray[np.bool_]:
        """Where each weak learner says +1. Shape (subtrees, trees)."""
        return to_levels(self.matcher.similarities(trees)) >= self.thresholds[:, None]

    def scores(self, trees: Sequence[Tree]) -> NDArray[np.float64]:
        return 2 * self.weights @ self.matches(trees) - self.weights.sum()

    def to_json(self) -> dict[str, Any]:
        return {"subtrees": self.subtrees} | {name: getattr(self, name).tolist() for name in self._ARRAYS}

    @classmethod
    def from_json(cls, values: dict[str, Any], shift_penalty: float) -> "SubtreePart":
        subtrees = [subtree_from_json(subtree) for subtree in values["subtrees"]]
        if not all(subtree and all(branch.steps for branch in subtree) for subtree in subtrees):
            raise ValueError("an empty subtree")
        thresholds, weights, priors, counts, rates = (numbers(values[name], len(subtrees)) for name in cls._ARRAYS)
        return cls(subtrees, thresholds.astype(np.uint8), weights, priors, counts, rates, shift_penalty)


def subtree_from_json(branches: list[Any]) -> Subtree:
    return tuple(
        Branch(int(offset), tuple(Step(str(head), tuple(map(str, words)), bool(skips)) for head, words, skips in steps))
        for offset, steps in branches
    )


def numbers(values: Any, length: int) -> NDArray[np.float64]:
    array = np.array(values, dtype=float)
    if array.shape != (length,) or not np.isfinite(array).all():
        raise ValueError(f"expected {length} numbers")
    return array


class Vocabulary:
    """Counts the features of one kind, `wording`, `context` or `setting`, in trees."""

    def __init__(self, kind: str, category: Category, names: Sequence[str] = ()) -> None:
        self.kind, self.category = kind, category
        self.columns = {name: column for column, name in enumerate(names)}

    @cached_property
    def names(self) -> list[str]:
        """By column. Read it only once the vocabulary has stopped growing."""
        return list(self.columns)

    def count(self, trees: Sequence[Tree], *, grow: bool = False) -> sparse.csr_array:
        """Shape (trees, features). A sentence that several trees share is read once."""
        columns = self.columns

        def look_up(names: Iterable[str]) -> list[int]:
            if grow:
                return [columns.setdefault(name, len(columns)) for name in names]
            return [column for column in map(columns.get, names) if column is not None]

        seen: dict[SentenceTree, list[int]] = {}
        rows = []
        for tree in trees:
            if self.kind == "setting":
                rows.append(look_up(tree.setting))
                continue
            row = look_up(features.segment_context(tree, self.category)) if self.kind == "context" else []
            for sentence in tree.sentences:
                if sentence not in seen:
                    seen[sentence] = look_up(self._names(sentence, tree.key))
                row += seen[sentence]
            rows.append(row)
        ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        indices = np.fromiter(chain.from_iterable(rows), np.int32, ends[-1])
        counts = sparse.csr_array((np.ones(len(indices)), indices, ends), shape=(len(trees), len(columns)))
        counts.sum_duplicates()
        return counts

    def _names(self, sentence: SentenceTree, key: str) -> Iterable[str]:
        if self.kind == "wording":
            return features.wording(sentence, key)
        return features.key_context(sentence, key, self.category) if sentence.keys else ()


def weigh(counts: sparse.csr_array, rarity: NDArray[np.float64]) -> sparse.csr_array:
    """TF-IDF rows of length one, in which a feature counts once however often it comes."""
    values = rarity[counts.indices]
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    lengths = np.sqrt(np.bincount(rows, values**2, counts.shape[0])).clip(1e-9)
    return sparse.csr_array((values / lengths[rows], counts.indices, counts.indptr), shape=counts.shape)


@dataclass(eq=False)
class LinearPart:
    """Logistic regression over a vocabulary."""

    vocabulary: Vocabulary
    rarity: NDArray[np.float64]
    coefficients: NDArray[np.float64]
    intercept: float

    def scores(self, trees: Sequence[Tree]) -> NDArray[np.float64]:
        return weigh(self.vocabulary.count(trees), self.rarity) @ self.coefficients + self.intercept

    def to_json(self) -> dict[str, Any]:
        return {
            "features": self.vocabulary.names,
            "rarity": self.rarity.tolist(),
            "coefficients": self.coefficients.tolist(),
            "intercept": self.intercept,
        }

    @classmethod
    def from_json(cls, values: dict[str, Any], kind: str, category: Category) -> "LinearPart":
        vocabulary = Vocabulary(kind, category, values["features"])
        rarity, coefficients = (numbers(values[name], len(vocabulary.columns)) for name in ("rarity", "coefficients"))
        return cls(vocabulary, rarity, coefficients, float(values["intercept"]))
