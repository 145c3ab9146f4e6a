"""The segments nearest to a given one, by equation 6 over the given one's own subtrees. It needs no training."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from more_itertools import chunked

from annotator.text.progress import SILENT, Progress
from classifier.engine.categories import Category
from classifier.engine.options import Options
from classifier.engine.similarity import Matcher, most_points
from classifier.engine.subtrees import Pool, Subtree, draw_subtrees
from classifier.engine.trees import Example, Tree, build_trees

DRAWS = 400
SHARPNESS = 4
MOST_SHARED = 2
_BATCH = 500


class Neighbour(NamedTuple):
    example: Example
    similarity: float
    shared: list[Subtree]  # The largest of the query's subtrees that it holds whole.


def nearest(
    query: Example,
    others: Iterable[Example],
    category: Category,
    count: int,
    progress: Progress = SILENT,
    total: int = 0,
) -> list[Neighbour]:
    """`others` is read in batches, in flat memory.

    The score is a mean over subtrees drawn from the prior. Any long segment holds half of most subtrees, so similarity
    is raised to a power, a subtree counts for more the rarer it is in the first batch, and length is discounted.
    """
    options = Options()
    tree = build_trees([query], category)[0]
    pool = draw_subtrees({0: tree}, options.nodes, options.penalties, DRAWS, np.random.default_rng(0))
    if not pool.draws:
        return []
    matcher, shares = Matcher(pool, options.shift_penalty), np.bincount(pool.draws) / len(pool.draws)

    def scored() -> Iterator[tuple[float, Example, np.ndarray]]:
        done, weights = 0, shares
        for batch in chunked(others, _BATCH):
            progress.step(done, max(total, done + len(batch)))
            trees = build_trees(batch, category)
            similarities = matcher.similarities(trees) ** SHARPNESS
            if not done:
                weights = shares * np.log((len(batch) + 2) / (similarities.sum(axis=1) + 1))
                weights /= weights.sum()
            brevity = np.sqrt(_size(tree) / np.maximum(list(map(_size, trees)), _size(tree)))
            yield from zip((weights @ similarities * brevity).tolist(), batch, (similarities > 0.999).T, strict=True)
            done += len(batch)

    best = heapq.nlargest(count, scored(), key=lambda row: row[0])
    return [Neighbour(example, similarity, _largest(pool, whole)) for similarity, example, whole in best]


def _size(tree: Tree) -> int:
    return sum(len(sentence.nodes) for sentence in tree.sentences)


def _largest(pool: Pool, whole: np.ndarray) -> list[Subtree]:
    """Largest first, leaving out any that adds no node to those before it."""
    subtrees = [pool[index] for index in np.flatnonzero(whole).tolist()]
    subtrees.sort(key=lambda subtree: -sum(most_points(branch.steps) for branch in subtree))
    kept, seen = [], set[tuple[str, tuple[str, ...]]]()
    for subtree in subtrees:
        nodes = {(step.head, step.functions) for branch in subtree for step in branch.steps}
        if not nodes <= seen:
            kept.append(subtree)
            seen |= nodes
    return kept[:MOST_SHARED]
