"""The paper's experiment: one rewriter for each tag setting, compared by AE and by retrieval."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

from annotator.text.messages import InputError, Message
from annotator.text.progress import SILENT, Progress, Stage
from rewriter.engine import models
from rewriter.engine.interface import TAGS, Example, Options

from . import tables
from .measure import Measure, missing_resources
from .retrieval import Searcher, search_pools
from .uncertainty import compare, estimate

# For each tag setting, the sentences that its rewriter wrote for each test caption.
Rewrites = Mapping[str, Sequence[Sequence[str]]]


def check_actions(training: Sequence[Example]) -> None:
    if len({example.action for example in training} - {""}) < 2:
        raise InputError("The experiment compares action labels, so the captions need at least two different ones.")


def train_settings(
    training: Sequence[Example],
    test: Sequence[Example],
    folder: Path,
    options: Options,
    pretraining: Sequence[Example] = (),
    progress: Progress = SILENT,
) -> Rewrites:
    """Fit a rewriter into `folder/<tags>` for each setting, all else equal, and rewrite the test captions."""
    check_actions(training)
    if shared := {example.video for example in training} & {example.video for example in test} - {""}:
        raise InputError("The video %(video)s is in both the training and the test captions.", video=min(shared))
    captions, actions = [example.caption for example in test], [example.action for example in test]
    rewrites = {}
    for number, tags in enumerate(TAGS):
        progress.log("Training with tags: %(tags)s.", tags=tags)
        part = Stage(progress, 0, 1).piece(number, len(TAGS))
        models.fit(training, folder / tags, replace(options, tags=tags), part, pretraining=pretraining)
        rewrites[tags] = [rewrite.sentences for rewrite in models.load(folder / tags).rewrite(captions, actions)]
    return rewrites


def score_settings(
    test: Sequence[Example],
    rewrites: Rewrites,
    measure: Measure,
    searchers: Mapping[str, Searcher],
    progress: Progress = SILENT,
) -> dict[str, Any]:
    """The figures of tables 2 and 3, with intervals and paired tests, as JSON."""
    references = [example.sentences for example in test]
    videos = [example.video or example.caption for example in test]
    progress.log("Aligning the rewrites with their references.")
    # One call, so that a reference is parsed once for all settings.
    alignments = iter(
        measure.align_all([sides for tags in TAGS for sides in zip(references, rewrites[tags], strict=True)])
    )
    scores = {tags: [next(alignments).ae for _ in test] for tags in TAGS}
    comparisons = []
    for first, second in combinations(TAGS, 2):
        difference, p_value = compare(scores[first], scores[second], videos)
        comparisons.append({"first": first, "second": second, "difference": difference._asdict(), "p_value": p_value})

    progress.log("Searching the captions and the rewrites.")
    pools = {"captions": [[example.caption] for example in test], **rewrites}
    return {
        "captions": len(test),
        "queries": sum(map(bool, references)),
        "measure": measure.describe(),
        "ae": {tags: estimate(scores[tags], videos)._asdict() for tags in TAGS},
        "comparisons": comparisons,
        "searchers": {method: searcher.resource for method, searcher in searchers.items()},
        "mrr": search_pools(searchers, references, pools, progress),
    }


def result_tables(results: Mapping[str, Any], translate: tables.Translate = str) -> list[tables.Table]:
    """Tables 2 and 3, from what `score_settings` returned."""
    measure = results["measure"]
    alignment = Message(
        "%(captions)s captions. Aligner: %(aligner)s, with thresholds %(missed)s and %(surplus)s.",
        {"captions": results["captions"], "aligner": measure["aligner"], **measure["thresholds"]},
    )
    search = Message(
        "%(queries)s queries. Searched with: %(searchers)s.",
        {
            "queries": results["queries"],
            "searchers": ", ".join(
                f"{tables.METHOD_NAMES[key]} ({name})" for key, name in results["searchers"].items()
            ),
        },
    )
    means = {tags: figure["mean"] for tags, figure in results["ae"].items()}
    return [
        tables.automatic_table(means, [alignment, *resource_notes(measure["resources"])], translate),
        tables.retrieval_table(results["mrr"], [search], translate),
    ]


def resource_notes(resources: Mapping[str, str | None]) -> list[Message]:
    names = ", ".join(name for name in resources.values() if name)
    used = [Message("Resources: %(names)s.", {"names": names})] if names else []
    return used + missing_resources(resources)
