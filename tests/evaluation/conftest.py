import pytest
from django.utils import timezone

from annotator.runs import archives
from rewriter.heldout import HeldOut, write_held_out, write_trained_on


@pytest.fixture
def add_run(descriptions, tmp_path):
    """`add_run([(reference, rewrite), ...])` is a ready run that held out those captions, each in its own video."""

    def add(sides, project=descriptions):
        number = project.runs.count() + 1
        run = project.runs.create(number=number, preset="rules", options={"seed": 0}, ready_at=timezone.now())
        folder = tmp_path / str(run.key)
        folder.mkdir()
        rows = [
            HeldOut(
                None, video, " ".join(reference) or "A title.", ["Cooking", "Diving"][video % 2], reference, new, 0.5
            )
            for video, (reference, new) in enumerate(sides)
        ]
        write_held_out(folder, rows)
        write_trained_on(folder, [])
        archives.pack(run, folder)
        return run

    return add


@pytest.fixture
def without_parser(monkeypatch):
    monkeypatch.setenv("TOGAKI_ENGLISH_PIPELINE", "absent_pipeline")
