"""`best` asks the rules where it is unsure. The two err on different captions, and the rules need no pairs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, pstdev

from annotator.text.progress import SILENT, Progress, Stage
from rewriter.engine.evaluation import Measure
from rewriter.engine.interface import Example, Rewrite, Rewriter
from rewriter.engine.rules import RuleRewriter

EQUAL_AT_PAIRS = 2000
MOST_TRUST = 1.5


@dataclass(frozen=True)
class WithRules:
    model: Rewriter
    trust: float
    """The rules' rewrite is taken where their confidence is above this many times the model's."""

    def rewrite(
        self, captions: Sequence[str], actions: Sequence[str] | None = None, progress: Progress = SILENT
    ) -> list[Rewrite]:
        rewrites = self.model.rewrite(captions, actions, Stage(progress, 0, 0.9))
        return self.reconsider(captions, rewrites, Stage(progress, 0.9, 1))

    def reconsider(self, captions: Sequence[str], rewrites: Sequence[Rewrite], progress: Progress) -> list[Rewrite]:
        unsure = [index for index, rewrite in enumerate(rewrites) if self.trust * rewrite.confidence < 1]
        opinions = RuleRewriter().rewrite([captions[index] for index in unsure], progress=progress)
        settled = list(rewrites)
        for index, opinion in zip(unsure, opinions, strict=True):
            settled[index] = self._settle(rewrites[index], opinion)
        return settled

    def _settle(self, own: Rewrite, opinion: Rewrite) -> Rewrite:
        """Agreement raises the confidence, and a dispute lowers it by the loser's share."""
        if own.sentences == opinion.sentences:
            return replace(own, confidence=1 - (1 - own.confidence) * (1 - opinion.confidence))
        for_own, for_rules = self.trust * own.confidence, opinion.confidence
        chosen = replace(opinion, by_rules=True) if for_rules > for_own else own
        return replace(chosen, confidence=chosen.confidence * max(for_own, for_rules) / (for_own + for_rules or 1))


def choose_trust(
    model: Rewriter, pairs: int, development: Sequence[Example], measure: Measure, progress: Progress
) -> float | None:
    """Trust grows with the number of pairs. None if the rules clearly harm, as under guidelines unlike theirs."""
    pair = WithRules(model, min(MOST_TRUST, math.sqrt(pairs / EQUAL_AT_PAIRS)))
    captions = [example.caption for example in development]
    alone = model.rewrite(captions, [example.action for example in development], progress)
    gains = [
        measure.align(example.sentences, after.sentences).ae - measure.align(example.sentences, before.sentences).ae
        for example, before, after in zip(development, alone, pair.reconsider(captions, alone, progress), strict=True)
    ]
    return None if fmean(gains) < -2 * pstdev(gains) / math.sqrt(len(gains)) else pair.trust
