import threading

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection

from annotator.review.conflicts import AlreadyDecided
from annotator.review.models import Decision, Entry
from annotator.review.queue import Selection, next_suggestions
from annotator.review.results import training_examples
from annotator.review.services import (
    accept_suggestion,
    add_entry,
    edit_suggestion,
    reject_suggestion,
    undo_decision,
)
from annotator.runs.models import Suggestion
from annotator.text.messages import InputError
from tests.review.making import NARRATION, track_of

KYOTO, NARA = (1, 3, "京都", 0.9), (5, 6, "奈良", 0.6)


def test_an_accepted_suggestion_becomes_an_entry_with_its_run_score_and_approver(stage, cast):
    kyoto, nara = stage.suggest(KYOTO, NARA)
    entry = accept_suggestion(kyoto, by=cast.editor).entry
    assert (entry.kind, entry.key, entry.start, entry.end) == ("place", "京都", 5, 19)
    assert (entry.run, entry.score, entry.approver, entry.bulk) == (kyoto.run, 0.9, cast.editor, False)
    assert entry.wording == "\n".join(NARRATION[1:4])
    assert stage.waiting() == [nara]


def test_an_edit_moves_the_entry_and_leaves_the_suggestion_alone(stage, cast):
    [kyoto] = stage.suggest(KYOTO)
    before = Suggestion.objects.values().get()
    decision = edit_suggestion(kyoto, span=(0, 1), key=" 京の都 ", sentences=["古都へ。", ""], by=cast.editor)
    entry = Entry.objects.get()
    assert (decision.verdict, entry.key, entry.start, entry.end, entry.wording) == ("edit", "京の都", 0, 9, "古都へ。")
    assert entry.sentences == NARRATION[:2]
    assert Suggestion.objects.values().get() == before


def test_an_edit_that_changes_nothing_is_an_accept(stage, cast):
    [kyoto] = stage.suggest(KYOTO)
    assert edit_suggestion(kyoto, span=(1, 3), key="京都", sentences=NARRATION[1:4], by=cast.editor).verdict == "accept"


@pytest.mark.parametrize(
    "edit", [{"span": (3, 1)}, {"span": (6, 99)}, {"key": " "}, {"sentences": []}, {"sentences": ["あ" * 20_001]}]
)
def test_a_bad_edit_is_refused_and_the_suggestion_still_waits(stage, cast, edit):
    [kyoto] = stage.suggest(KYOTO)
    with pytest.raises(InputError):
        edit_suggestion(kyoto, **edit, by=cast.editor)
    assert stage.waiting() == [kyoto]
    assert not Decision.objects.exists()


@pytest.mark.parametrize("decide", [accept_suggestion, reject_suggestion])
@pytest.mark.parametrize(
    ("again", "reopens"),
    [
        (KYOTO, False),
        ((0, 2, "京都", 0.5), False),
        ((3, 5, "京都", 0.5), False),
        ((2, 4, "都", 0.5), False),
        ((3, 6, "奈良", 0.5), True),
        ((4, 5, "京都", 0.5), True),
    ],
)
def test_a_new_run_does_not_reopen_a_decided_item(stage, cast, decide, again, reopens):
    decide(stage.suggest(KYOTO)[0], by=cast.editor)
    [new] = stage.suggest(again)
    assert stage.waiting() == ([new] if reopens else [])
    if not reopens:
        with pytest.raises(AlreadyDecided, match="editor has already"):
            accept_suggestion(new, by=cast.manager)


def test_a_decision_covers_its_own_category_and_programme_only(stage, cast):
    accept_suggestion(stage.suggest(KYOTO)[0], by=cast.editor)
    person = stage.suggest(KYOTO, run=stage.run(stage.project.categories.get(name="person")))
    elsewhere = stage.suggest(KYOTO, track=track_of(stage.project, NARRATION, "Repeat"))
    assert stage.waiting() == person + elsewhere


def test_two_key_terms_that_one_run_finds_in_a_passage_are_decided_apart(stage, cast):
    kyoto, temple = stage.suggest(KYOTO, (2, 3, "寺", 0.5))
    reject_suggestion(kyoto, by=cast.editor)
    assert stage.waiting() == [temple]


def test_a_later_run_keeps_the_temple_waiting_when_its_town_is_decided(stage, cast):
    accept_suggestion(stage.suggest(KYOTO)[0], by=cast.editor)
    _, temple = stage.suggest((1, 3, "京都市", 0.5), (1, 3, "京都御所", 0.5))
    assert stage.waiting() == [temple]


def test_undo_queues_every_runs_suggestion_again(stage, cast):
    [old] = stage.suggest(KYOTO)
    [earlier] = stage.suggest((1, 2, "京都", 0.7))
    decision = accept_suggestion(old, by=cast.editor)
    [later] = stage.suggest((0, 3, "京都", 0.8))
    assert [stage.waiting(run=one.run) for one in (old, earlier, later)] == [[], [], []]
    undo_decision(decision, by=cast.manager)
    assert [stage.waiting(run=one.run) for one in (old, earlier, later)] == [[old], [earlier], [later]]
    assert not Entry.objects.exists()


def test_undo_does_not_reopen_what_another_decision_covers(stage, cast):
    first, second = stage.suggest((1, 1, "京都", 0.9), (3, 3, "京都", 0.9))
    decision = accept_suggestion(first, by=cast.editor)
    accept_suggestion(second, by=cast.editor)
    stage.suggest(KYOTO)
    undo_decision(decision, by=cast.editor)
    assert stage.waiting() == []


def test_a_decision_outlives_its_suggestion(stage, cast):
    reject_suggestion(stage.suggest(KYOTO)[0], by=cast.editor)
    run = stage.project.runs.get()
    Suggestion.objects.all().delete()
    stage.suggest(KYOTO, run=run)
    assert stage.waiting() == []


def test_an_added_entry_closes_suggestions_and_is_never_doubled(stage, cast):
    _, nara = stage.suggest(KYOTO, NARA)
    entry = add_entry(stage.track, (1, 2), category=stage.category, key="京都", by=cast.editor).entry
    assert (entry.run, entry.score, entry.sentences) == (None, None, NARRATION[1:3])
    assert stage.waiting() == [nara]
    with pytest.raises(InputError, match="already an entry"):
        add_entry(stage.track, (1, 3), category=stage.category, key="京都", by=cast.editor)
    with pytest.raises(InputError, match="already an entry"):
        edit_suggestion(nara, span=(1, 6), key="京都", by=cast.editor)
    assert add_entry(stage.track, (1, 3), category=stage.category, key="寺", by=cast.editor).entry


def test_training_gets_one_by_one_decisions_outside_test_programmes(stage, cast):
    kyoto, nara, train, tokyo = stage.suggest(KYOTO, NARA, (0, 0, "列車", 0.2), (7, 7, "東京", 0.3))
    edit_suggestion(kyoto, span=(1, 2), sentences=["編集者の言葉"], by=cast.editor)
    reject_suggestion(nara, "unneeded", by=cast.editor)
    reject_suggestion(train, "wrong", by=cast.editor)
    reject_suggestion(tokyo, "wrong", by=cast.editor)
    add_entry(stage.track, (7, 7), category=stage.category, key="東京", by=cast.editor)
    held_out = track_of(stage.project, NARRATION, "Test", is_test=True)
    accept_suggestion(stage.suggest(KYOTO, track=held_out)[0], by=cast.editor)
    assert [
        (one.key, one.segment.sentences, one.positive) for one in training_examples(stage.project, stage.category)
    ] == [
        ("京都", NARRATION[1:3], True),
        ("列車", NARRATION[:1], False),
        ("東京", NARRATION[7:], True),
    ]


def test_an_accepted_none_teaches_but_makes_no_entry(captions, cast):
    chef, titles, boy = captions.describe((["A chef slices."], 0.5, []), ([], 0.9, []), (["A boy."], 0.2, []))
    edit_suggestion(chef, sentences=["A chef slices an onion."], by=cast.editor)
    assert not hasattr(accept_suggestion(titles, by=cast.editor), "entry")
    reject_suggestion(boy, by=cast.editor)
    assert [(entry.kind, entry.wording) for entry in Entry.objects.all()] == [("action", "A chef slices an onion.")]
    assert [one.description for one in training_examples(captions.project)] == [["A chef slices an onion."], []]
    captions.describe(*[(["Other words."], 0.5, [])] * 3)
    assert captions.waiting() == []


@pytest.mark.parametrize("role", ["annotator", "researcher", "outsider"])
def test_only_editors_and_managers_decide(stage, cast, role):
    with pytest.raises(PermissionDenied):
        accept_suggestion(stage.suggest(KYOTO)[0], by=getattr(cast, role))


def test_two_editors_get_different_suggestions_until_none_is_free(stage, cast):
    kyoto, nara = stage.suggest(KYOTO, NARA)
    selection = Selection(stage.project, stage.project.task)
    assert next_suggestions(selection, by=cast.editor) == [kyoto]
    assert next_suggestions(selection, by=cast.manager) == [nara]
    assert next_suggestions(selection, by=cast.editor) == [kyoto]
    accept_suggestion(kyoto, by=cast.editor)
    assert next_suggestions(selection, by=cast.editor) == [nara]


def test_the_queue_merges_the_promoted_runs_in_the_order_asked_for(stage, cast):
    kyoto, nara = stage.suggest(KYOTO, NARA)
    [person] = stage.suggest((0, 0, "私", 0.7), run=stage.run(stage.project.categories.get(name="person")))
    orders = {"": [kyoto, person, nara], "lowest": [nara, person, kyoto], "programme": [kyoto, nara, person]}
    for order, expected in orders.items():
        assert (
            next_suggestions(Selection(stage.project, stage.project.task, order=order), 5, by=cast.editor) == expected
        )


@pytest.mark.django_db(transaction=True)
def test_of_editors_who_decide_one_item_at_once_exactly_one_wins(stage, cast):
    rivals = [stage.suggest((first, 3, "京都", 0.9))[0] for first in (0, 1, 2)] * 2
    barrier, outcomes = threading.Barrier(len(rivals)), []

    def decide(suggestion):
        barrier.wait()
        try:
            outcomes.append(accept_suggestion(suggestion, by=cast.editor).verdict)
        except AlreadyDecided:
            outcomes.append("late")
        finally:
            connection.close()

    threads = [threading.Thread(target=decide, args=[one]) for one in rivals]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(outcomes) == ["accept", *["late"] * 5]
    assert Entry.objects.count() == 1
