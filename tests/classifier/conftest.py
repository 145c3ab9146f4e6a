import csv
from importlib.resources import files
from pathlib import Path

import pytest

from annotator.corpus.segments import segment_of_sentences
from annotator.formats import read_cues, read_segments
from annotator.labelling.models import Mark
from annotator.labelling.storing import store_marks
from annotator.runs.services import start_training
from classifier.engine import Example, Options, fit
from tests.making import add_track

SAMPLES = Path(str(files("classifier") / "samples"))
# A small sampler, for tests that are about something else.
QUICK = {"particles": 40, "steps": 30, "pool": 600, "folds": 2}


@pytest.fixture(scope="session")
def samples():
    return SAMPLES


@pytest.fixture(scope="session")
def quick():
    return QUICK


@pytest.fixture(scope="session")
def read_examples():
    def read(path):
        segments = read_segments(path.name, path.read_bytes())
        return [Example(one.sentences, one.key, one.label == "positive", one.programme, one.id) for one in segments]

    return read


@pytest.fixture(scope="session")
def places(read_examples):
    return read_examples(SAMPLES / "places.jsonl")


@pytest.fixture(scope="session")
def best(places):
    return fit(places, options=Options(particles=100, steps=100, pool=3000))


@pytest.fixture
def marked(segments):
    """A project with the sample programmes and their marks."""
    rows = list(csv.DictReader((SAMPLES / "marks.csv").read_text("utf-8").splitlines()))
    categories = {category.name: category for category in segments.categories.all()}
    for path in sorted(SAMPLES.glob("*.srt")):
        sentences = list(add_track(segments, path.stem, read_cues(path.name, path.read_bytes())).sentence_set.all())
        marks = []
        for row in (row for row in rows if row["file"] == path.name):
            within = [one for one in sentences if float(row["start"]) - 0.05 <= one.start < float(row["end"])]
            fields = {"category": categories[row["category"]], "key": row["key"], "label": row["label"]}
            marks.append(Mark(**segment_of_sentences(within), **fields))
        store_marks(marks)
    return segments


@pytest.fixture
def train(run_jobs):
    def start(project, *, category=None, promote=True, **options):
        run = start_training(project, QUICK | options, category=category, promote=promote, by=None)
        run_jobs()
        run.refresh_from_db()
        return run

    return start
