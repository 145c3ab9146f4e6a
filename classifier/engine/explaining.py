"""Why a segment got its score, as JSON that can be shown without the model."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, cast

import numpy as np
from scipy.special import logit

from classifier.engine.boosting import LEVELS, to_levels
from classifier.engine.categories import Category
from classifier.engine.features import as_phrase
from classifier.engine.model import Classifier
from classifier.engine.parts import LinearPart, weigh
from classifier.engine.reasons import reasons_in
from classifier.engine.scanning import Found
from classifier.engine.subtrees import Branch, Step, Subtree
from classifier.engine.trees import KEY, Node, SentenceTree, Tree, show

SHOWN = 3  # Subtrees for, and subtrees against.
MOST_PHRASES = 3
LEAST_SHOWN = 0.02
Placement = tuple[int, tuple[int, ...]]  # Points, and the nodes that earned any.


def readable(subtree: Subtree, category: Category) -> list[Any]:
    """Branches as [offset, [[head, function words, skips], ...]], with the category's labels."""
    return [
        [offset, [[show(step.head, category), list(step.functions), step.skips] for step in steps]]
        for offset, steps in subtree
    ]


def _points(step: Step, node: Node) -> int:
    return (step.head == node.head) + len(set(step.functions) & set(node.functions))


def place(steps: Sequence[Step], sentence: SentenceTree) -> Placement:
    """The best placement of a branch in a sentence, which `Matcher` scores without recording."""
    nodes = sentence.nodes
    best: Placement = (0, ())
    placed: list[Placement] = []
    for level, step in enumerate(steps):
        current = []
        for index, node in enumerate(nodes):
            if level == 0:
                inherited: Placement = (int((node.parent < 0) != step.skips), ())
            else:
                above: list[int] = []
                while (parent := nodes[above[-1] if above else index].parent) >= 0:
                    above.append(parent)
                inherited = max((placed[other] for other in (above[1:] if step.skips else above[:1])), default=(0, ()))
            points = _points(step, node)
            current.append((inherited[0] + points, inherited[1] + ((index,) if points else ())))
        placed = current
        # Among equals, prefer a placement on the key.
        best = max(best, *placed, key=lambda one: (one[0], any(index in sentence.keys for index in one[1])))
    return best


def lit_nodes(subtree: Subtree, tree: Tree, shift_penalty: float) -> list[tuple[int, int]]:
    """The (sentence, node) pairs that give a subtree its similarity."""

    def best(branch: Branch) -> list[tuple[int, int]]:
        options = []
        for position, sentence in enumerate(tree.sentences):
            points, nodes = place(branch.steps, sentence)
            shift = min(abs(position - anchor - branch.offset) for anchor in tree.anchors)
            options.append((points * shift_penalty**shift, [(position, node) for node in nodes]))
        return max(options, key=lambda option: option[0])[1]

    return sorted({pair for branch in subtree for pair in best(branch)})


def explain(classifier: Classifier, found: Sequence[Found], positive_share: float | None) -> list[dict[str, Any]]:
    """For each segment: log odds by part, which add up to its score's; its tree; and the deciding subtrees."""
    trees, part = [segment.tree for segment in found], classifier.subtrees
    contributions = classifier.contributions(trees)
    levels = to_levels(part.matcher.similarities(trees))
    start = classifier.intercept + classifier.shift(positive_share)
    # What a match adds to the log odds of an average segment. One that nearly all segments have says little.
    effects = 2 * part.weights * (1 - part.rates) * classifier.weights[0]
    order = np.argsort(-np.abs(effects), kind="stable")
    phrases = {kind: _phrases(classifier, kind, trees) for kind in ("context", "wording")}
    reasons = _reasons(classifier, trees)
    explanations = []
    for column, (segment, tree) in enumerate(zip(found, trees, strict=True)):
        matched = order[(levels[:, column] >= part.thresholds)[order]]
        deciding = [*matched[effects[matched] > 0][:SHOWN], *matched[effects[matched] < 0][:SHOWN]]
        parts = {"start": start} | dict(zip(classifier.parts, contributions[column].tolist(), strict=True))
        if not classifier.extents:
            parts["surroundings"] = float(logit(np.clip(segment.score, 1e-12, 1 - 1e-12))) - sum(parts.values())
        subtrees = [
            {
                "number": int(row) + 1,
                "effect": round(float(effects[row]), 3),
                "similarity": round(int(levels[row, column]) / LEVELS, 2),
                "branches": readable(part.subtrees[row], classifier.category),
                "nodes": lit_nodes(part.subtrees[row], tree, part.shift_penalty),
            }
            for row in deciding
        ]
        explanations.append(
            {
                "parts": [[name, round(value, 3)] for name, value in parts.items()],
                "sentences": [_sentence(sentence) for sentence in tree.sentences],
                "subtrees": subtrees,
                "key_label": classifier.category.key_label,
                "phrases": {kind: rows[column] for kind, rows in phrases.items()},
                "reasons": reasons[column],
            }
        )
    return explanations


def _sentence(sentence: SentenceTree) -> list[Any]:
    """Nodes as [text, parent, is the key]."""
    text = sentence.parse.text
    return [[text[node.start : node.end], node.parent, node.head.startswith(KEY)] for node in sentence.nodes]


def _effects(classifier: Classifier, kind: str, trees: Sequence[Tree]) -> Iterator[list[tuple[str, float]]]:
    """For each tree, what each feature of a linear part adds to its log odds, the weightiest first."""
    if kind not in classifier.parts:
        yield from ([] for _ in trees)
        return
    part = cast(LinearPart, classifier.parts[kind])
    table = weigh(part.vocabulary.count(trees), part.rarity)
    weight, names = classifier.weights[list(classifier.parts).index(kind)], part.vocabulary.names
    for start, end in pairwise(table.indptr):
        columns = table.indices[start:end]
        effects = table.data[start:end] * part.coefficients[columns] * weight
        yield [(names[columns[index]], float(effects[index])) for index in np.argsort(-np.abs(effects))]


def _reasons(classifier: Classifier, trees: Sequence[Tree]) -> list[list[Any]]:
    return [reasons_in(effects) for effects in _effects(classifier, "setting", trees)]


def _phrases(classifier: Classifier, kind: str, trees: Sequence[Tree]) -> list[list[Any]]:
    """A linear part's weightiest features in each tree, as [text, effect]. Only those that are a piece of the text."""
    phrases = []
    for effects in _effects(classifier, kind, trees):
        kept: dict[str, float] = {}
        for name, effect in effects[:30]:
            text = name if kind == "wording" else as_phrase(name)
            text = show(text.strip("^$"), classifier.category)
            if text and abs(effect) >= LEAST_SHOWN and not any(text in other or other in text for other in kept):
                kept[text] = round(effect, 2)
        phrases.append([list(pair) for pair in kept.items()][:MOST_PHRASES])
    return phrases
