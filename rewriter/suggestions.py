"""A run's rewrites as suggestions, and the drafts that annotators start from."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple
from functools import lru_cache
from pathlib import Path
from uuid import UUID

from django.utils.translation import gettext_lazy as _

from annotator.corpus.models import Cue, Track
from annotator.corpus.segments import segment_of_cue
from annotator.runs.archives import folder_of
from annotator.runs.fingerprints import fingerprint_of
from annotator.runs.models import Run, Suggestion
from annotator.text.progress import Progress, Stage
from rewriter import folders
from rewriter.engine import checks, english
from rewriter.engine.captions import refusal
from rewriter.engine.interface import Rewrite, Rewriter
from rewriter.engine.rules import RuleRewriter
from rewriter.heldout import read_learnt

HAS_NOTE = "note"
FLAGS = {
    checks.NEW_WORD: _("A word that the caption lacks"),
    checks.NEGATION: _("A negation lost or added"),
    checks.NOT_HUMAN: _("A subject that is not human"),
    checks.WRONG_TENSE: _("Wrong tense"),
    checks.REPEATED: _("A repeated sentence"),
    HAS_NOTE: _("An unusual caption"),
}


def suggest(run: Run, tracks: Sequence[Track], progress: Progress) -> Iterator[Suggestion]:
    rewriter, seen = _loaded(folder_of(run)), _learnt(run, run.key)
    cues = list(Cue.objects.filter(track__in=tracks))
    captions = [cue.text for cue in cues]
    rewrites = rewriter.rewrite(captions, [cue.action for cue in cues], Stage(progress, 0, 0.7))
    findings = checks.flag_rewrites(captions, [rewrite.sentences for rewrite in rewrites], Stage(progress, 0.7, 1))
    for cue, rewrite, found in zip(cues, rewrites, findings, strict=True):
        yield _suggestion(run, cue, rewrite, found, fingerprint_of(cue.text) in seen)


@lru_cache(maxsize=1)
def _loaded(folder: Path) -> Rewriter:
    """A scan comes in many parts, and loading takes longer than one of them."""
    return folders.load(folder)


@lru_cache(maxsize=1)
def _learnt(run: Run, key: UUID) -> set[str]:
    """The key tells it from a run of the same id in an earlier database."""
    return read_learnt(run)


def _suggestion(run: Run, cue: Cue, rewrite: Rewrite, found: Sequence[checks.Finding], trained_on: bool) -> Suggestion:
    evidence = {
        "findings": [asdict(finding) for finding in found],
        "notes": [asdict(note) for note in rewrite.notes],
        "attention": [astuple(source) for source in rewrite.sources or ()],
        "trained_on": trained_on,
        "by_rules": rewrite.by_rules,
    }
    kinds = {finding.kind for finding in found} | ({HAS_NOTE} if rewrite.notes else set())
    return Suggestion(
        **segment_of_cue(cue),
        run=run,
        score=rewrite.confidence,
        description=rewrite.sentences,
        flags=[kind for kind in FLAGS if kind in kinds],
        evidence={name: value for name, value in evidence.items() if value},
    )


def draft(cue: Cue) -> list[str] | None:
    """The promoted run's stored rewrite, since no page may wait for a model. Before there is one, the rules'."""
    if refusal(cue.text):
        return None
    stored = Suggestion.objects.filter(first_cue=cue, run__is_promoted=True, text=cue.text).first()
    if stored:
        return stored.description
    return RuleRewriter().rewrite([cue.text])[0].sentences if english.is_available() else None
