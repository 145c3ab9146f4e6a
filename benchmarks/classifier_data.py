"""The model-labelled Japanese data that the classifier's benchmarks read."""

from pathlib import Path

from annotator.formats import read_cues, read_segments
from annotator.text.sentences import JoinedSentence, join_cues
from classifier.engine import Example
from classifier.engine.metrics import Retrieval

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "ja"


def examples(name: str) -> list[Example]:
    segments = read_segments(name, (DATA / name).read_bytes())
    return [Example(one.sentences, one.key, one.label == "positive", one.programme, one.id) for one in segments]


def programmes() -> dict[str, list[JoinedSentence]]:
    paths = sorted((DATA / "programmes").glob("*.srt"))
    return {path.stem: join_cues(read_cues(path.name, path.read_bytes())) for path in paths}


def overlap(one: tuple[float, float], other: tuple[float, float]) -> float:
    """The share of two stretches' union that both cover."""
    return max(0.0, min(one[1], other[1]) - max(one[0], other[0])) / (max(one[1], other[1]) - min(one[0], other[0]))


def figures(scan: Retrieval) -> dict[str, float]:
    values = {"f1": scan.f1, "precision": scan.precision.value, "recall": scan.recall.value}
    return {name: round(value, 3) for name, value in values.items()}
