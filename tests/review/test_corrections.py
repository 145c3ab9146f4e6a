import pytest

from annotator.review import batches
from annotator.review.models import Decision, Entry
from annotator.review.results import training_examples
from annotator.review.services import accept_suggestion, add_entry, correct_entry, undo_decision
from annotator.text.messages import InputError
from annotator.text.progress import Progress
from tests.review.making import NARRATION

KYOTO, NARA = (1, 3, "京都", 0.9), (5, 6, "奈良", 0.6)


@pytest.fixture
def entry(stage, cast):
    return accept_suggestion(stage.suggest(KYOTO)[0], by=cast.editor).entry


def test_a_corrected_entry_keeps_its_id_and_is_found_by_its_new_words(stage, entry, cast, api):
    client, root = api(cast.manager), f"/api/projects/{stage.project.pk}"
    answer = client.patch(f"{root}/entries/{entry.pk}/", {"sentences": ["清水の舞台。"], "span": [1, 2]}).json()
    assert (answer["id"], answer["text"], answer["end"], answer["score"]) == (entry.pk, "清水の舞台。", 14, 0.9)
    assert list(Decision.objects.values_list("verdict", "by__username")) == [("edit", "manager")]
    assert answer["approver"] == "manager"
    assert client.get(f"{root}/search/?q=舞台").json()["count"] == 1


def test_the_text_follows_the_boundaries_until_it_is_reworded(entry, cast):
    assert correct_entry(entry, span=(0, 1), by=cast.editor).wording == "\n".join(NARRATION[:2])
    assert correct_entry(entry, span=(1, 3), by=cast.editor).decision.verdict == "accept"
    correct_entry(entry, sentences=["古都。"], by=cast.editor)
    assert correct_entry(entry, span=(1, 1), by=cast.editor).wording == "古都。"


def test_a_correction_that_changes_nothing_keeps_the_approver(entry, cast):
    assert correct_entry(entry, key="京都", span=(1, 3), by=cast.manager).approver == cast.editor


def test_a_moved_entry_reopens_what_it_left_and_closes_what_it_reached(stage, cast):
    kyoto, nara = stage.suggest(KYOTO, NARA)
    added = add_entry(stage.track, (1, 3), category=stage.category, key="京都", by=cast.editor).entry
    assert stage.waiting() == [nara]
    assert correct_entry(added, span=(5, 6), key="奈良", by=cast.editor).decision.verdict == "add"
    assert stage.waiting() == [kyoto]


@pytest.mark.parametrize("wrong", [{"key": ""}, {"sentences": []}, {"span": (3, 1)}, {"span": (5, 6), "key": "奈良"}])
def test_a_bad_or_doubling_correction_changes_nothing(stage, entry, cast, wrong):
    add_entry(stage.track, (5, 6), category=stage.category, key="奈良", by=cast.editor)
    before = list(Entry.objects.values())
    with pytest.raises(InputError):
        correct_entry(entry, **wrong, by=cast.editor)
    assert list(Entry.objects.values()) == before


def test_a_correction_does_not_bring_back_an_undone_entry(entry, cast):
    undo_decision(entry.decision, by=cast.manager)
    with pytest.raises(InputError, match="undone"):
        correct_entry(entry, key="都", by=cast.editor)


def test_a_corrected_entry_teaches_and_outlives_an_undo_of_its_batch_that_has_begun(stage, cast, run_jobs):
    class CorrectMeanwhile(Progress):
        def step(self, *_):
            correct_entry(Entry.objects.get(key="京都"), key="都", by=cast.editor)

    batch = batches.accept_above(stage.suggest(KYOTO, NARA)[0].run, 0.5, by=cast.editor)
    run_jobs()
    batches.empty(batch, CorrectMeanwhile())
    assert list(Entry.objects.values_list("key", "bulk")) == [("都", False)]
    assert [example.key for example in training_examples(stage.project, stage.category)] == ["都"]


def test_an_editor_corrects_a_passage_on_its_page(stage, entry, cast, pages):
    client, root = pages(cast.editor), f"/projects/{stage.project.pk}"
    address = f"{root}/entries/{entry.pk}/"
    for listing in ("entries/", "review/decisions/", f"programmes/{stage.track.programme_id}/timeline/"):
        assert address in client.get(f"{root}/{listing}").text
    typed = {"key": "古都", "first": 3, "last": 2, "wording": "\r\n".join(NARRATION[1:4])}
    assert "古都" in client.post(address, typed).text
    assert client.post(address, typed | {"first": 1}).url.endswith("#line-1")
    assert Entry.objects.values_list("key", "wording").get() == ("古都", "\n".join(NARRATION[1:3]))
    assert pages(cast.researcher).get(address).status_code == 403


def test_a_description_is_corrected_but_not_emptied(captions, cast, pages):
    entry = accept_suggestion(captions.describe((["A chef slices."], 0.5, []))[0], by=cast.editor).entry
    pages(cast.editor).post(f"/projects/{captions.project.pk}/entries/{entry.pk}/", {"wording": "A cook cuts."})
    with pytest.raises(InputError, match="at least one"):
        correct_entry(entry, sentences=[], by=cast.editor)
    assert [example.description for example in training_examples(captions.project)] == [["A cook cuts."]]
