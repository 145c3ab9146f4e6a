"""Studies: a seeded sample, each run's manual AE on it, and how well the aligners agree with people."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from django.conf import settings
from django.db import transaction

from annotator.accounts.models import User
from annotator.jobs.models import Job
from annotator.jobs.services import cancel_job, start_job
from annotator.pages.stale import fingerprint
from annotator.projects.audit import audit
from annotator.projects.models import Project
from annotator.projects.permissions import Can, require
from annotator.runs.models import Run
from annotator.text.messages import InputError
from annotator.text.progress import Progress, Stage
from rewriter.engine.evaluation import Alignment, summarise
from rewriter.engine.evaluation.calibration import Judged, analyse
from rewriter.engine.evaluation.measure import SCORERS, make_scorer, missing_resources, similarity_matrices
from rewriter.engine.evaluation.uncertainty import compare, estimate
from rewriter.engine.evaluation.verdicts import Verdicts
from rewriter.evaluation.captions import Counterparts, held_out, held_out_by_all
from rewriter.evaluation.models import Study
from rewriter.evaluation.notes import stored, those_available
from rewriter.evaluation.paraphrases import paraphrases_of
from rewriter.scoring import default_measure

SAMPLE_SIZE = 200
MAX_SAMPLE_SIZE = 2000
MIN_TO_ANALYSE = 10


@transaction.atomic
def add_study(
    project: Project, runs: Sequence[Run], size: int = SAMPLE_SIZE, seed: int = 0, *, by: User | None
) -> Study:
    """Draw from the captions that every run held out; all of them, if there are fewer than `size`."""
    require(by, Can.TRAIN, project)
    # Sorted first, so that the sample depends on the seed and not on which run is named first.
    common = sorted(held_out_by_all(runs), key=lambda rows: (rows[0].caption, rows[0].reference))
    random.Random(seed).shuffle(common)
    sample = [
        {
            "caption": rows[0].caption,
            "video": rows[0].programme_id,
            "reference": rows[0].reference,
            "rewrites": {str(run.pk): row.rewrite for run, row in zip(runs, rows, strict=True)},
        }
        for rows in common[:size]
    ]
    study = project.studies.create(number=project.next_number(project.studies), seed=seed, sample=sample, created_by=by)
    study.runs.set(runs)
    audit(project, by, "Started study %(number)s", number=study.number)
    return study


@transaction.atomic
def add_run(study: Study, run: Run, *, by: User | None) -> None:
    require(by, Can.TRAIN, study.project)
    rows = held_out(run)
    theirs = Counterparts(rows)
    study.project.lock()
    study.refresh_from_db()
    found = [theirs.find(drawn["caption"], drawn["reference"], drawn["video"]) for drawn in study.sample]
    positions = [position for position in found if position is not None]
    if lacking := len(found) - len(positions):
        raise InputError(
            "Run %(number)s was not tested on %(count)s of this study's captions. Start a new study with it.",
            number=run.number,
            count=lacking,
        )
    for drawn, position in zip(study.sample, positions, strict=True):
        drawn["rewrites"][str(run.pk)] = rows[position].rewrite
    study.save(update_fields=["sample"])
    study.runs.add(run)
    audit(study.project, by, "Added run %(run)s to study %(number)s", run=run.number, number=study.number)


@transaction.atomic
def delete_study(study: Study, *, by: User | None) -> None:
    """Takes its captions out of the queue. People's links stay, and serve later studies."""
    require(by, Can.TRAIN, study.project)
    if study.job:
        cancel_job(study.job, by=by)
    audit(study.project, by, "Deleted study %(number)s", number=study.number)
    study.delete()


def verdicts_of(project: Project) -> Verdicts:
    return Verdicts(project.manual_alignments.order_by("pk").values_list("references", "candidates", "links"))


@dataclass(frozen=True)
class Standing:
    """How far people have come with a study.

    `finished` stops at the first caption that some run still needs a person for. Exact copies of the reference are
    settled from the start, so a mean over everything that is settled would flatter every run until the very end.
    """

    study: Study
    finished: list[tuple[dict[str, Any], dict[str, Alignment]]]
    waiting: int

    @property
    def digest(self) -> int:
        """Of all that an analysis reads."""
        return fingerprint([sorted(by_run.items()) for _, by_run in self.finished])

    @property
    def analysis(self) -> dict[str, Any] | None:
        """The study's, unless people's links have changed since."""
        stored = self.study.analysis
        return stored if stored and stored.get("links", self.digest) == self.digest else None

    def automatic_ae(self, run_id: int) -> float | None:
        """Strict AE on the captions that people have finished."""
        sides = [
            (drawn["reference"], drawn["rewrites"][str(run_id)])
            for drawn, by_run in self.finished
            if str(run_id) in by_run
        ]
        return summarise(default_measure().align_all(sides))["ae"] if sides else None

    def figures(self) -> dict[str, Any]:
        """Each run's manual AE with its interval, and a paired test of every two."""
        # From the sample and not from `study.runs`, which a run may have joined since the sample was read.
        runs = sorted(map(int, self.finished[0][1])) if self.finished else []
        videos = [drawn["video"] for drawn, _ in self.finished]
        alignments = {run: [by_run[str(run)] for _, by_run in self.finished] for run in runs}
        scores = {run: [alignment.ae for alignment in alignments[run]] for run in runs}
        tests = {pair: compare(scores[pair[0]], scores[pair[1]], videos) for pair in combinations(runs, 2)}
        return {
            "captions": len(self.study.sample),
            "finished": len(self.finished),
            "waiting": self.waiting,
            "runs": [
                {"run": run, **summarise(alignments[run]), "ae_interval": estimate(scores[run], videos)[1:]}
                for run in runs
            ],
            "comparisons": [
                {"first": first, "second": second, "difference": test.difference._asdict(), "p_value": test.p_value}
                for (first, second), test in tests.items()
            ],
        }


def standing_of(study: Study, verdicts: Verdicts | None = None) -> Standing:
    verdicts = verdicts or verdicts_of(study.project)
    finished, waiting = [], set()
    for drawn in study.sample:
        settled = {}
        for run, rewrite in drawn["rewrites"].items():
            if alignment := verdicts.alignment(drawn["reference"], rewrite):
                settled[run] = alignment
            else:
                waiting.add((tuple(drawn["reference"]), tuple(rewrite)))
        if not waiting:
            finished.append((drawn, settled))
    return Standing(study, finished, len(waiting))


@transaction.atomic
def start_analysis(study: Study, scorers: Sequence[str] = SCORERS, *, by: User | None) -> Job:
    require(by, Can.TRAIN, study.project)
    if (lacking := min(MIN_TO_ANALYSE, len(study.sample)) - len(standing_of(study).finished)) > 0:
        raise InputError("Too few captions are aligned to judge the aligners. Align %(count)s more.", count=lacking)
    parameters = {"study": study.pk, "scorers": [name for name in SCORERS if name in scorers]}
    job = start_job(
        "evaluation.analysis",
        study.project,
        parameters,
        by=by,
        subject=f"#{study.number}",
        link=study.get_absolute_url(),
    )
    study.job = job
    study.save(update_fields=["job"])
    return job


def compute_analysis(study: Study, names: Sequence[str], progress: Progress) -> None:
    standing = standing_of(study)
    finished = standing.finished
    # A rewrite that several runs agree on was judged once, and counts once.
    manual = {
        (tuple(drawn["reference"]), tuple(drawn["rewrites"][run])): alignment
        for drawn, by_run in finished
        for run, alignment in by_run.items()
    }
    paraphrases = paraphrases_of(study.project)
    scorers, notes = those_available(names, lambda name: make_scorer(name, paraphrases, settings.BERT_MODEL))
    matrices = {
        name: similarity_matrices(scorer, list(manual), Stage(progress, 0, 1).piece(number, len(scorers)))
        for number, (name, scorer) in enumerate(scorers.items())
    }
    judged = [
        Judged(reference, alignment, {name: matrices[name][position] for name in scorers})
        for position, ((reference, _), alignment) in enumerate(manual.items())
    ]
    resources = {key: value for scorer in scorers.values() for key, value in scorer.resources.items()}
    analysis = {
        "captions": len(finished),
        "links": standing.digest,
        "rewrites": len(judged),
        "manual_ae": summarise(list(manual.values()))["ae"] if manual else None,
        "resources": resources,
        "notes": stored(notes + missing_resources(resources)),
        "aligners": analyse(judged, study.seed),
    }
    Study.objects.filter(pk=study.pk).update(analysis=analysis)
