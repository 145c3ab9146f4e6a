"""The paper's table 2: GibbsBoost against AdaBoost, in two folds, over five trials."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annotator.text.progress import SILENT, Progress, Stage
from classifier.engine.categories import Category
from classifier.engine.options import Options
from classifier.engine.trainers import SubtreeTrainer
from classifier.engine.training import split
from classifier.engine.trees import Example, build_trees, check_enough

METHODS = {"GibbsBoost": "paper", "AdaBoost": "adaboost"}


def experiment(
    examples: Sequence[Example], category: Category, options: Options, trials: int = 5, progress: Progress = SILENT
) -> list[dict[str, Any]]:
    """A row for each method, with means over the trials.

    As in the paper, the folds are fixed and the trials differ in the sampler's seed, so AdaBoost, which has no random
    part, runs once. The verdict is the sign of equation 5. CPU time is for one fit, from parsed trees.
    """
    check_enough(examples)
    labels = np.array([example.label for example in examples], dtype=bool)
    trees = build_trees(examples, category, options.parser)
    folds, _ = split(examples, 2, options.seed)
    rows = []
    for number, (method, preset) in enumerate(METHODS.items()):
        repeats = trials if preset == "paper" else 1
        right = np.zeros((repeats, len(labels)), dtype=bool)
        seconds: list[float] = []
        subtrees = []
        for trial in range(repeats):
            progress.log("%(method)s, trial %(trial)s.", method=method, trial=trial + 1)
            settings = replace(options, preset=preset, embedding="", seed=(options.seed + trial) % 2**32)
            for rest, held in folds:
                stage = Stage(progress, number / 2, (number + 1) / 2).piece(len(seconds), repeats * len(folds))
                started = time.process_time()
                trainer = SubtreeTrainer([trees[index] for index in rest], labels[rest], settings, stage.piece(0, 2))
                part = trainer.fit(np.arange(len(rest)), stage.piece(1, 2)).part()
                seconds.append(time.process_time() - started)
                subtrees.append(len(trainer.pool))
                right[trial, held] = (part.scores([trees[index] for index in held]) > 0) == labels[held]
        row: dict[str, Any] = {"method": method, "trials": repeats}
        for name, members in (("positive", labels), ("negative", ~labels), ("all", labels | ~labels)):
            correct, total = float(right[:, members].sum() / repeats), int(members.sum())
            row[name] = {"correct": round(correct, 1), "total": total, "accuracy": round(correct / total, 4)}
        rows.append(row | {"cpu_seconds": round(float(np.mean(seconds)), 2), "subtrees": round(np.mean(subtrees))})
    return rows
