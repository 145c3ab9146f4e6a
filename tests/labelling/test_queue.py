from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotator.corpus.publishing import hide_tracks, show_tracks
from annotator.labelling import leases, queues
from annotator.labelling.models import Activity, Description, Item, Turn
from annotator.labelling.settled import settled_descriptions
from annotator.labelling.storing import store_descriptions


def let_leases_lapse():
    Turn.objects.exclude(expires_at=None).update(expires_at=timezone.now() - timedelta(seconds=1))


def work_through(client):
    done = []
    while (item := client.post("next/")).status_code == 200:
        done.append(item.data["id"])
        assert client.post("descriptions/", cue=done[-1], sentences=["A man waves."]).status_code == 201
    assert item.status_code == 204
    return done


@pytest.fixture
def ann(calls, descriptions, cast):
    return calls(descriptions, cast.annotator)


@pytest.fixture
def bob(calls, descriptions, add_annotator):
    return calls(descriptions, add_annotator(descriptions, "bob"))


@pytest.fixture
def manager(calls, descriptions, cast):
    return calls(descriptions, cast.manager)


def test_the_holder_gets_the_same_caption_and_a_colleague_the_next(ann, bob, cues):
    first = ann.post("next/").data
    assert (first["id"], first["caption"], first["after"]) == (cues[0].pk, cues[0].text, [cues[1].text, cues[2].text])
    assert ann.post("next/").data == first
    assert bob.post("next/").data["id"] == cues[1].pk
    assert ann.post("next/", besides=[cues[0].pk]).data["id"] == cues[2].pk


def test_only_annotators_get_work(calls, descriptions, cast, cues):
    assert calls(descriptions, cast.editor).post("next/").status_code == 403
    assert calls(descriptions, cast.outsider).post("next/").status_code == 404


def test_a_lapsed_lease_passes_on_and_late_work_is_still_kept(ann, bob, cues):
    ann.post("next/")
    let_leases_lapse()
    assert bob.post("next/").data["id"] == cues[0].pk
    assert ann.post("leases/", id=cues[0].pk).status_code == 409
    assert ann.post("descriptions/", cue=cues[0].pk, sentences=[]).status_code == 201
    assert bob.post("next/").data["id"] == cues[1].pk


def test_renewing_keeps_a_lease(ann, bob, cues):
    ann.post("next/")
    let_leases_lapse()
    assert ann.post("leases/", id=cues[0].pk).status_code == 204
    assert bob.post("next/").data["id"] == cues[1].pk


def test_a_skipped_caption_goes_to_others_only(ann, bob, cues):
    ann.post("next/")
    assert ann.post("skips/", id=cues[0].pk, reason=" ").status_code == 400
    for _ in range(2):
        assert ann.post("skips/", id=cues[0].pk, reason="Garbled").status_code == 204
    assert work_through(ann) == [cue.pk for cue in cues[1:]]
    assert work_through(bob) == [cues[0].pk]
    assert Activity.objects.get(action="skipped").note == "Garbled"


@pytest.mark.parametrize("queued_first", [False, True])
def test_described_captions_are_not_served(ann, bob, descriptions, cues, queued_first):
    if queued_first:
        ann.post("next/")
    store_descriptions(descriptions, [Description(track=cues[0].track, cue=cues[0], sentences=[])])
    bob.post("descriptions/", cue=cues[2].pk, sentences=[])
    assert work_through(ann) == [cues[1].pk, cues[3].pk]


def test_the_queue_finds_later_imports_even_when_published_out_of_order(ann, descriptions, add_texts, monkeypatch):
    monkeypatch.setattr(queues, "BATCH", 2)
    slow = add_texts(descriptions, ["A man sings."])
    hide_tracks(descriptions, [slow.pk])
    add_texts(descriptions, ["A man runs.", "", "A man jumps.", "A man lands."])
    assert len(work_through(ann)) == 3
    show_tracks(descriptions, [slow.pk])
    assert work_through(ann) == [slow.cues.get().pk]


def test_overlap_gives_the_chosen_share_to_two_people(ann, bob, manager, descriptions, add_texts):
    add_texts(descriptions, [f"A man waves {number} times." for number in range(100)])
    ann.post("next/")
    assert manager.patch("teamwork/", overlap_percent=20).status_code == 200
    assert len(work_through(ann)) == 100
    assert len(work_through(bob)) == 20
    assert manager.post("next/").status_code == 204
    assert (ann.get("descriptions/").data["count"], manager.get("descriptions/").data["count"]) == (100, 120)
    assert settled_descriptions(descriptions).count() == 100


def test_assigned_programmes_come_first_and_to_no_one_else(ann, bob, manager, descriptions, cues, add_texts):
    kept = add_texts(descriptions, ["A man sings.", "A man bows."])
    first, second = (cue.pk for cue in kept.cues.all())
    assert manager.post("assignments/", programmes=[kept.programme_id], people=["editor"]).status_code == 400
    assert manager.post("assignments/", programmes=[kept.programme_id], people=["bob"]).status_code == 204
    assert manager.get("assignments/").data["results"] == [{"programme": kept.programme_id, "user": "bob"}]
    assert bob.post("next/").data["id"] == first
    assert work_through(ann) == [cue.pk for cue in cues]
    bob.post("skips/", id=first, reason="Unclear")
    assert work_through(ann) == [first]
    manager.post("assignments/", programmes=[kept.programme_id], people=[])
    assert work_through(ann) == [second]


def test_next_and_submit_take_a_fixed_few_queries(ann, cues, django_assert_max_num_queries):
    ann.post("descriptions/", cue=ann.post("next/").data["id"], sentences=[])
    with django_assert_max_num_queries(26):
        ann.post("descriptions/", cue=ann.post("next/").data["id"], sentences=[])


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("percent", [0, 25])
def test_eight_annotators_at_once_never_double_work(calls, descriptions, manager, add_annotator, add_texts, percent):
    add_texts(descriptions, [f"A man waves {number} times." for number in range(100)])
    manager.patch("teamwork/", overlap_percent=percent)
    clients = [calls(descriptions, add_annotator(descriptions, f"person{number}")) for number in range(8)]

    def work(client):
        try:
            return work_through(client)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        served = Counter(cue for done in pool.map(work, clients) for cue in done)
    assert Counter(served.values()) == +Counter({1: 100 - percent, 2: percent})
    assert set(Item.objects.values_list("vacancies", flat=True)) == {0}


def test_a_manager_sets_overlap_and_assigns_on_the_page(pages, manager, descriptions, cast, video, add_texts):
    add_texts(descriptions, ["A man sings."], title="Singing")
    client, team = pages(cast.manager), f"/projects/{descriptions.pk}/team/"
    assert client.post(team + "sharing/", {"overlap_percent": 101, "overlap_people": 2}).context["form"].errors
    client.post(team + "sharing/", {"overlap_percent": 10, "overlap_people": 3})
    assert manager.get("teamwork/").data == {"overlap_percent": 10, "overlap_people": 3, "hints_on_test_data": False}
    chosen, order = descriptions.page_url("chosen-programmes"), {"action": "assign", "people": cast.annotator.pk}
    assert client.post(chosen, order).status_code == 400
    client.post(chosen + "?q=Bak", order | {"all": ""})
    assert manager.get("assignments/").data["results"] == [{"programme": video.programme_id, "user": "annotator"}]
    assert manager.post("next/").data["title"] == "Singing"


def test_request_searches_only_a_few_cues_and_a_job_the_rest(segments, add_texts, cast, calls, run_jobs, monkeypatch):
    monkeypatch.setattr(leases, "CUES_A_REQUEST", 50)
    long = add_texts(segments, ["ここは港町、尾道です。", *["雨が上がりました。"] * 50], "Long")
    for number in range(3):
        add_texts(segments, ["雨が上がりました。"], str(number))
    ask, place = calls(segments, cast.annotator).post, segments.categories.first()
    assert ask("next/").status_code == 202
    assert [track.programme.title for track in queues.unsearched_tracks(place)] == ["Long", "2"]
    run_jobs()
    item = ask("next/").json()
    assert (item["track"], item["key"]) == (long.pk, "尾道")
    assert ask("next/", besides=[item["id"]]).status_code == 204
