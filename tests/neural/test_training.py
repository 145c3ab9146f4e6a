from itertools import pairwise

import pytest

from annotator.text.messages import InputError
from rewriter.engine import english, teaching, training
from rewriter.engine.interface import Example


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


@pytest.fixture(scope="module")
def few(examples):
    return examples[:50]


@pytest.fixture(scope="module")
def whole_run(fit_pointer, few, recorder):
    progress = recorder()
    return *fit_pointer(few, progress, epochs=3), progress


def test_curves_and_progress_are_reported_as_it_goes(whole_run):
    _, summary, progress = whole_run
    assert [x for x, _ in progress.curves["ae"]] == [1, 2, 3]
    assert progress.curves["loss"][-1][1] < progress.curves["loss"][0][1]
    assert (progress.shares[0], progress.shares[-1]) == (0, 1)
    assert all(-1e-9 <= later - earlier < 0.1 for earlier, later in pairwise(progress.shares))
    assert (summary["pairs"], summary["development_pairs"], summary["epochs"]) == (45, 5, 3)


def test_the_seed_decides_the_model(whole_run, fit_pointer, few):
    assert weights(fit_pointer(few, epochs=3)[0]) == weights(whole_run[0])
    assert weights(fit_pointer(few, epochs=3, seed=1)[0]) != weights(whole_run[0])


@pytest.mark.parametrize("stop_at", [0.15, 0.8])
def test_a_killed_run_resumes_and_ends_with_the_same_model(
    whole_run, fit_pointer, few, recorder, tmp_path, monkeypatch, stop_at
):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(recorder.Killed):
        fit_pointer(few, recorder(stop_at), checkpoints=tmp_path, epochs=3)
    progress = recorder()
    folder, _ = fit_pointer(few, progress, checkpoints=tmp_path, epochs=3)
    assert len(progress.curves["loss"]) < len(whole_run[2].curves["loss"])
    assert weights(folder) == weights(whole_run[0])
    assert not list(tmp_path.iterdir())


def test_the_checkpoint_of_other_data_is_ignored(whole_run, fit_pointer, few, unseen, recorder, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(recorder.Killed):
        fit_pointer(unseen, recorder(0.2), checkpoints=tmp_path, epochs=3)
    assert weights(fit_pointer(few, checkpoints=tmp_path, epochs=3)[0]) == weights(whole_run[0])


def test_it_stops_early_and_keeps_the_last_good_epoch(fit_pointer, few, recorder, monkeypatch):
    seen = []

    def worsening(trainer):
        seen.append(trainer.weights[-1].detach().clone())
        return [[0.5], [0.9], [0.7], [0.6], [0.5], [0.4]][len(seen) - 1], 1.0

    monkeypatch.setattr(training.Trainer, "_rewrite_development", worsening)
    progress = recorder()
    folder, summary = fit_pointer(few[:25], progress, epochs=7)
    assert (summary["epochs"], summary["kept_epoch"], summary["development_ae"]) == (6, 2, 0.9)
    assert "Stopped early" in progress.lines[-1]
    assert [weight.cpu().numpy().tobytes() in weights(folder) for weight in seen] == [False, True, *[False] * 4]


def test_pretraining_is_mixed_in_first_and_then_left_out(fit_pointer, few, unseen, monkeypatch):
    sizes = []
    lesson = training.Trainer._lesson

    def counted(trainer):
        batches = lesson(trainer)
        sizes.append(sum(map(len, batches)))
        return batches

    monkeypatch.setattr(training.Trainer, "_lesson", counted)
    _, summary = fit_pointer(few, pretraining=unseen[:10], tags="true", coverage=True)
    assert sizes == [55, 55, 45]
    assert summary["pretraining_pairs"] == 10


def test_unusable_pairs_are_left_out_aloud(fit_pointer, few, recorder):
    odd = [Example(caption, ["He runs."], "video 0") for caption in ("", "走る。", "He runs and " * 200)]
    progress = recorder()
    fit_pointer(few + odd, progress)
    assert progress.lines[0].startswith("Left out 3 pairs")
    with pytest.raises(InputError, match="English"):
        fit_pointer([Example("走る。", [], f"video {number}") for number in range(30)])


@pytest.mark.skipif(not english.is_available(), reason="the English pipeline is not installed")
def test_the_rules_describe_more_captions_but_none_from_a_held_out_video(few, recorder, monkeypatch):
    held_out = [Example("He waves.", ["He waves."], "secret")]
    undescribed = [Example("A cook smiles and bows.", [], "open"), Example("He sits.", [], "secret"), few[0]]
    assert teaching.taught_by_rules(undescribed, few, held_out, 0, recorder()) == [
        Example("A cook smiles and bows.", ["A cook smiles.", "A cook bows."], "open")
    ]
    monkeypatch.setattr(teaching, "ENOUGH_PAIRS", len(few))
    assert teaching.taught_by_rules(undescribed, few, held_out, 0, recorder()) == []


def test_it_trains_without_the_english_pipeline(fit_pointer, few, recorder, monkeypatch):
    monkeypatch.setenv("TOGAKI_ENGLISH_PIPELINE", "absent")
    progress = recorder()
    _, summary = fit_pointer(few, progress, undescribed=[Example("A cook bows.", [])])
    assert summary["pretraining_pairs"] == 0
    assert "undescribed captions were not used" in progress.lines[0]
