"""A fitted classifier, and its folder."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from annotator.text.messages import InputError
from classifier.engine.categories import Category
from classifier.engine.embedding import EmbeddingPart
from classifier.engine.metrics import Share
from classifier.engine.options import Options
from classifier.engine.parts import LinearPart, Part, SubtreePart, numbers
from classifier.engine.trees import Example, Tree, build_trees

FILE_NAME = "classifier.json"
FORMAT = 1
_BATCH = 2000
_ARRAYS = ("weights", "weights_without_embedding", "centres", "labels", "held_out")


@dataclass
class Report:
    """How a fit went. The curves are by step, and the learning curve holds (segments, accuracy)."""

    folds: int
    whole_programmes: bool
    possible_subtrees: int
    pool: int
    energy: list[float]
    effective_sample_size: list[float]
    learning_curve: list[tuple[int, float]]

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
        )


@dataclass(eq=False, repr=False)
class Classifier:
    """Log odds are `intercept` plus, for each part, its weight times its score less its centre.

    `labels` and `held_out` are the training segments' labels and cross-validated log odds, in their order.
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
    known_keys: list[str]
    report: Report

    @property
    def subtrees(self) -> SubtreePart:
        return cast(SubtreePart, self.parts["subtrees"])

    @property
    def accuracy(self) -> Share:
        """Cross-validated."""
        return Share(int(((self.held_out >= 0) == self.labels).sum()), len(self.labels))

    def light(self) -> "Classifier":
        """The nearest classifier that needs neither PyTorch nor spaCy, for hints in a web process."""
        parts = {name: part for name, part in self.parts.items() if name != "embedding"}
        options = replace(self.options, parser="fugashi", embedding="")
        weights, centres = self.weights_without_embedding, self.centres[: len(parts)]
        return replace(self, options=options, parts=parts, weights=weights, centres=centres)

    def trees(self, examples: Sequence[Example]) -> list[Tree]:
        return build_trees(examples, self.category, self.options.parser)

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
        return float(logit(positive_share) - logit(self.labels.mean()))

    def log_odds(self, trees: Sequence[Tree], positive_share: float | None = None) -> NDArray[np.float64]:
        return self.contributions(trees).sum(axis=1) + self.intercept + self.shift(positive_share)

    def predict(self, examples: Sequence[Example], positive_share: float | None = None) -> list[float]:
        """The probability that each is positive, by default at the class balance of the training data."""
        batches = (self.trees(examples[start : start + _BATCH]) for start in range(0, len(examples), _BATCH))
        return [score for trees in batches for score in expit(self.log_odds(trees, positive_share)).tolist()]

    def best_threshold(self, positive_share: float) -> float:
        """The score from which to accept for the best expected F1, were candidates like the training segments.

        For calibrated scores that is half of the best F1 itself (Lipton, Elkan and Naryanaswamy, 2014).
        """
        share = self.labels.mean()
        order = np.argsort(-self.held_out)
        scores = expit(self.held_out[order] + self.shift(positive_share))
        mass = np.where(self.labels[order], positive_share / share, (1 - positive_share) / (1 - share))
        hits = np.cumsum(mass * scores)
        return float((hits / (np.cumsum(mass) + hits[-1])).max())

    def save(self, folder: Path | str) -> None:
        values = {
            "format": FORMAT,
            "category": self.category.to_json(),
            "options": asdict(self.options),
            "parts": {name: part.to_json() for name, part in self.parts.items()},
            **{name: getattr(self, name).tolist() for name in _ARRAYS},
            **{name: getattr(self, name) for name in ("intercept", "known_keys")},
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
            if values["format"] == FORMAT:
                return cls._from_json(values)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise InputError("This classifier is damaged. Train it again, or restore it.", file=str(path)) from None
        raise InputError("This classifier was saved by a newer version of Togaki.", file=str(path))

    @classmethod
    def _from_json(cls, values: dict[str, Any]) -> "Classifier":
        category, options = Category.from_json(values["category"]), Options(**values["options"])
        stored = values["parts"]
        parts: dict[str, Part] = {"subtrees": SubtreePart.from_json(stored["subtrees"], options.shift_penalty)}
        if options.preset == "best":
            parts |= {kind: LinearPart.from_json(stored[kind], kind, category) for kind in ("context", "wording")}
        if options.embedding:
            parts["embedding"] = EmbeddingPart.from_json(stored["embedding"], options.embedding)
        labels = np.array(values["labels"], dtype=bool)
        if labels.all() or not labels.any():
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
            known_keys=[str(key) for key in values["known_keys"]],
            report=Report.from_json(values["report"]),
        )
