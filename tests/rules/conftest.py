from pathlib import Path

import pytest

import rewriter
from annotator import formats
from annotator.labelling.models import Description
from annotator.labelling.storing import store_descriptions
from rewriter.engine import english
from rewriter.engine.rules import RuleRewriter
from tests.making import add_track


@pytest.fixture(scope="session")
def pipeline():
    if not english.is_available():
        pytest.skip("the English pipeline is not installed")


@pytest.fixture(scope="session")
def rewrite(pipeline):
    return lambda caption: RuleRewriter().rewrite([caption])[0]


@pytest.fixture
def add_video(descriptions):
    """`add_video({caption: sentences, or None for no description}, is_test=...)` gives the video's cues."""

    def add(captions, project=descriptions, **fields):
        cues = [formats.Cue(5.0 * n, 5.0 * n + 4, text, text) for n, text in enumerate(captions)]
        track = add_track(project, "A video", cues, **fields)
        rows = list(track.cues.all())
        described = [cue for cue in rows if captions[cue.text] is not None]
        store_descriptions(project, [Description(track=track, cue=c, sentences=captions[c.text]) for c in described])
        return rows

    return add


@pytest.fixture
def add_samples(add_video):
    """`add_samples(n)` adds the first n sample videos, four described captions each."""
    path = Path(rewriter.__file__).parent / "samples" / "described.jsonl"
    pairs = formats.read_pairs(path.name, path.read_bytes())

    def add(videos):
        for first in range(0, 4 * videos, 4):
            add_video({pair.caption: pair.sentences for pair in pairs[first : first + 4]})

    return add
