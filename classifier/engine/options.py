"""Every setting of a fit, with the paper's value as its default where the paper gives one."""

from dataclasses import dataclass, field, fields
from typing import Any

from annotator.text.messages import InputError, gettext_noop
from classifier.engine.parsing import PARSERS

PRESETS = ("best", "paper", "adaboost")
FEWEST_OF_EACH = 5  # Positive segments, and negative ones, that a fit needs.
DEFAULT_POSITIVE_SHARE = 0.2  # Of a scan's candidates, for a classifier that has seen no finished programme.
DEFAULT_EMBEDDING = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def _number(default: float, least: float, most: float, summary: str) -> Any:
    return field(default=default, metadata={"least": least, "most": most, "summary": summary})


@dataclass(frozen=True)
class Options:
    preset: str = "best"
    parser: str = "fugashi"
    embedding: str = ""  # A sentence-embedding model's hub name or folder, for `best`.
    seed: int = _number(0, 0, 2**32 - 1, gettext_noop("Random seed"))
    nodes: int = _number(3, 1, 12, gettext_noop("Most nodes in a subtree, the key included"))
    particles: int = _number(500, 1, 5000, gettext_noop("Particles (M)"))
    steps: int = _number(500, 1, 5000, gettext_noop("Steps (T)"))
    shift_penalty: float = _number(0.5, 0, 1, gettext_noop("Penalty for a shift of one sentence (C)"))
    depth_penalty: float = _number(0.9, 0.1, 1, gettext_noop("Penalty for a node's depth (C1)"))
    distance_penalty: float = _number(0.95, 0.5, 1, gettext_noop("Penalty for the distance between nodes (C2)"))
    threshold_floor: float = _number(0.5, 0, 0.99, gettext_noop("Similarity that a match must exceed"))
    beta: float = _number(0.7, 0, 100, gettext_noop("Inverse temperature, multiplied by t + 1"))
    step_size: float = _number(0.1, 0.001, 1, gettext_noop("Share of the AdaBoost step that is proposed"))
    alpha_deviation: float = _number(0.1, 0.001, 10, gettext_noop("Standard deviation of a weak learner's weight"))
    pool: int = _number(20_000, 10, 200_000, gettext_noop("Subtrees drawn from the prior"))
    equal_shares: float = _number(1.0, 0, 1, gettext_noop("Share of the pool that positives give equally"))
    folds: int = _number(5, 2, 20, gettext_noop("Folds for calibration and scores"))

    def __post_init__(self) -> None:
        for name, choices in (("preset", PRESETS), ("parser", PARSERS)):
            if getattr(self, name) not in choices:
                raise InputError("%(option)s must be one of: %(choices)s.", option=name, choices=", ".join(choices))
        for option in NUMBERS:
            value, least, most = getattr(self, option.name), option.metadata["least"], option.metadata["most"]
            if not isinstance(value, (int, type(option.default))) or not least <= value <= most:
                raise InputError(
                    "%(option)s must be a number from %(least)s to %(most)s.",
                    option=option.name,
                    least=least,
                    most=most,
                )
        if self.embedding and self.preset != "best":
            raise InputError("An embedding model works only with the preset best.")

    def linear_parts(self, for_mentions: bool) -> tuple[str, ...]:
        """Segments that stand alone have no setting."""
        return () if self.preset != "best" else ("context", "wording", "setting")[: 2 + for_mentions]

    @property
    def penalties(self) -> tuple[float, float]:
        return self.depth_penalty, self.distance_penalty


NUMBERS = [option for option in fields(Options) if option.metadata]
