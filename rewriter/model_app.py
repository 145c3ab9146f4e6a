"""The rewriter as the platform sees it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from annotator.corpus.models import Category, Cue, Track
from annotator.labelling.settled import settled_descriptions
from annotator.pages.panels import Panel
from annotator.pages.tags import percent
from annotator.projects.models import Project
from annotator.runs.archives import folder_of
from annotator.runs.fingerprints import fingerprint_of
from annotator.runs.interface import Contest, DescriptionModelApp, Trained
from annotator.runs.models import Run, Suggestion
from annotator.text.messages import Message
from annotator.text.progress import Progress
from rewriter import evidence, folders, scoring, suggestions, training
from rewriter.engine import checks, english, links
from rewriter.engine.captions import MAX_CHARACTERS
from rewriter.engine.evaluation import make_measure
from rewriter.engine.splits import MIN_EXAMPLES
from rewriter.evaluation import comparison
from rewriter.examples import training_data
from rewriter.forms import RewriterOptions
from rewriter.heldout import HELD_OUT, read_held_out, read_learnt


class RewriterApp(DescriptionModelApp):
    options_form = RewriterOptions
    # A video has about four captions, and a model is fast only on large batches.
    tracks_a_task = 200
    flags = suggestions.FLAGS

    def check_ready(self, project: Project, category: Category | None, options: dict[str, Any]) -> None:
        training.check_ready(project, options)

    def train(self, run: Run, folder: Path, checkpoints: Path, progress: Progress) -> Trained:
        return training.train(run, folder, checkpoints, progress)

    def check_folder(self, folder: Path) -> None:
        folders.check(folder)

    def suggest(self, run: Run, tracks: Sequence[Track], progress: Progress) -> Iterable[Suggestion]:
        return suggestions.suggest(run, tracks, progress)

    def explain(self, suggestion: Suggestion) -> Panel:
        return evidence.explain(suggestion)

    def headline(self, run: Run) -> Sequence[tuple[StrOrPromise, str]]:
        ae = run.scores.get("ae")
        if not isinstance(ae, float):
            return []
        measure = run.scores.get("measure")
        name = _("Strict AE") if isinstance(measure, dict) and measure.get("aligner") == "strict" else _("Lenient AE")
        return [(name, f"{ae:.3f}"), (_("Exactly right"), percent(run.scores.get("exactly_right")))]

    def describe(self, run: Run) -> Panel:
        ae, rules_ae = run.scores.get("ae"), run.scores.get("rules_ae")
        rules_win = isinstance(ae, float) and isinstance(rules_ae, float) and rules_ae > ae
        return Panel("rewriter/run.html", {"scores": run.scores, "data": run.data, "rules_win": rules_win})

    def compare(self, runs: Sequence[Run]) -> Panel:
        return comparison.compare(runs)

    def contest(self, run: Run, rival: Run, progress: Progress) -> Contest | None:
        seen = read_learnt(rival)
        if not (rows := [row for row in read_held_out(run) if fingerprint_of(row.caption) not in seen]):
            return None
        theirs = folders.load(folder_of(rival)).rewrite(
            [row.caption for row in rows], [row.action for row in rows], progress
        )
        sides = [row.rewrite for row in rows], [rewrite.sentences for rewrite in theirs]
        return Contest("AE", *(scoring.ae_of(rows, side, progress) for side in sides))

    def without_captions(self, run: Run) -> Mapping[str, bytes]:
        return {HELD_OUT: b""}

    def offer(self, project: Project) -> Panel:
        described = training_data(project)
        context = {
            "described": len(described),
            "decisions": sum(one.by_editor for one in described),
            "programmes": len({one.programme_id for one in described}),
            "labelled": sum(bool(one.action) for one in described),
            "tests": settled_descriptions(project).filter(track__programme__is_test=True).count(),
            "missing": max(MIN_EXAMPLES - len(described), 0),
            "pipeline": english.is_available(),
        }
        return Panel("rewriter/offer.html", context)

    def draft(self, cue: Cue) -> list[str] | None:
        return suggestions.draft(cue)

    def word_links(self, caption: str, sentence: str) -> list[tuple[int, int]]:
        return links.caption_spans(caption[:MAX_CHARACTERS], [sentence])[0]

    def hints(self, sentence: str) -> list[Message]:
        return [hint.message for hint in checks.hints([sentence])] if english.is_available() else []

    def ae(self, references: Sequence[str], candidates: Sequence[str]) -> float:
        """By ROUGE-L, one to one: agreement pages ask for thousands, and this needs no parsing."""
        return make_measure("rouge", one_to_one=True).align(references, candidates).ae
