"""A run's automatic scores: AE and retrieval."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.db import transaction
from django.urls import reverse

from annotator.accounts.models import User
from annotator.jobs.models import ACTIVE
from annotator.jobs.services import start_job
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.runs.models import Run
from annotator.text.messages import InputError, Message
from annotator.text.progress import Progress
from rewriter.engine.evaluation import Alignment, Measure, make_measure, summarise
from rewriter.engine.evaluation.measure import missing_resources, usable_aligner
from rewriter.engine.evaluation.retrieval import METHODS, Searcher, make_searcher, search_pools
from rewriter.engine.evaluation.uncertainty import estimate
from rewriter.evaluation.captions import held_out, unseen_captions
from rewriter.evaluation.models import Retrieval, Score
from rewriter.evaluation.notes import stored, those_available
from rewriter.evaluation.paraphrases import paraphrases_of
from rewriter.heldout import HeldOut, read_held_out

# These take seconds, so they need not wait for a training to end.
QUICK_ALIGNERS = ("strict", "paper", "rouge", "sultan")


@transaction.atomic
def start_score(
    run: Run,
    aligner: str = "paper",
    missed_threshold: float | None = None,
    surplus_threshold: float | None = None,
    one_to_one: bool = False,
    *,
    by: User | None,
) -> Score:
    """Queue a score, unless the same one is under way. A threshold of None is the paper's."""
    require(by, Can.TRAIN, run.project)
    unseen_captions(run)
    options = {
        "aligner": aligner,
        "missed_threshold": missed_threshold,
        "surplus_threshold": surplus_threshold,
        "one_to_one": one_to_one,
    }
    for waiting in run.ae_scores.filter(job__state__in=ACTIVE):
        if waiting.options == options:
            return waiting
    score = run.ae_scores.create(options=options, created_by=by)
    kind = "evaluation.quick_score" if aligner in QUICK_ALIGNERS else "evaluation.score"
    link = score.get_absolute_url()
    score.job = start_job(kind, run.project, {"score": score.pk}, by=by, subject=f"#{run.number}", link=link)
    score.save(update_fields=["job"])
    return score


def measure_for(project: Project, options: dict[str, Any]) -> tuple[Measure, list[Message]]:
    aligner, notes = usable_aligner(options["aligner"])
    measure = make_measure(
        aligner,
        thresholds=(options.get("missed_threshold"), options.get("surplus_threshold")),
        one_to_one=options.get("one_to_one", False),
        paraphrases=None if aligner in ("strict", "rouge", "bert") else paraphrases_of(project),
        bert_model=settings.BERT_MODEL,
    )
    return measure, notes


def compute_score(score: Score, progress: Progress) -> None:
    rows = unseen_captions(score.run)
    score.captions = None if rows == read_held_out(score.run) else list(map(asdict, rows))
    _fill(score, rows, progress)
    score.save(update_fields=["measure", "summary", "alignments", "captions", "notes"])


def first_score(run: Run, rows: Sequence[HeldOut], progress: Progress) -> tuple[Score, list[Alignment]]:
    """The score of a run that is being trained, from which its page and the lists take their figures."""
    options = {"aligner": "strict", "missed_threshold": None, "surplus_threshold": None, "one_to_one": False}
    alignments = _fill(score := Score(run=run, options=options, job=run.job), rows, progress)
    run.ae_scores.all().delete()  # of an attempt that was killed
    score.save()
    return score, alignments


def _fill(score: Score, rows: Sequence[HeldOut], progress: Progress) -> list[Alignment]:
    measure, notes = measure_for(score.run.project, score.options)
    alignments = measure.align_all([(row.reference, row.rewrite) for row in rows], progress)
    interval = estimate([alignment.ae for alignment in alignments], [row.programme_id for row in rows])
    score.measure = measure.describe()
    score.summary = {**summarise(alignments), "ae_interval": [interval.low, interval.high], "captions": len(rows)}
    score.alignments = [alignment.as_json() for alignment in alignments]
    score.notes = stored(notes + missing_resources(score.measure["resources"]))
    return alignments


@transaction.atomic
def start_retrieval(run: Run, methods: Sequence[str] = METHODS, *, by: User | None) -> Retrieval:
    require(by, Can.TRAIN, run.project)
    if not any(row.reference for row in held_out(run)):
        raise InputError("Every reference is None, so there is nothing to search for.")
    retrieval = run.retrievals.create(methods=[method for method in METHODS if method in methods], created_by=by)
    link = reverse("evaluation:run", args=[run.project_id, run.pk])
    retrieval.job = start_job(
        "evaluation.retrieval", run.project, {"retrieval": retrieval.pk}, by=by, subject=f"#{run.number}", link=link
    )
    retrieval.save(update_fields=["job"])
    return retrieval


def searchers_for(methods: Sequence[str]) -> tuple[dict[str, Searcher], list[Message]]:
    return those_available(
        methods,
        lambda method: make_searcher(method, bert_model=settings.BERT_MODEL, server_url=settings.SEARCH_SERVER_URL),
    )


def compute_retrieval(retrieval: Retrieval, progress: Progress) -> None:
    rows = held_out(retrieval.run)
    references = [row.reference for row in rows]
    pools = {"captions": [[row.caption] for row in rows], "descriptions": [row.rewrite for row in rows]}
    searchers, notes = searchers_for(retrieval.methods)
    retrieval.queries = sum(map(bool, references))
    retrieval.results = [
        {"method": method, "searcher": searchers[method].resource, **by_pool}
        for method, by_pool in search_pools(searchers, references, pools, progress).items()
    ]
    retrieval.notes = stored(notes)
    retrieval.save(update_fields=["queries", "results", "notes"])
