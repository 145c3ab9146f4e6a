import pytest

from annotator.review import batches
from annotator.review.batches import accept_above, undo_batch
from annotator.review.models import Decision, Entry
from annotator.review.precision import estimates
from annotator.review.queue import Selection, next_suggestions
from annotator.review.results import training_examples
from annotator.review.services import accept_suggestion, edit_suggestion, reject_suggestion
from annotator.text.messages import InputError
from tests.review.making import NARRATION, track_of

PASSAGES = [(1, 3, "京都", 0.9), (5, 6, "奈良", 0.8), (7, 7, "東京", 0.3)]


def test_a_batch_is_marked_trains_nothing_and_can_be_undone(stage, cast, run_jobs, monkeypatch):
    monkeypatch.setattr(batches, "ROWS_A_TRANSACTION", 1)
    kyoto, nara, tokyo = stage.suggest(*PASSAGES)
    batch = accept_above(kyoto.run, 0.8, by=cast.editor)
    [late] = stage.suggest(PASSAGES[0], run=kyoto.run, track=track_of(stage.project, NARRATION, "Later"))
    stage.project.jobs.filter(kind="runs.scan").delete()
    run_jobs()
    assert set(Entry.objects.values_list("key", "bulk", "approver__username")) == {
        ("京都", True, "editor"),
        ("奈良", True, "editor"),
    }
    assert stage.waiting() == [tokyo, late]
    assert not list(training_examples(stage.project, stage.category))

    own = accept_suggestion(tokyo, by=cast.editor)
    undo_batch(batch, by=cast.manager)
    run_jobs()
    assert (batch.count, list(Decision.objects.all())) == (2, [own])
    assert stage.waiting() == [kyoto, nara, late]
    with pytest.raises(InputError, match="already been undone"):
        undo_batch(batch, by=cast.editor)


def test_a_batch_spares_what_was_decided_meanwhile_and_doubles_nothing(stage, cast, run_jobs):
    kyoto, nara, *_ = stage.suggest(*PASSAGES, (2, 3, "京都", 0.85))
    accept_above(kyoto.run, 0.5, by=cast.editor)
    accept_above(kyoto.run, 0.5, by=cast.manager)
    reject_suggestion(nara, by=cast.editor)
    run_jobs()
    assert list(Entry.objects.values_list("key", "score")) == [("京都", 0.9)]


def test_a_batch_that_is_undone_before_it_runs_accepts_nothing(stage, cast, run_jobs):
    waiting = stage.suggest(*PASSAGES)
    undo_batch(accept_above(waiting[0].run, 0, by=cast.editor), by=cast.editor)
    run_jobs()
    assert stage.waiting() == waiting


def test_an_empty_range_is_refused(stage, cast):
    with pytest.raises(InputError, match=r"0\.95 or more"):
        accept_above(stage.suggest(*PASSAGES)[0].run, 0.95, by=cast.editor)


def test_the_estimate_comes_from_the_random_sample_and_not_from_the_top_of_the_queue(captions, cast):
    """The best third are right and the rest wrong, so the top of the queue would promise 100%."""
    run = captions.run()
    track = track_of(captions.project, ["A dog runs."] * 150, "Long")
    captions.describe(*[(["A dog runs."], 1 - n / 300, []) for n in range(150)], run=run, track=track)
    for n, row in enumerate(run.waiting.order_by("pk")):  # lots that spread evenly, in place of luck
        run.waiting.filter(pk=row.pk).update(lot=n * 0.618034 % 1)

    def review(count, **filters):
        for one in next_suggestions(
            Selection(captions.project, captions.project.task, **filters), count, by=cast.editor
        ):
            if one.score > 1 - 50 / 300:
                accept_suggestion(one, by=cast.editor)
            else:
                edit_suggestion(one, sentences=["A cat runs."], by=cast.editor)

    review(10)
    review(3, order="random", programme=track.programme)
    review(3, order="random", min_score=0.9)
    [before] = estimates(run, [0.5])
    assert (before.precision, before.sampled, before.others) == (None, 0, 16)

    review(40, order="random", min_score=0.5)
    after, wider = estimates(run, [0.5, 0.4])
    truth = sum(one.score > 1 - 50 / 300 for one in captions.waiting()) / after.waiting
    assert after.sampled >= 35
    assert after.low < truth < after.high < 0.6
    assert wider.sampled == 0
