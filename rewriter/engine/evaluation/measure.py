"""A measure is a scorer and a threshold for missed references, and another pair for surplus candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple, Protocol

import numpy as np

from annotator.text.messages import InputError, Message
from annotator.text.progress import SILENT, Progress
from rewriter.engine import english

from .alignment import Alignment
from .embeddings import BERT_MODEL, Bert
from .grader import Grader
from .paraphrases import Paraphrases
from .rouge import Rouge
from .strict import Strict
from .sultan import Sultan

# A caption's reference sentences and a rewriter's sentences for it.
Sides = tuple[Sequence[str], Sequence[str]]


class Recipe(NamedTuple):
    """Each is a pair: for missed references, then for surplus candidates."""

    scorers: tuple[str, str]
    thresholds: tuple[float, float]


# Section 3.3 of the paper, whose "Sultan" scores came from the grader: so the two share thresholds.
ALIGNERS = {
    "paper": Recipe(("sultan", "rouge"), (0.99, 0.5)),
    "rouge": Recipe(("rouge", "rouge"), (0.5, 0.5)),
    "bert": Recipe(("bert", "bert"), (0.85, 0.8)),
    "sultan": Recipe(("sultan", "sultan"), (0.99, 0.9)),
    "grader": Recipe(("grader", "grader"), (0.99, 0.9)),
    # Ours, and always one to one.
    "strict": Recipe(("strict", "strict"), (1.0, 1.0)),
}
SCORERS = ("rouge", "bert", "sultan", "grader")


class Scorer(Protocol):
    name: str

    @property
    def resources(self) -> dict[str, str | None]:
        """The models and tables behind the scores. None stands for one that it had to do without."""

    def similarities(self, pairs: Sequence[tuple[str, str]], progress: Progress = SILENT) -> Sequence[float]:
        """A score of at most 1 for each (reference, candidate)."""


def similarity_matrices(scorer: Scorer, captions: Sequence[Sides], progress: Progress = SILENT) -> list[np.ndarray]:
    """A (references, candidates) matrix for each caption. Equal sentences score 1 without troubling the scorer."""
    pairs = list(
        {(a, b): None for references, candidates in captions for a in references for b in candidates if a != b}
    )
    known = dict(zip(pairs, scorer.similarities(pairs, progress) if pairs else (), strict=True))
    return [
        np.array([known.get((a, b), 1.0) for a in references for b in candidates], dtype=float).reshape(
            len(references), len(candidates)
        )
        for references, candidates in captions
    ]


@dataclass(frozen=True)
class Measure:
    aligner: str
    for_missed: Scorer
    for_surplus: Scorer
    thresholds: tuple[float, float]
    one_to_one: bool = False

    def align(self, references: Sequence[str], candidates: Sequence[str]) -> Alignment:
        return self.align_all([(references, candidates)])[0]

    def align_all(self, captions: Sequence[Sides], progress: Progress = SILENT) -> list[Alignment]:
        """Much faster than one caption at a time, for the aligners that parse or embed."""
        if any(isinstance(side, str) for sides in captions for side in sides):
            raise TypeError("references and candidates must be lists of sentences, not one text")
        for_missed = similarity_matrices(self.for_missed, captions, progress)
        same = self.for_surplus is self.for_missed
        for_surplus = for_missed if same else similarity_matrices(self.for_surplus, captions)
        return [
            Alignment.from_scores(first, second, self.thresholds, self.one_to_one)
            for first, second in zip(for_missed, for_surplus, strict=True)
        ]

    def describe(self) -> dict[str, Any]:
        """What must be stored beside a score for it to mean anything."""
        return {
            "aligner": self.aligner,
            "thresholds": {"missed": self.thresholds[0], "surplus": self.thresholds[1]},
            "one_to_one": self.one_to_one,
            "resources": self.for_missed.resources | self.for_surplus.resources,
        }


def make_scorer(name: str, paraphrases: Paraphrases | None = None, bert_model: str = BERT_MODEL) -> Scorer:
    match name:
        case "strict":
            return Strict()
        case "sultan":
            return Sultan(paraphrases)
        case "grader":
            return Grader(paraphrases)
        case "bert":
            return Bert(bert_model)
    return Rouge()


def make_measure(
    aligner: str = "paper",
    *,
    thresholds: tuple[float | None, float | None] = (None, None),
    one_to_one: bool = False,
    paraphrases: Paraphrases | None = None,
    bert_model: str = BERT_MODEL,
) -> Measure:
    """One of `ALIGNERS`. `thresholds` are for missed and for surplus sentences; None takes the paper's."""
    if aligner not in ALIGNERS:
        raise InputError("%(name)s must be one of: %(choices)s.", name="aligner", choices=", ".join(ALIGNERS))
    if not all(threshold is None or 0 <= threshold <= 1 for threshold in thresholds):
        raise InputError("A threshold must be from 0 to 1.")
    recipe = ALIGNERS[aligner]
    scorers = {name: make_scorer(name, paraphrases, bert_model) for name in set(recipe.scorers)}
    missed, surplus = (
        default if given is None else given for given, default in zip(thresholds, recipe.thresholds, strict=True)
    )
    one_to_one = one_to_one or aligner == "strict"
    return Measure(aligner, scorers[recipe.scorers[0]], scorers[recipe.scorers[1]], (missed, surplus), one_to_one)


def usable_aligner(aligner: str) -> tuple[str, list[Message]]:
    """Without the English pipeline the default gives way to ROUGE, with notes that say so. Any other choice stands."""
    if aligner == "paper":
        try:
            english.require()
        except InputError as error:
            return "rouge", [Message("Scored with ROUGE alone."), error.message]
    return aligner, []


def missing_resources(resources: Mapping[str, str | None]) -> list[Message]:
    """What a reader must know about a score that was made with these resources."""
    if "paraphrases" in resources and resources["paraphrases"] is None:
        return [Message("No paraphrase table was used: words matched only by their spelling or lemma.")]
    if "parser" in resources and resources["parser"] is None:
        return [Message("The English pipeline is not installed, so a sentence with one more modifier did not match.")]
    return []


def summarise(alignments: Sequence[Alignment]) -> dict[str, float]:
    """The means over captions of AE, R_ug and R_og."""
    return {
        name: fmean(getattr(alignment, name) for alignment in alignments)
        for name in ("ae", "under_generation", "over_generation")
    }
