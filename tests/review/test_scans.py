"""How scans are cut up and what they replace, with a model that finds the same two places everywhere."""

import pytest

from annotator.corpus.publishing import tracks_published
from annotator.corpus.segments import segment_of_sentences, sentences_of
from annotator.jobs.models import Job, State
from annotator.jobs.running import run_job
from annotator.review.queue import Selection, next_suggestions
from annotator.review.services import accept_suggestion, undo_decision
from annotator.runs import scanning
from annotator.runs.interface import segment_app
from annotator.runs.models import Suggestion
from annotator.runs.services import promote_run, start_scan
from annotator.search.models import Document, DocumentKind
from annotator.text.messages import InputError
from tests.review.making import NARRATION, track_of


@pytest.fixture(autouse=True)
def scanned(monkeypatch):
    """Each (run, track) that the model was asked about."""
    asked = []

    def suggest(run, tracks, progress):
        if run.preset == "damaged":
            raise InputError("Saved.")
        for track in tracks:
            asked.append((run, track))
            for at, key in ((1, "京都"), (5, "奈良")):
                place = segment_of_sentences(sentences_of(track)[at : at + 1])
                yield Suggestion(**place, run=run, key=key, score=1 / at, evidence={"run": run.number})

    monkeypatch.setattr(segment_app(), "suggest", suggest)
    return asked


def keys(run, track):
    return sorted(run.suggestions.filter(track=track).values_list("key", flat=True))


def test_promoted_run_drops_what_was_not_decided_and_going_back_doubles_nothing(stage, run_jobs):
    test = track_of(stage.project, NARRATION, "Test", is_test=True)
    promote_run(old := stage.run(), by=None)
    run_jobs()
    decision = accept_suggestion(old.suggestions.get(track=stage.track, key="京都"), by=None)
    start_scan(other := stage.run(stage.project.categories.last()), by=None)
    promote_run(new := stage.run(), by=None)
    run_jobs()
    assert keys(old, stage.track) == ["京都"]
    assert keys(old, test) == keys(new, stage.track) == keys(other, stage.track) == ["京都", "奈良"]
    decision.refresh_from_db()
    assert decision.suggestion.evidence == {"run": old.number}
    indexed = Document.objects.filter(pk__range=DocumentKind.SUGGESTION.ids(stage.project.pk))
    assert indexed.count() == Suggestion.objects.count()

    promote_run(old, by=None)
    run_jobs()
    undo_decision(decision, by=None)
    assert [one.key for one in stage.waiting(run=old) if one.track == stage.track] == ["京都", "奈良"]
    assert keys(new, stage.track) == []


def test_run_that_scanned_before_its_promotion_drops_all_but_what_is_on_screen(stage, cast, run_jobs, scanned):
    old, new = stage.run(), stage.run()
    promote_run(old, by=None)
    start_scan(new, by=None)
    run_jobs()
    assert keys(old, stage.track) == keys(new, stage.track) == ["京都", "奈良"]
    [shown] = next_suggestions(Selection(stage.project, "segments"), by=cast.editor)
    promote_run(new, by=None)
    run_jobs()
    assert (list(old.suggestions.all()), len(scanned)) == ([shown], 2)


def test_new_programme_is_scanned_alone_during_a_scan_which_a_promotion_cancels(stage, monkeypatch):
    monkeypatch.setattr(scanning, "FIRST_TRACKS", 1)
    monkeypatch.setattr(scanning, "LEAST_TRACKS_A_PART", 2)
    ids = [stage.track.pk, *(track_of(stage.project, NARRATION, str(n)).pk for n in range(3))]
    whole = start_scan(stage.run(), by=None)
    run_job(whole.pk)
    late = track_of(stage.project, NARRATION, "Late")
    tracks_published.send(None, project=stage.project, track_ids=[late.pk])
    run_job(Job.objects.get(kind="runs.scan", state=State.QUEUED).pk)
    parts = [(job.parameters["tracks"], job.is_quick) for job in Job.objects.exclude(parent=None).order_by("pk")]
    assert parts == [(ids[:1], True), (ids[1:3], False), (ids[3:], False), ([late.pk], True)]

    stage.project.runs.update(is_promoted=True)
    promote_run(stage.project.runs.create(number=9, category=stage.category, ready_at=whole.created_at), by=None)
    assert list(Job.objects.values_list("state", flat=True)) == [State.QUEUED, State.CANCELLED, State.CANCELLED]


@pytest.mark.parametrize("preset", ["best", "damaged"])
def test_two_categories_share_a_pass_but_not_a_fault(stage, run_jobs, scanned, preset):
    second = track_of(stage.project, NARRATION, "Second")
    place, person = (stage.run(category) for category in stage.project.categories.all())
    stage.project.runs.filter(pk=person.pk).update(preset=preset)
    jobs = [start_scan(run, by=None) for run in (place, person)]
    for job in jobs:
        run_job(job.pk)
    run_jobs(allow_failure=True)
    runs, state = ([place, person], State.FINISHED) if preset == "best" else ([place], State.FAILED)
    assert scanned == [(run, track) for track in (stage.track, second) for run in runs]
    assert [Job.objects.get(pk=job.pk).state for job in jobs] == [State.FINISHED, state]
