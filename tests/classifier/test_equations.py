"""Equations 6 and 7 on cases worked out by hand, and the fast similarity against a plain one."""

from itertools import product
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.engine.explaining import lit_nodes, place
from classifier.engine.similarity import Matcher
from classifier.engine.subtrees import Branch, Pool, Source, Step, count_subtrees, draw_subtrees, every_subtree
from classifier.engine.trees import KEY, PARAPHRASE, Node, SentenceTree, Tree

PENALTIES = (0.9, 0.95)


def sentence(*nodes):
    """From (head, function words, parent)."""
    made = [Node(head, tuple(words.split()), parent, 0, 0, None) for head, words, parent in nodes]
    return SentenceTree(None, made, {index: 0 for index, node in enumerate(made) if node.head == KEY})


def branch(offset, *steps):
    """From the root down. A leading + marks a step below skipped nodes."""
    words = [step.lstrip("+").split() for step in steps]
    return Branch(offset, tuple(Step(w[0], tuple(w[1:]), step[0] == "+") for w, step in zip(words, steps, strict=True)))


# 川の 岸に ある 〈地名〉 / 古い 〈地言換〉です
TOWN = Tree(
    [
        sentence(("川", "の", 1), ("岸", "に", 2), ("ある", "", 3), (KEY, "", -1)),
        sentence(("古い", "", 1), (PARAPHRASE, "です", -1)),
    ],
    "",
)


def similarity(subtree, tree=TOWN):
    return float(Matcher(Pool.of([subtree]), 0.5).similarities([tree])[0, 0])


@pytest.mark.parametrize(
    ("subtree", "expected"),
    [
        ([branch(0, KEY, "ある")], 1),
        # The top node and the head word, but not は.
        ([branch(0, f"{KEY} は")], 2 / 3),
        # The key is there, but as the root, where this wants nodes above it.
        ([branch(0, f"+{KEY}")], 1 / 2),
        # "+" stands for ある. Head and function words count apart: 岸 is not 海.
        ([branch(0, KEY, "+海 に")], 3 / 4),
        # "+" needs at least one node, and none lies between ある and the key.
        ([branch(0, KEY, "+ある")], 2 / 3),
        # A direct arc allows none: either the top and the key, or 岸 and に.
        ([branch(0, KEY, "岸 に")], 2 / 4),
        # A mean over sentences, the second where it is expected.
        ([branch(0, KEY), branch(1, f"{PARAPHRASE} です")], 1),
        # One sentence from where it is expected costs C, and two cost C squared.
        ([branch(0, KEY), branch(2, f"{PARAPHRASE} です")], (1 + 0.5) / 2),
        ([branch(0, KEY), branch(-1, f"{PARAPHRASE} です")], (1 + 0.25) / 2),
        # Two lists in the first sentence share its half: ((1 + 2/3) / 2 + 1) / 2.
        ([branch(0, KEY, "ある"), branch(0, KEY, "白い"), branch(1, f"{PARAPHRASE} です")], 11 / 12),
    ],
)
def test_equation_6(subtree, expected):
    assert similarity(subtree) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ([3], 1),
        ([3, 2], 0.9),
        # Depth 3, with two nodes between.
        ([3, 0], 0.9**3 * 0.95**2),
        # Two roots, with the top node between.
        ([3, 5], 0.95),
        # Depths 0, 2 and 1. Between: key and 岸 one, key and 古い two, 岸 and 古い four.
        ([3, 1, 4], 0.9**3 * 0.95**7),
    ],
)
def test_equation_7(nodes, expected):
    assert np.exp(Source(TOWN, 0, 3).log_priors(np.array([nodes]), *PENALTIES)[0]) == pytest.approx(expected)


def test_every_subtree_holds_the_key_and_marks_what_it_skips():
    pool = every_subtree({0: TOWN}, 3, PENALTIES)
    subtrees = [pool[index] for index in range(len(pool))]
    assert len(subtrees) == count_subtrees([TOWN], 3) == 1 + 5 + comb(5, 2)
    assert (branch(0, KEY, "+岸 に"), branch(1, "+古い")) in subtrees
    assert (branch(0, KEY, "ある", "+川 の"),) in subtrees
    assert all(similarity(subtree) == pytest.approx(1) for subtree in subtrees)


@pytest.mark.parametrize("exhaustive", [True, False])
def test_subtrees_are_drawn_in_proportion_to_the_prior(exhaustive):
    """With few draws a tree, proposals are random and not a full list. Either way the distribution is the prior's."""
    tree = Tree([sentence(*((f"語{index}", "", index + 1) for index in range(13)), (KEY, "", -1))], "")
    full = every_subtree({0: tree}, 4, (0.97, 0.99))
    trees = {0: tree} if exhaustive else dict.fromkeys(range(400), tree)
    drawn = draw_subtrees(trees, 4, (0.97, 0.99), 10_000, np.random.default_rng(0))
    priors = np.array(full.priors)
    assert np.mean([drawn.priors[index] for index in drawn.draws]) == pytest.approx(
        priors @ priors / priors.sum(), rel=0.02
    )


def plain_points(steps, nodes):
    """Try every placement on every leaf-to-root list, with room to hang off both ends."""
    best = 0
    for leaf in set(range(len(nodes))) - {node.parent for node in nodes}:
        path = [nodes[leaf]]
        while path[0].parent >= 0:
            path.insert(0, nodes[path[0].parent])
        gaps = [range(2, len(path) + 3) if step.skips else [1] for step in steps[1:]]
        for first, *apart in product(range(-2 * len(steps), len(path)), *gaps):
            points = first >= 0 and (first > 0) == steps[0].skips
            for step, position in zip(steps, np.cumsum([first, *apart]), strict=True):
                if 0 <= position < len(path):
                    node = path[position]
                    points += (step.head == node.head) + sum(word in node.functions for word in step.functions)
            best = max(best, points)
    return best


def plain_similarity(subtree, tree):
    by_sentence = {}
    for offset, steps in subtree:
        most = 1 + sum(1 + len(step.functions) for step in steps)
        scores = [
            0.5 ** abs(position - anchor - offset) * plain_points(steps, one.nodes) / most
            for position, one in enumerate(tree.sentences)
            for anchor in tree.anchors
        ]
        by_sentence.setdefault(offset, []).append(max(scores, default=0))
    return np.mean([np.mean(scores) for scores in by_sentence.values()])


heads = st.sampled_from([KEY, PARAPHRASE, "川", "ある"])
functions = st.lists(st.sampled_from(["は", "の", "です"]), unique=True, max_size=2)
steps = st.lists(st.builds(Step, heads, functions.map(tuple), st.booleans()), min_size=1, max_size=3).map(tuple)
subtrees = st.lists(st.builds(Branch, st.integers(-1, 2), steps), min_size=1, max_size=3, unique=True)


@st.composite
def sentences(draw):
    size = draw(st.integers(1, 6))
    parents = [draw(st.integers(index + 1, size - 1)) for index in range(size - 1)] + [-1]
    return sentence(*((draw(heads), " ".join(draw(functions)), parent) for parent in parents))


@given(st.lists(subtrees, min_size=1, max_size=3), st.lists(st.lists(sentences(), max_size=3), min_size=1, max_size=3))
def test_fast_similarity_equals_the_plain_one(some, forests):
    trees = [Tree(forest, "") for forest in forests]
    expected = [[plain_similarity(subtree, tree) for tree in trees] for subtree in some]
    assert Matcher(Pool.of(some), 0.5).similarities(trees) == pytest.approx(np.array(expected), abs=1e-6)


@given(steps, sentences())
def test_the_placement_that_is_shown_is_a_best_one(path, one):
    assert place(path, one)[0] == plain_points(path, one.nodes)


def test_only_nodes_that_score_are_lit():
    assert lit_nodes((branch(0, KEY, "+海 に", "山 が"), branch(1, f"{PARAPHRASE} だ")), TOWN, 0.5) == [
        (0, 1),
        (0, 3),
        (1, 1),
    ]


def test_a_pool_larger_than_a_block_scores_as_its_pieces_do(best, places):
    trees = best.trees(places[:60])
    pool = every_subtree(dict(enumerate(trees)), 4, PENALTIES)
    picks = list(range(0, len(pool), 397))
    assert len({one.steps for one in pool.branches}) > 1024
    alone = Matcher(Pool.of([pool[index] for index in picks]), 0.5).similarities(trees)
    assert Matcher(pool, 0.5).similarities(trees)[picks] == pytest.approx(alone)
