"""The similarity of subtrees to trees (equation 6), for many of each at once.

A branch is laid along a leaf-to-root list of a sentence: neighbours on neighbouring nodes, and across a "+" with at
least one node between. It may hang off either end. It scores one for each head word and each function word that is
then on a node that has it, and one for the top node if its first arc fits, out of the most that it could score.

All such placements are tried by one pass down each tree. Branches are shared between subtrees, so the pass runs once
for each distinct branch, and the subtrees' similarities are a sparse product with the result.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray
from scipy import sparse

from classifier.engine.subtrees import Pool, Step
from classifier.engine.trees import SentenceTree, Tree

# Bounds on the working arrays, in cells.
_PATH_BLOCK = 1024
_CELLS = 4_000_000
# Scores are bytes. Only this many of a node's function words count, which leaves room for the longest branch.
MOST_FUNCTIONS = 12


class _Forest:
    """Sentences' nodes as rows: every root, then every second-last node, and so on, longest sentence first.

    A node's parent is then in an earlier slot, and each slot's rows line up with the first so many sentences. The last
    row stands for the parent of a root, and always scores nothing.
    """

    def __init__(self, sentences: list[SentenceTree], heads: dict[str, int], words: dict[str, int]) -> None:
        lengths = np.array([len(sentence.nodes) for sentence in sentences])
        sizes = [int((lengths > slot).sum()) for slot in range(lengths[0])]
        starts = [0, *np.cumsum(sizes).tolist()]
        self.slots = [slice(start, start + size) for start, size in zip(starts, sizes, strict=False)]
        count = starts[-1]
        head_ids, parents, endings = [-1] * (count + 1), [count] * (count + 1), [0] * (count + 1)
        ending_ids: dict[tuple[str, ...], int] = {(): 0}
        for rank, sentence in enumerate(sentences):
            last = len(sentence.nodes) - 1
            for index, node in enumerate(sentence.nodes):
                row = starts[last - index] + rank
                head_ids[row] = heads.get(node.head, -1)
                endings[row] = ending_ids.setdefault(node.functions, len(ending_ids))
                if node.parent >= 0:
                    parents[row] = starts[last - node.parent] + rank
        self.heads = np.array(head_ids, dtype=np.int32)
        self.parents, self.endings = np.array(parents), np.array(endings)
        self.is_root = self.parents == count
        self.ending_words = _indicator(list(ending_ids), words)


def _indicator(endings: list[tuple[str, ...]], words: dict[str, int]) -> NDArray[np.float32]:
    table = np.zeros((len(endings), len(words)), dtype=np.float32)
    for row, ending in enumerate(endings):
        table[row, [words[word] for word in ending if word in words]] = 1
    return table


class Matcher:
    """Scores trees against a pool of subtrees. `shift_penalty` is the paper's C."""

    def __init__(self, pool: Pool, shift_penalty: float) -> None:
        self.shift_penalty = shift_penalty
        # Longest first, so that the paths that reach a given level are a prefix.
        paths = sorted(dict.fromkeys(branch.steps for branch in pool.branches), key=len, reverse=True)
        self._index_paths(paths)
        numbers = {path: number for number, path in enumerate(paths)}
        self._branch_paths = np.array([numbers[branch.steps] for branch in pool.branches], dtype=np.intp)
        self._offsets, self._branch_offsets = np.unique([b.offset for b in pool.branches], return_inverse=True)

        full_scores = [most_points(branch.steps) for branch in pool.branches]
        sizes = np.fromiter(map(len, pool.members), np.intp, len(pool))
        columns = np.fromiter((member for members in pool.members for member in members), np.intp, sizes.sum())
        rows = np.repeat(np.arange(len(pool)), sizes)
        # Equation 6's 1 / N(r) and 1 / K(r_i): a mean over the subtree's sentences of a mean over their branches.
        width = max(1, len(self._offsets))
        groups, group_of, per_group = np.unique(
            rows * width + self._branch_offsets[columns], return_inverse=True, return_counts=True
        )
        sentences = np.bincount(groups // width, minlength=len(pool))
        shares = 1 / (sentences[rows] * per_group[group_of] * np.array(full_scores)[columns])
        shape = (len(pool), len(pool.branches))
        self._shares = sparse.csr_array((shares.astype(np.float32), (rows, columns)), shape=shape)

    def _index_paths(self, paths: list[tuple[Step, ...]]) -> None:
        self._path_count = len(paths)
        self._heads: dict[str, int] = {}
        endings: dict[tuple[str, ...], int] = {}
        self._levels = []
        for level in range(len(paths[0]) if paths else 0):
            steps = [path[level] for path in paths if len(path) > level]
            heads = [self._heads.setdefault(step.head, len(self._heads)) for step in steps]
            ends = [endings.setdefault(step.functions[:MOST_FUNCTIONS], len(endings)) for step in steps]
            skips = np.array([step.skips for step in steps], dtype=np.uint8)
            self._levels.append((np.array(heads, dtype=np.int32), np.array(ends), skips))
        self._words = {word: number for number, word in enumerate(Counter(w for ending in endings for w in ending))}
        self._ending_words = _indicator(list(endings), self._words)

    def similarities(self, trees: Sequence[Tree]) -> NDArray[np.float32]:
        """Shape (subtrees, trees)."""
        return np.hstack([np.empty((self._shares.shape[0], 0), np.float32), *self.in_batches(trees)])

    def in_batches(self, trees: Sequence[Tree]) -> Iterator[NDArray[np.float32]]:
        """The columns of `similarities`, a few at a time, to bound the memory."""
        size = int(np.clip(_CELLS // max(1, *self._shares.shape), 16, 256))
        for batch in chunked(trees, size):
            yield self._shares @ self._branch_scores(batch)

    def _branch_scores(self, trees: Sequence[Tree]) -> NDArray[np.float32]:
        """Each branch's best points in each tree, times C^d. Shape (branches, trees)."""
        best = np.zeros((len(trees), len(self._branch_paths)), dtype=np.float32)
        sentences = list(dict.fromkeys(sentence for tree in trees for sentence in tree.sentences))
        if not sentences or not self._path_count:
            return best.T
        sentences.sort(key=lambda sentence: -len(sentence.nodes))
        points = self._path_points(_Forest(sentences, self._heads, self._words)).take(self._branch_paths, axis=1)
        ranks = {sentence: rank for rank, sentence in enumerate(sentences)}
        penalties: dict[tuple[int, ...], NDArray[np.float32]] = {}
        for row, tree in zip(best, trees, strict=True):
            anchors = tree.anchors
            for position, sentence in enumerate(tree.sentences):
                places = tuple([position - anchor for anchor in anchors])
                penalty = penalties.get(places)
                if penalty is None:
                    shifts = np.abs(self._offsets[:, None] - np.array(places)).min(axis=1)
                    penalty = (self.shift_penalty**shifts).astype(np.float32)[self._branch_offsets]
                    if len(penalties) < 256:
                        penalties[places] = penalty
                np.maximum(row, penalty * points[ranks[sentence]], out=row)
        return np.ascontiguousarray(best.T)

    def _path_points(self, forest: _Forest) -> NDArray[np.uint8]:
        """Each path's best points in each sentence. Shape (sentences, paths)."""
        shared_words = (forest.ending_words @ self._ending_words.T).astype(np.uint8)
        points = np.zeros((forest.slots[0].stop, self._path_count), dtype=np.uint8)
        for first in range(0, self._path_count, _PATH_BLOCK):
            block = slice(first, first + _PATH_BLOCK)
            placed = None  # The best points so far, with the latest step on each node. Shape (nodes, paths).
            for level in self._levels:
                heads, endings, skips = (column[block] for column in level)
                if not len(heads):
                    break
                here = shared_words.take(endings, axis=1)[forest.endings]
                here += forest.heads[:, None] == heads
                if placed is None:
                    here += forest.is_root[:, None] != skips.view(bool)
                else:
                    here += _from_above(forest, placed[:, : len(heads)], skips)
                placed = here
                placed[-1] = 0
                reached = points[:, first : first + len(heads)]
                for slot in forest.slots:
                    top = reached[: slot.stop - slot.start]
                    np.maximum(top, placed[slot], out=top)
        return points


def _from_above(forest: _Forest, placed: NDArray[np.uint8], skips: NDArray) -> NDArray[np.uint8]:
    """What each node inherits: its parent's points, or across a "+" the best of those above its parent."""
    direct = placed[forest.parents]
    above = direct.copy()  # Becomes the best over all of a node's ancestors.
    for slot in forest.slots[1:]:
        np.maximum(above[slot], above[forest.parents[slot]], out=above[slot])
    return direct * (1 - skips) + above[forest.parents] * skips


def most_points(steps: tuple[Step, ...]) -> int:
    return 1 + sum(1 + len(step.functions[:MOST_FUNCTIONS]) for step in steps)
