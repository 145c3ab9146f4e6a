"""A classifier against people's verdicts on a programme."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import expit

from classifier.engine.categories import Category
from classifier.engine.keys import same_name
from classifier.engine.marked import Marked, PassageLabel
from classifier.engine.metrics import Retrieval
from classifier.engine.model import Classifier
from classifier.engine.scanning import Found
from classifier.engine.setting import in_setting
from classifier.engine.transcript import ParsedTranscript
from classifier.engine.trees import Example
from classifier.engine.words import normalise


class Judgement(NamedTuple):
    hits: list[tuple[Found, PassageLabel]]
    counts: Retrieval


def judge_scan(found: Sequence[Found], verdicts: Sequence[PassageLabel], category: Category) -> Judgement:
    """A hit has a positive's name and shares a sentence with it, once. What is unsure counts neither way."""
    missing = [verdict for verdict in verdicts if verdict.label]
    hits, wrong, marked = [], 0, len(missing)
    for segment in found:
        near = [
            verdict
            for verdict in verdicts
            if verdict.first <= segment.last and segment.first <= verdict.last
            if not verdict.key or same_name(segment.key, normalise(verdict.key), category)
        ]
        if hit := next((verdict for verdict in near if verdict in missing), None):
            missing.remove(hit)
            hits.append((segment, hit))
        elif any(verdict.label for verdict in near) or all(verdict.label is False for verdict in near):
            wrong += 1
    return Judgement(hits, Retrieval(len(hits), len(hits) + wrong, marked))


def score_verdicts(classifier: Classifier, programme: Marked) -> list[tuple[PassageLabel, float]]:
    """The chance that each firm verdict is positive, were half of them so, as in the paper's experiment."""
    firm = [verdict for verdict in programme.verdicts if verdict.label is not None]
    texts = [sentence.text for sentence in programme.sentences]
    trees = classifier.trees([Example(texts[verdict.first : verdict.last + 1], verdict.key) for verdict in firm])
    if classifier.extents and firm:
        transcript = ParsedTranscript(programme.sentences, classifier.category, classifier.options.parser)
        for index, verdict in enumerate(firm):
            if mention := transcript.mention_of(normalise(verdict.key), verdict.first, verdict.last):
                trees[index] = in_setting(transcript, mention)
    return list(zip(firm, expit(classifier.log_odds(trees, 0.5)).tolist(), strict=True)) if firm else []
