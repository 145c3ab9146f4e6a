"""A run's training: take the project's data as it stands, fit a rewriter, and score it on captions it has not seen."""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from annotator.projects.models import Project
from annotator.runs.fingerprints import fingerprint_of
from annotator.runs.interface import Trained
from annotator.runs.models import Run
from annotator.text.messages import InputError, gettext_noop
from annotator.text.progress import Progress, Stage
from rewriter import folders, scoring
from rewriter.engine import english, models
from rewriter.engine.splits import development_indices
from rewriter.engine.tags import Tagger
from rewriter.examples import Described, testing_data, training_data, undescribed_captions
from rewriter.forms import RULES, engine_options
from rewriter.heldout import HeldOut, write_held_out, write_learnt, write_trained_on
from rewriter.pretraining import pretraining_examples

CURVES = {"loss": gettext_noop("Training loss, by epoch"), "ae": gettext_noop("Development AE, by epoch")}
FITTING_SHARE = 0.97


class Fitting(Stage):
    """Gives the engine's curves the titles that pages show."""

    def measure(self, curve: str, x: float, y: float) -> None:
        super().measure(CURVES.get(curve, curve), x, y)


def check_ready(project: Project, options: dict[str, Any]) -> None:
    if options["preset"] == RULES:
        english.require()
        return
    examples = [described.example for described in training_data(project)]
    development_indices(examples, options["seed"])
    Tagger.for_examples(examples, engine_options(options))


def train(run: Run, folder: Path, checkpoints: Path, progress: Progress) -> Trained:
    # Annotators go on working while a killed job waits to resume, and a checkpoint fits only the data that made it.
    snapshot = _once(checkpoints / "data.json", lambda: _snapshot(run))
    training, tests, others = ([Described(*row) for row in rows] for rows in snapshot)
    development = _development(training, run.options["seed"])
    if run.preset == RULES:
        folders.write_rules(folder)
        summary, learnt, further = {}, [], list[str]()
    else:
        fitted = checkpoints / "fitted"
        stage = Fitting(progress, 0, FITTING_SHARE)
        summary = _once(checkpoints / "summary.json", lambda: _fit(run, training, others, fitted, stage))
        shutil.copytree(fitted, folder, dirs_exist_ok=True)
        held_back = {described.cue_id for described in development}
        learnt = [described for described in training if described.cue_id not in held_back]
        further = [pair.caption for pair in pretraining_examples(run.project, run.options["pretraining"])]
        further += [other.caption for other in others]

    ending = Stage(progress, FITTING_SHARE, FITTING_SHARE)
    seen = write_learnt(folder, [*(described.caption for described in learnt), *further])
    tests, development = (
        [one for one in rows if fingerprint_of(one.caption) not in seen] for rows in (tests, development)
    )
    rows = _rewritten(tests or development, folder, ending)
    write_held_out(folder, rows)
    write_trained_on(folder, (described.cue_id for described in learnt))
    scores = scoring.score(run, rows, ending)
    if run.preset != RULES:
        scores["rules_ae"] = scoring.score_of_rules(rows, ending)
    data = {
        "scored_on": "test" if tests else "development",
        "programmes": len({described.programme_id for described in learnt}),
        "decisions": sum(described.by_editor for described in learnt),
    }
    return Trained(summary | data, scores)


def _snapshot(run: Run) -> list[list[Described]]:
    training = training_data(run.project)
    others = undescribed_captions(run.project, training, run.options["seed"]) if run.options.get("undescribed") else []
    return [training, testing_data(run.project), others]


def _once(path: Path, make: Callable[[], Any]) -> Any:
    """What `make` gave the first time that this job came here."""
    if not path.exists():
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps(make()), encoding="utf-8")
        partial.replace(path)
    return json.loads(path.read_bytes())


def _development(training: Sequence[Described], seed: int) -> list[Described]:
    """The captions that fitting holds out. The rules can run with too few to split, and are scored on them all."""
    try:
        return [training[index] for index in development_indices([one.example for one in training], seed)]
    except InputError:
        return list(training)


def _fit(run: Run, training: Sequence[Described], others: Sequence[Described], folder: Path, progress: Progress) -> Any:
    return models.fit(
        [described.example for described in training],
        folder,
        engine_options(run.options),
        progress,
        pretraining=pretraining_examples(run.project, run.options["pretraining"]),
        undescribed=[other.example for other in others],
        checkpoints=folder.parent,
    )


def _rewritten(captions: Sequence[Described], folder: Path, progress: Progress) -> list[HeldOut]:
    texts, actions = [one.caption for one in captions], [one.action for one in captions]
    rewrites = folders.load(folder).rewrite(texts, actions, progress)
    return [
        HeldOut(one.cue_id, one.programme_id, one.caption, one.action, one.sentences, new.sentences, new.confidence)
        for one, new in zip(captions, rewrites, strict=True)
    ]
