"""The figures on a run's page."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from annotator.runs.models import Run
from annotator.text.progress import SILENT, Progress
from rewriter.engine import english
from rewriter.engine.checks import flag_rewrites
from rewriter.engine.evaluation import Measure, make_measure, summarise
from rewriter.engine.rules import RuleRewriter
from rewriter.evaluation.scores import first_score
from rewriter.heldout import HeldOut


def default_measure() -> Measure:
    return make_measure("strict")


def score(run: Run, rows: Sequence[HeldOut], progress: Progress = SILENT) -> dict[str, Any]:
    """Becomes `Run.scores`. A figure that has no captions behind it is None."""
    if not rows:
        return {}
    stored, alignments = first_score(run, rows, progress)
    summary = dict(stored.summary or {})
    summary["ae_low"], summary["ae_high"] = summary.pop("ae_interval")
    aes = [alignment.ae for alignment in alignments]
    ranked = [ae for _, ae in sorted(zip(rows, aes, strict=True), key=lambda pair: -pair[0].confidence)]
    half = (len(rows) + 1) // 2
    flags = flag_rewrites([row.caption for row in rows], [row.rewrite for row in rows], progress)
    nones = sum((not row.reference) + (not row.rewrite) for row in rows)
    return {
        **summary,
        "measure": stored.measure,
        "exactly_right": fmean(row.reference == row.rewrite for row in rows),
        "none_f1": 2 * sum(not row.reference and not row.rewrite for row in rows) / nones if nones else None,
        "confident_half": _group(ranked[:half]),
        "other_half": _group(ranked[half:]),
        "flagged": _group([ae for ae, found in zip(aes, flags, strict=True) if found]),
        "unflagged": _group([ae for ae, found in zip(aes, flags, strict=True) if not found]),
    }


def score_of_rules(rows: Sequence[HeldOut], progress: Progress = SILENT) -> float | None:
    """The rules' AE on the same captions."""
    if not rows or not english.is_available():
        return None
    rewrites = RuleRewriter().rewrite([row.caption for row in rows], progress=progress)
    return ae_of(rows, [rewrite.sentences for rewrite in rewrites], progress)


def _group(aes: Sequence[float]) -> dict[str, Any]:
    return {"captions": len(aes), "ae": fmean(aes) if aes else None}


def ae_of(rows: Sequence[HeldOut], rewrites: Sequence[Sequence[str]], progress: Progress = SILENT) -> float:
    sides = [(row.reference, rewrite) for row, rewrite in zip(rows, rewrites, strict=True)]
    return summarise(default_measure().align_all(sides, progress))["ae"]
