import json
import random
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.corpus.segments import segment_of_sentences, sentences_of
from annotator.labelling import passages, ranking
from annotator.labelling.models import Item, Mark, Turn
from annotator.labelling.services import settle_mark
from annotator.labelling.settled import settled_marks
from annotator.labelling.storing import store_marks
from annotator.runs.interface import segment_app
from annotator.runs.services import start_training
from annotator.text.messages import InputError


@pytest.fixture
def ann(calls, segments, cast):
    return calls(segments, cast.annotator)


@pytest.fixture
def manager(calls, segments, cast):
    return calls(segments, cast.manager)


def settled(project):
    return sorted(settled_marks(project).values_list("key", "label"))


def answer(client, item, label="negative"):
    fields = ["first_cue", "start_offset", "last_cue", "end_offset", "category", "key"]
    return client.post("marks/", **{name: item[name] for name in fields}, label=label)


def test_a_mark_quotes_its_sentences_and_is_saved_once(mark, cast):
    first, again = mark(cast.annotator, 1, 2, "尾道"), mark(cast.annotator, 1, 2, "尾道")
    assert (first.status_code, again.status_code, again.data["id"]) == (201, 200, first.data["id"])
    assert first.data["text"] == "ここは港町、尾道です。\n坂の多い町として知られています。"
    assert (first.data["start"], first.data["end"]) == (4, 11.5)


def test_stale_edits_and_deletions_are_refused(mark, ann, manager, cast):
    own = str(uuid.uuid4())
    mark(cast.annotator, 1, 2, "尾道", id=own)
    assert mark(cast.annotator, 1, 1, "尾道", id=own, version=1).data["version"] == 2
    assert mark(cast.annotator, 1, 1, "尾道", "negative", id=own, version=1).data["current"]["label"] == "positive"
    assert mark(cast.manager, 1, 1, "尾道", id=own, version=2).status_code == 400
    assert manager.delete(f"marks/{own}/").status_code == 403
    assert ann.delete(f"marks/{own}/?version=1").status_code == 409
    assert ann.delete(f"marks/{own}/?version=2").status_code == 204
    assert not Mark.objects.exists()


@pytest.mark.parametrize(
    "wrong",
    [{"key": "京都"}, {"key": ""}, {"label": "yes"}, {"end_offset": 99}, {"start_offset": 11}, {"category": "food"}],
)
def test_bad_marks_are_refused(mark, cast, wrong):
    assert mark(cast.annotator, 1, 1, **{"key": "尾道"} | wrong).status_code == 400


@pytest.mark.parametrize("field", ["label", "key", "category", "id"])
def test_a_lone_surrogate_is_refused(api, segments, cast, field):
    body = json.dumps({field: "\ud800"})
    answer = api(cast.annotator).post(f"/api/projects/{segments.pk}/marks/", body, content_type="application/json")
    assert answer.status_code == 400


def test_marks_that_agree_count_once_and_those_that_differ_wait_for_a_ruling(mark, ann, pages, segments, cast):
    mark(cast.annotator, 1, 2, "尾道")
    mark(cast.manager, 1, 1, "尾道")
    mark(cast.annotator, 3, 3, "広島", "unsure")
    mark(cast.annotator, 4, 4, "倉敷")
    mark(cast.manager, 4, 5, "倉敷", "negative")
    assert settled(segments) == [("尾道", "positive")]
    assert ann.get("marks/").data["count"] == 3

    disputed = Mark.objects.last()
    assert pages(cast.annotator).get(disputed.get_absolute_url()).status_code == 404
    assert "倉敷" in pages(cast.researcher).get(f"/projects/{segments.pk}/team/disputes/").text
    for label in ("negative", "positive"):
        pages(cast.researcher).post(disputed.get_absolute_url(), {"chosen": disputed.pk, "label": label})
        assert settled(segments) == [("倉敷", label), ("尾道", "positive")]


def test_a_person_may_dispute_an_imported_mark(mark, segments, track, cast):
    def store():
        place = segment_of_sentences(sentences_of(track)[1:3])
        return store_marks([Mark(**place, category=segments.categories.first(), key="尾道", label="positive")])

    assert [store(), store()] == [(1, 0, 0), (0, 0, 1)]
    mark(cast.annotator, 1, 1, "尾道", "negative")
    assert settled(segments) == []


def test_a_shared_programme_is_read_blind_and_signed_off_by_both(mark, ann, manager, pages, segments, track, cast):
    manager.patch("teamwork/", overlap_percent=100)
    for client in (ann, manager):
        assert client.post("next/", whole_programme=True).data["id"] == track.programme_id
    mark(cast.annotator, 1, 2, "尾道")
    mark(cast.annotator, 4, 4, "倉敷")
    mark(cast.manager, 1, 1, "尾道")
    transcript = pages(cast.manager).get(f"/projects/{segments.pk}/programmes/{track.programme_id}/transcript/")
    assert [one["author"] for one in transcript.context["given"]["marks"]] == ["manager"]

    route = f"programmes/{track.programme_id}/sign-off/"
    assert ann.post(route).data["signed_off_at"] is None
    assert manager.post(route).data["signed_off_at"]
    assert settled(segments) == [("尾道", "positive")]
    agreement = manager.get("agreement/").data
    assert (agreement["items"], agreement["same"], agreement["boundary_overlap"]) == (2, 0.5, pytest.approx(11 / 27))
    assert manager.post(route, fully_marked=False).data["signed_off_at"] is None
    assert len(settled(segments)) == 2


def test_splitting_and_joining_keep_marks_and_every_character(mark, ann, track, cast):
    before = mark(cast.annotator, 1, 2, "尾道").data
    whole, rng = "".join(cue.text for cue in track.cues.all()), random.Random(0)
    for _ in range(25):
        sentence = rng.choice(sentences_of(track)[:-1])
        body = {"position": sentence.position, "text": sentence.text, "at": rng.randrange(len(sentence.text))}
        route = f"programmes/{track.programme_id}/{'split' if body['at'] and rng.random() < 0.6 else 'join'}/"
        assert [ann.post(route, **body).status_code for _ in range(2)] == [200, 400]
    sentences = sentences_of(track)
    assert [sentence.position for sentence in sentences] == list(range(len(sentences)))
    assert "".join(sentence.text for sentence in sentences) == whole
    for one in sentences:
        assert passages.passage(one.first_cue, one.start_offset, one.last_cue, one.end_offset)["text"] == one.text
    assert ann.get(f"marks/{before['id']}/").data == before


def test_quick_mode_serves_each_unmarked_candidate_once(mark, ann, manager, track, segments, cast, add_texts):
    add_texts(segments, ["函館は夜景で有名な町です。"], is_test=True)
    ann.post("next/")
    mark(cast.manager, 1, 2, "尾道")
    keys = []
    for client in [ann, manager] * 4:
        if (item := client.post("next/")).status_code == 200:
            keys.append(item.data["key"])
            assert answer(client, item.data).status_code == 201
    assert keys and len(set(keys)) == len(keys) and not {"尾道", "函館"} & set(keys)
    assert ann.post("next/").status_code == 204


def test_a_candidate_is_served_again_when_the_last_mark_on_it_leaves(mark, ann, cast):
    item = ann.post("next/").data
    moved, removed = (answer(ann, item | {"key": key}).data["id"] for key in (item["key"], ""))
    done = Turn.objects.filter(item=item["id"], state=Turn.State.DONE)
    ann.delete(f"marks/{removed}/")
    assert done.exists()
    mark(cast.annotator, 0, 0, "", "negative", id=moved, version=1)
    assert not done.exists()


def test_a_ruling_needs_a_label_that_exists(mark, cast):
    mark(cast.annotator, 1, 2, "尾道")
    with pytest.raises(InputError, match="must be one of"):
        settle_mark(Mark.objects.get(), "yes", by=None)


def test_with_a_run_the_most_informative_comes_first_and_hints_skip_test_data(
    ann, pages, segments, track, cast, run_jobs, add_texts
):
    add_texts(segments, [f"{town}は古い町並みが残る港町です。" for town in ("函館", "長崎", "小樽")])
    held = ann.post("next/").data["id"]
    options = {"samples": True, "preset": "paper", "particles": 20, "steps": 15, "pool": 300, "folds": 2}
    run = start_training(segments, options, by=None)
    run_jobs()
    run.refresh_from_db()
    items = list(Item.objects.exclude(pk=held))
    guesses = segment_app().guess(run, [(item.text.split("\n"), item.key) for item in items])
    worth = {item.pk: guess.informativeness for item, guess in zip(items, guesses, strict=True)}
    served = [held]
    while (item := ann.post("next/", besides=served)).status_code == 200:
        served.append(item.data["id"])
    assert [worth[pk] for pk in served[1:]] == sorted(worth.values(), reverse=True)

    scanned = run.suggestions.first().track.programme
    for is_test in (False, True):
        scanned.is_test = is_test
        scanned.save()
        page = pages(cast.annotator).get(f"/projects/{segments.pk}/programmes/{scanned.pk}/transcript/")
        assert bool(page.context["given"]["hints"]) is not is_test


def test_random_negatives_balance_the_classes_and_can_be_removed(mark, ann, calls, segments, cast):
    assert ann.post("random-negatives/", category="place").status_code == 400
    positive = Mark.objects.get(uuid=mark(cast.annotator, 1, 2, "尾道").data["id"])
    assert calls(segments, cast.editor).post("random-negatives/", category="place").status_code == 403
    assert ann.post("random-negatives/", category="place").data == {"count": 1}
    drawn = settled_marks(segments).get(label="negative")
    assert drawn.key in drawn.text and not drawn.overlaps(positive)
    assert ann.delete("random-negatives/?category=place").data == {"count": 1}
    assert settled(segments) == [("尾道", "positive")]


def test_programmes_with_imported_marks_are_offered_last(ann, manager, segments, track, add_texts):
    fresh = add_texts(segments, ["函館は夜景で有名な町です。"])
    place = segment_of_sentences(sentences_of(track)[1:3])
    store_marks([Mark(**place, category=segments.categories.first(), key="尾道", label="positive")])
    assert [one.post("next/", whole_programme=True).data["id"] for one in (ann, manager)] == [
        fresh.programme_id,
        track.programme_id,
    ]


def test_a_begun_programme_waits_for_its_annotator_until_it_is_reassigned(mark, ann, manager, track, cast):
    mark(cast.annotator, 1, 2, "尾道")
    assert ann.post("leases/", id=track.programme_id, whole_programme=True).status_code == 204
    assert Turn.objects.get().expires_at > timezone.now() + timedelta(days=6)
    assert manager.post("next/", whole_programme=True).status_code == 204
    manager.post("assignments/", programmes=[track.programme_id], people=["manager"])
    assert manager.post("next/", whole_programme=True).data["id"] == track.programme_id


def test_quick_mode_offers_training_once_labels_have_arrived(mark, pages, segments, cast, monkeypatch):
    monkeypatch.setattr(ranking, "RETRAIN_AFTER", 1)
    offer = f"/projects/{segments.pk}/label/quick/{segments.categories.first().pk}/training/"
    assert "Train on them" not in pages(cast.manager).get(offer).text
    mark(cast.annotator, 1, 2, "尾道")
    assert "Ask a researcher" in pages(cast.annotator).get(offer).text
    assert pages(cast.annotator).post(offer).status_code == 403
    assert "Train on them" in pages(cast.manager).get(offer).text

    monkeypatch.setattr(segment_app(), "check_ready", lambda *_: None)
    for _ in range(2):
        assert "Train on them" not in pages(cast.manager).post(offer).text
    assert segments.runs.get().job.parameters["promote"] is False
