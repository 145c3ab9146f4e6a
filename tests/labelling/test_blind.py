"""Overlap is blind, on the pages and in the API alike."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.labelling.models import Turn
from annotator.teamwork.services import change_teamwork


@pytest.fixture
def described(calls, descriptions, cues, add_annotator):
    """A shared caption that a colleague has described and commented on."""
    change_teamwork(descriptions, overlap_percent=100, by=None)
    colleague = calls(descriptions, add_annotator(descriptions))
    colleague.post("descriptions/", cue=cues[0].pk, sentences=["A woman bakes."])
    assert [colleague.post("comments/", cue=cues[0].pk, text="<b>Two?</b>").status_code for _ in range(2)] == [201, 200]
    return cues[0]


@pytest.fixture
def seen(calls, pages, descriptions, described):
    """Which of the colleague's words reach a person, by each way that there is."""

    def look(user):
        api, client, root = calls(descriptions, user), pages(user), f"/projects/{descriptions.pk}"
        answers = [api.get("history/"), api.get("descriptions/"), client.get(f"{root}/team/notes/")]
        answers += [client.get(f"{root}/label/history/?first={described.pk}")]
        answers += [client.get(f"{root}/programmes/captions/{described.pk}/")]
        return {word for word in ("Two?", "bakes") for answer in answers if word in answer.text}

    return look


def test_an_annotator_reads_a_colleagues_comment_only_after_their_own_turn(calls, descriptions, cast, described, seen):
    ann = calls(descriptions, cast.annotator)
    assert seen(cast.annotator) == set()
    assert ann.post("next/").data["id"] == described.pk
    assert seen(cast.annotator) == set()
    ann.post("descriptions/", cue=described.pk, sentences=[])
    assert seen(cast.annotator) == {"Two?"}


def test_a_manager_is_blind_only_while_holding_a_shared_item(calls, descriptions, cast, described, seen):
    assert seen(cast.manager) == {"Two?", "bakes"}
    assert calls(descriptions, cast.manager).post("next/").data["id"] == described.pk
    assert seen(cast.manager) == set()
    Turn.objects.exclude(expires_at=None).update(expires_at=timezone.now() - timedelta(seconds=1))
    assert seen(cast.manager) == {"Two?", "bakes"}


def test_an_annotator_never_learns_whether_the_other_agreed(calls, descriptions, cast, described):
    ann = calls(descriptions, cast.annotator)
    saved = ann.post("descriptions/", cue=described.pk, sentences=[]).data
    answers = [
        saved,
        ann.post("descriptions/", cue=described.pk, sentences=["Stale."]).data["current"],
        ann.get(f"descriptions/{saved['id']}/").data,
        ann.get(f"captions/{described.pk}/").data["description"],
        *ann.get("descriptions/").data["results"],
    ]
    assert [answer["standing"] for answer in answers] == [None] * 5
    assert ann.get("descriptions/", standing="disputed").status_code == 403
    disputed = calls(descriptions, cast.researcher).get("descriptions/", standing="disputed").data["results"]
    assert [one["standing"] for one in disputed] == ["disputed"] * 2


def test_the_readers_of_a_shared_programme_learn_nothing_of_each_other(mark, calls, pages, segments, track, cast):
    change_teamwork(segments, overlap_percent=100, by=None)
    ann, manager = (calls(segments, user) for user in (cast.annotator, cast.manager))
    manager.post("next/", whole_programme=True)
    manager.post("comments/", cue=track.cues.first().pk, text="Only one here")
    assert ann.get("history/").data["count"] == 0
    ann.post("next/", whole_programme=True)
    for user, label in ((cast.annotator, "positive"), (cast.manager, "negative")):
        assert mark(user, 1, 2, "尾道", label).data["standing"] is None
    for user in (cast.annotator, cast.manager):
        transcript = pages(user).get(f"/projects/{segments.pk}/programmes/{track.programme_id}/transcript/")
        for [own] in (transcript.context["given"]["marks"], calls(segments, user).get("marks/").data["results"]):
            assert (own["author"], own["standing"]) == (user.username, None)
            assert "In dispute" not in pages(user).get(own["url"]).text
    assert manager.get("marks/", standing="disputed").data["count"] == 0
    disputes = f"/projects/{segments.pk}/team/disputes/"
    assert ["尾道" in pages(user).get(disputes).text for user in (cast.manager, cast.researcher)] == [False, True]
