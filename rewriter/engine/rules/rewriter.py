"""The rules behind the interface that all rewriters share."""

from collections.abc import Sequence

from annotator.text.progress import SILENT, Progress
from rewriter.engine.captions import Part, rewrite_safely
from rewriter.engine.interface import Rewrite
from rewriter.engine.rules.analysis import analyse
from rewriter.engine.rules.confidence import confidence
from rewriter.engine.rules.wording import write


class RuleRewriter:
    """Rewrites captions from their parse, with no training."""

    def rewrite(
        self, captions: Sequence[str], actions: Sequence[str] | None = None, progress: Progress = SILENT
    ) -> list[Rewrite]:
        """Give one rewrite for each caption. The rules have no use for action labels."""

        def rewrite_parts(parts: list[Part]) -> list[Rewrite]:
            rewrites = []
            for analysis in analyse(part.text for part in parts):
                rewrites.append(Rewrite(list(dict.fromkeys(map(write, analysis.actions))), confidence(analysis)))
                progress.step(len(rewrites), len(parts))
            return rewrites

        return rewrite_safely(captions, rewrite_parts)
