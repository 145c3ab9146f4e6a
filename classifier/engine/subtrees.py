"""Subtrees of the positive segments (section 3.1), and their prior (equation 7)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import comb, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.text.progress import SILENT, Progress
from classifier.engine.trees import Tree

# How many subtrees are proposed evenly for each one that is then drawn from the proposals by its prior.
PROPOSALS_PER_DRAW = 4
# Only this many nodes, those nearest the key in reading order, can join it in a subtree.
REACH = 300


class Step(NamedTuple):
    """A node of a subtree. `skips` is the paper's "+": one or more nodes lie between it and the node above."""

    head: str
    functions: tuple[str, ...]
    skips: bool


class Branch(NamedTuple):
    """A leaf-to-root list, written from the root down, in the sentence `offset` places after the key's."""

    offset: int
    steps: tuple[Step, ...]


Subtree = tuple[Branch, ...]


@dataclass
class Pool:
    """Distinct subtrees, each as indices into the distinct branches, since most branches are shared."""

    branches: list[Branch] = field(default_factory=list)
    members: list[tuple[int, ...]] = field(default_factory=list)
    priors: list[float] = field(default_factory=list)
    # One entry for each time a subtree was drawn or met: which subtree, and in which tree.
    draws: list[int] = field(default_factory=list)
    origins: list[int] = field(default_factory=list)
    _branch_numbers: dict[Branch, int] = field(default_factory=dict)
    _numbers: dict[tuple[int, ...], int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, index: int) -> Subtree:
        return tuple(sorted(self.branches[member] for member in self.members[index]))

    @classmethod
    def of(cls, subtrees: Sequence[Subtree]) -> "Pool":
        """These subtrees in this order, whether distinct or not."""
        pool = cls()
        pool.members = [tuple(map(pool.branch_number, subtree)) for subtree in subtrees]
        return pool

    def branch_number(self, branch: Branch) -> int:
        number = self._branch_numbers.setdefault(branch, len(self.branches))
        if number == len(self.branches):
            self.branches.append(branch)
        return number

    def add(self, members: tuple[int, ...], prior: float, origin: int) -> None:
        number = self._numbers.setdefault(members, len(self.members))
        if number == len(self.members):
            self.members.append(members)
            self.priors.append(prior)
        self.draws.append(number)
        self.origins.append(origin)


class Source:
    """The subtrees of one tree around one key node. Nodes are numbered through all its sentences."""

    def __init__(self, tree: Tree, key_sentence: int, key_node: int) -> None:
        self.nodes = [node for sentence in tree.sentences for node in sentence.nodes]
        self.offsets: list[int] = []
        self.parents: list[int] = []
        for position, sentence in enumerate(tree.sentences):
            base = len(self.parents)
            if position == key_sentence:
                self.key = base + key_node
            self.offsets += [position - key_sentence] * len(sentence.nodes)
            self.parents += [node.parent + base if node.parent >= 0 else -1 for node in sentence.nodes]
        self.ancestors: list[tuple[int, ...]] = [()] * len(self.nodes)  # Root first.
        for node in reversed(range(len(self.nodes))):
            if (parent := self.parents[node]) >= 0:
                self.ancestors[node] = (*self.ancestors[parent], parent)
        nearest = sorted(range(len(self.nodes)), key=lambda node: abs(node - self.key))
        self.others = np.array(sorted(nearest[1 : REACH + 1]), dtype=np.intp)
        self._branch_numbers: dict[tuple[int, ...], int] = {}

    def count(self, size: int) -> int:
        return comb(len(self.others), size - 1)

    def log_priors(self, chosen: NDArray[np.intp], depth_penalty: float, distance_penalty: float) -> NDArray:
        """Equation 7 for each row of node numbers, shape (subtrees, size).

        A sentence's root has depth 0. The length of a pair is the number of nodes strictly between them, the top node
        included, and each pair counts once.
        """
        used, rows = np.unique(chosen, return_inverse=True)
        rows = rows.reshape(chosen.shape)
        on_path = np.zeros((len(used), len(self.nodes)), dtype=np.float32)
        for row, node in enumerate(used):
            on_path[row, [*self.ancestors[node], node]] = 1
        levels = on_path.sum(axis=1)
        between = levels[:, None] + levels[None, :] - 2 * on_path @ on_path.T - 1
        total = (levels[rows] - 1).sum(axis=1, dtype=float) * log(depth_penalty)
        for left, right in combinations(range(chosen.shape[1]), 2):
            total += between[rows[:, left], rows[:, right]].astype(float) * log(distance_penalty)
        return total

    def every(self, size: int) -> NDArray[np.intp]:
        rows = [(self.key, *others) for others in combinations(self.others.tolist(), size - 1)]
        return np.array(rows, dtype=np.intp).reshape(-1, size)

    def at_random(self, size: int, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Evenly among the subtrees of this size, by Floyd's way of sampling without replacement."""
        picks = np.empty((count, size - 1), dtype=np.intp)
        for column, top in enumerate(range(len(self.others) - size + 1, len(self.others))):
            pick = rng.integers(0, top + 1, count)
            picks[:, column] = np.where((picks[:, :column] == pick[:, None]).any(axis=1), top, pick)
        return np.column_stack([np.full(count, self.key), self.others[picks]])

    def members(self, chosen: list[int], pool: Pool) -> tuple[int, ...]:
        """The numbers in the pool of the branches that these nodes form."""
        paths = [(*filter(chosen.__contains__, self.ancestors[node]), node) for node in chosen]
        inner = {path[-2] for path in paths if len(path) > 1}
        numbers = set()
        for path in paths:
            if path[-1] not in inner:
                if path not in self._branch_numbers:
                    self._branch_numbers[path] = pool.branch_number(self._branch(path))
                numbers.add(self._branch_numbers[path])
        return tuple(sorted(numbers))

    def _branch(self, path: tuple[int, ...]) -> Branch:
        steps, above = [], -1
        for number in path:
            node = self.nodes[number]
            steps.append(Step(node.head, node.functions, self.parents[number] != above))
            above = number
        return Branch(self.offsets[path[0]], tuple(steps))


def _key_nodes(tree: Tree) -> Iterator[tuple[int, int]]:
    return ((position, node) for position, sentence in enumerate(tree.sentences) for node in sentence.keys)


def count_subtrees(trees: Sequence[Tree], nodes: int) -> int:
    """How many ways there are to choose up to `nodes` nodes, the key among them. Some make the same subtree."""
    total = 0
    for tree in trees:
        others = min(REACH, sum(len(sentence.nodes) for sentence in tree.sentences) - 1)
        total += sum(comb(others, size) for _ in _key_nodes(tree) for size in range(nodes))
    return total


def every_subtree(
    trees: dict[int, Tree], nodes: int, penalties: tuple[float, float], progress: Progress = SILENT
) -> Pool:
    pool = Pool()
    for done, (origin, tree) in enumerate(trees.items()):
        progress.step(done, len(trees))
        for key in _key_nodes(tree):
            source = Source(tree, *key)
            for size in range(1, min(nodes, len(source.others) + 1) + 1):
                chosen = source.every(size)
                priors = np.exp(source.log_priors(chosen, *penalties))
                for row, prior in zip(chosen.tolist(), priors.tolist(), strict=True):
                    pool.add(source.members(row, pool), prior, origin)
    return pool


def _proposals(
    source: Source, nodes: int, penalties: tuple[float, float], budget: int, rng: np.random.Generator
) -> tuple[list[list[int]], np.ndarray, np.ndarray]:
    """Up to `budget` subtrees of each size, their priors, and the prior of all that each stands for."""
    rows, priors, weights = [], [], []
    for size in range(1, min(nodes, len(source.others) + 1) + 1):
        count = source.count(size)
        chosen = source.every(size) if count <= budget else source.at_random(size, budget, rng)
        rows += chosen.tolist()
        priors.append(np.exp(source.log_priors(chosen, *penalties)))
        weights.append(priors[-1] * (count / len(chosen)))
    return rows, np.concatenate(priors), np.concatenate(weights)


def draw_subtrees(
    trees: dict[int, Tree],
    nodes: int,
    penalties: tuple[float, float],
    draws: int,
    rng: np.random.Generator,
    progress: Progress = SILENT,
    equal_shares: float = 1.0,
) -> Pool:
    """Draw from the prior without listing every subtree, so that the cost hardly grows with `nodes`.

    Each tree gives an equal share of `equal_shares` of the draws. The rest follow equation 7 across all trees, as in
    the paper, where long segments, whose subtrees far outnumber the others', supply most of them.
    """
    pool, masses = Pool(), dict.fromkeys(trees, 0.0)
    for origin, tree in trees.items() if equal_shares < 1 else ():
        for key in list(_key_nodes(tree))[:10]:
            masses[origin] += _proposals(Source(tree, *key), nodes, penalties, 200, rng)[2].sum()
    whole = sum(masses.values()) or 1.0
    for done, (origin, tree) in enumerate(trees.items()):
        progress.step(done, len(trees))
        keys = list(_key_nodes(tree))[:10]
        for key in keys:
            source = Source(tree, *key)
            own = equal_shares / len(trees) + (1 - equal_shares) * masses[origin] / whole
            share = max(1, round(draws * own / len(keys)))
            rows, prior, weight = _proposals(source, nodes, penalties, share * PROPOSALS_PER_DRAW, rng)
            for pick in rng.choice(len(rows), share, p=weight / weight.sum()).tolist():
                pool.add(source.members(rows[pick], pool), float(prior[pick]), origin)
    return pool
