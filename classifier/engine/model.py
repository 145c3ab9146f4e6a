"""A fitted classifier, and its folder."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray
from scipy.special import expit, logit

from annotator.text.messages import InputError
from classifier.engine.calibration import best_threshold
from classifier.engine.categories import CATEGORIES, Category
from classifier.engine.embedding import EmbeddingPart
from classifier.engine.extents import Extents
from classifier.engine.metrics import Confusion, Retrieval
from classifier.engine.options import DEFAULT_POSITIVE_SHARE, Options
from classifier.engine.parts import LinearPart, Part, SubtreePart, numbers
from classifier.engine.setting import in_setting
from classifier.engine.transcript import ParsedTranscript, Utterance
from classifier.engine.trees import Example, Tree, build_trees
from classifier.engine.words import normalise

FILE_NAME = "classifier.json"
FORMAT = 2
_BATCH = 2000
_ARRAYS = ("weights", "weights_without_embedding", "centres", "labels", "held_out", "mass", "own", "candidates")


@dataclass
class Report:
    """How a fit went. `scanned` counts its finished programmes.

    The sampler's curves are by step. The learning curve holds (positives, F1) if those have positives, or else
    (segments, accuracy).
    """

    folds: int
    whole_programmes: bool
    possible_subtrees: int
    pool: int
    energy: list[float]
    effective_sample_size: list[float]
    learning_curve: list[tuple[int, float]]
    scanned: int

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Report":
        return cls(
            int(values["folds"]),
            bool(values["whole_programmes"]),
            int(values["possible_subtrees"]),
            int(values["pool"]),
            [float(value) for value in values["energy"]],
            [float(value) for value in values["effective_sample_size"]],
            [(int(size), float(accuracy)) for size, accuracy in values["learning_curve"]],
            int(values["scanned"]),
        )


@dataclass(eq=False, repr=False)
class Classifier:
    """Log odds are `intercept` plus, for each part, its weight times its score less its centre.

    `labels` and `held_out` are the training segments' labels and cross-validated log odds, in their order. `mass` is
    how much each counted in the calibration, `own` is false for the starter's, and `candidates` for those that a scan
    would not meet. A classifier has `extents` if it learnt from programmes, and `knows_share` if any was finished.
    """

    category: Category
    options: Options
    parts: dict[str, Part]
    weights: NDArray[np.float64]
    weights_without_embedding: NDArray[np.float64]
    centres: NDArray[np.float64]
    intercept: float
    labels: NDArray[np.bool_]
    held_out: NDArray[np.float64]
    mass: NDArray[np.float64]
    own: NDArray[np.bool_]
    candidates: NDArray[np.bool_]
    knows_share: bool
    extents: Extents | None
    known_keys: list[str]
    report: Report

    @property
    def subtrees(self) -> SubtreePart:
        return cast(SubtreePart, self.parts["subtrees"])

    @property
    def confusion(self) -> Confusion:
        """Of its own segments, cross-validated, as if half of them were positive."""
        return Confusion.of(self.held_out[self.own] + self.shift(0.5) >= 0, self.labels[self.own])

    @property
    def scanned(self) -> NDArray[np.bool_]:
        """The segments of its own finished programmes."""
        return self.own & (self.mass > 0) & self.knows_share

    def held_out_scan(self, positive_share: float, threshold: float) -> Retrieval:
        """What a scan finds in those programmes, each by a fit that left it out."""
        said = self.candidates & (expit(self.held_out + self.shift(positive_share)) >= threshold)
        return Retrieval.of(said[self.scanned], self.labels[self.scanned])

    @property
    def share(self) -> float:
        """Of positives, at which the probabilities hold."""
        return float(np.average(self.labels, weights=self.mass))

    @property
    def usual_share(self) -> float:
        """Of positives among a scan's candidates."""
        return self.share if self.knows_share else DEFAULT_POSITIVE_SHARE

    def light(self) -> "Classifier":
        """The nearest classifier that needs neither PyTorch nor spaCy, for hints in a web process."""
        parts = {name: part for name, part in self.parts.items() if name != "embedding"}
        options = replace(self.options, parser="fugashi", embedding="")
        weights, centres = self.weights_without_embedding, self.centres[: len(parts)]
        return replace(self, options=options, parts=parts, weights=weights, centres=centres)

    def trees(self, examples: Sequence[Example]) -> list[Tree]:
        if not self.extents:
            return build_trees(examples, self.category, self.options.parser)
        trees = []
        for example in examples:
            transcript = ParsedTranscript(list(map(Utterance, example.sentences)), self.category, self.options.parser)
            mention = transcript.mention_of(normalise(example.key), 0, len(transcript) - 1)
            trees.append(in_setting(transcript, mention) if mention else Tree([], example.key))
        return trees

    def contributions(self, trees: Sequence[Tree]) -> NDArray[np.float64]:
        """What each part adds to the log odds. Shape (trees, parts)."""
        scores = np.column_stack([part.scores(trees) for part in self.parts.values()])
        return (scores - self.centres) * self.weights

    def shift(self, positive_share: float | None) -> float:
        """What to add to log odds where this share of segments is positive, and not the training data's."""
        if positive_share is None:
            return 0.0
        if not 0 < positive_share < 1:
            raise ValueError("positive_share must be more than 0 and less than 1")
        return float(logit(positive_share) - logit(self.share))

    def log_odds(self, trees: Sequence[Tree], positive_share: float | None = None) -> NDArray[np.float64]:
        return self.contributions(trees).sum(axis=1) + self.intercept + self.shift(positive_share)

    def predict(self, examples: Sequence[Example], positive_share: float | None = None) -> list[float]:
        """The probability that each is positive, by default at the class balance of the training data."""
        batches = map(self.trees, chunked(examples, _BATCH))
        return [score for trees in batches for score in expit(self.log_odds(trees, positive_share)).tolist()]

    def best_threshold(self, positive_share: float) -> float:
        """The score from which to accept for the best expected F1, were candidates like the training segments."""
        mass = np.where(self.labels, positive_share / self.share, (1 - positive_share) / (1 - self.share))
        return best_threshold(expit(self.held_out + self.shift(positive_share)), mass * self.mass)

    def save(self, folder: Path | str) -> None:
        values = {
            "format": FORMAT,
            "category": self.category.to_json(),
            "options": asdict(self.options),
            "parts": {name: part.to_json() for name, part in self.parts.items()},
            **{name: getattr(self, name).tolist() for name in _ARRAYS},
            **{name: getattr(self, name) for name in ("intercept", "knows_share", "known_keys")},
            "extents": self.extents and self.extents.weights,
            "report": asdict(self.report),
        }
        Path(folder).mkdir(parents=True, exist_ok=True)
        # Renamed into place, so that a full disk or a kill never leaves half a model over a whole one.
        unfinished = Path(folder) / f"{FILE_NAME}.part"
        unfinished.write_text(json.dumps(values, ensure_ascii=False), "utf-8")
        unfinished.replace(Path(folder) / FILE_NAME)

    @classmethod
    def load(cls, folder: Path | str) -> "Classifier":
        path = Path(folder) / FILE_NAME
        if not path.is_file():
            raise InputError("This folder holds no classifier: %(name)s is missing.", name=FILE_NAME, file=str(folder))
        try:
            values = json.loads(path.read_bytes())
            if values["format"] in (1, FORMAT):
                return cls._from_json(values if values["format"] == FORMAT else _from_format_1(values))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise InputError("This classifier is damaged. Train it again, or restore it.", file=str(path)) from None
        raise InputError("This classifier was saved by a newer version of Togaki.", file=str(path))

    @classmethod
    def _from_json(cls, values: dict[str, Any]) -> "Classifier":
        category, options = Category.from_json(values["category"]), Options(**values["options"])
        stored = values["parts"]
        parts: dict[str, Part] = {"subtrees": SubtreePart.from_json(stored["subtrees"], options.shift_penalty)}
        extents = None if values["extents"] is None else Extents.from_json(values["extents"])
        for kind in options.linear_parts(extents is not None):
            parts[kind] = LinearPart.from_json(stored[kind], kind, category)
        if options.embedding:
            parts["embedding"] = EmbeddingPart.from_json(stored["embedding"], options.embedding)
        labels = np.array(values["labels"], dtype=bool)
        mass = numbers(values["mass"], len(labels))
        if mass.min(initial=0) < 0 or not (mass[labels].any() and mass[~labels].any()):
            raise ValueError("one class only")
        return cls(
            category=category,
            options=options,
            parts=parts,
            weights=numbers(values["weights"], len(parts)),
            weights_without_embedding=numbers(
                values["weights_without_embedding"], len(parts) - bool(options.embedding)
            ),
            centres=numbers(values["centres"], len(parts)),
            intercept=float(numbers([values["intercept"]], 1)[0]),
            labels=labels,
            held_out=numbers(values["held_out"], len(labels)),
            mass=mass,
            own=numbers(values["own"], len(labels)).astype(bool),
            candidates=numbers(values["candidates"], len(labels)).astype(bool),
            knows_share=bool(values["knows_share"]),
            extents=extents,
            known_keys=[str(key) for key in values["known_keys"]],
            report=Report.from_json(values["report"]),
        )


def _from_format_1(values: dict[str, Any]) -> dict[str, Any]:
    """Format 1 learnt from segments alone. The rules that it lacks find key terms, and change no probability."""
    shipped = CATEGORIES.get(values["category"]["name"])
    rules = {name: sorted(getattr(shipped, name, ())) for name in ("divisions", "linked", "titles")}
    everything = [1] * len(values["labels"])
    return values | {
        "category": rules | values["category"],
        "report": values["report"] | {"scanned": 0},
        "mass": everything,
        "own": everything,
        "candidates": everything,
        "knows_share": False,
        "extents": None,
    }
