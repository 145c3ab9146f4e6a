"""The model-labelled Japanese data that the classifier's benchmarks read."""

from pathlib import Path

from annotator.formats import read_cues, read_segments
from annotator.text.sentences import Sentence, join_cues
from classifier.engine import Example

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "ja"


def examples(name: str) -> list[Example]:
    segments = read_segments(name, (DATA / name).read_bytes())
    return [Example(one.sentences, one.key, one.label == "positive", one.programme, one.id) for one in segments]


def programmes() -> dict[str, list[Sentence]]:
    paths = sorted((DATA / "programmes").glob("*.srt"))
    return {path.stem: join_cues(read_cues(path.name, path.read_bytes())) for path in paths}
