import pytest

from annotator.labelling.describing import change_from
from annotator.labelling.models import Description
from annotator.labelling.settled import described_captions, settled_descriptions
from annotator.labelling.storing import store_descriptions


@pytest.fixture
def ann(calls, descriptions, cast):
    return calls(descriptions, cast.annotator)


def settled(project):
    return [caption.sentences for caption in described_captions(settled_descriptions(project))]


def test_a_repeated_request_saves_once_and_a_stale_edit_gets_the_stored_version(ann, cues):
    def post(sentence, **more):
        return ann.post("descriptions/", cue=cues[0].pk, sentences=[sentence], **more)

    assert [post("A woman bakes.").status_code for _ in range(2)] == [201, 200]
    assert [post("A woman cooks.", version=1).data["version"] for _ in range(2)] == [2, 2]
    for stale in (post("A woman eats.", version=1), post("A woman eats.")):
        assert (stale.status_code, stale.data["current"]["sentences"]) == (409, ["A woman cooks."])
    assert ann.get("descriptions/").data["count"] == 1
    assert [line["action"] for line in ann.get("history/", cue=cues[0].pk).data["results"]] == ["changed", "added"]


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ([" A  man\nwaves. ", ""], ["A man waves."]),
        (["none."], []),
        (["None", "A man waves."], ["A man waves."]),
        ([], []),
        (["  "], []),
    ],
)
def test_sentences_are_tidied(ann, cues, typed, kept):
    assert ann.post("descriptions/", cue=cues[0].pk, sentences=typed).data["sentences"] == kept


@pytest.mark.parametrize(
    "wrong",
    [
        {"sentences": "A man waves."},
        {"sentences": None},
        {"sentences": ["a\x00"]},
        {"sentences": ["a" * 1001]},
        {"sentences": ["a"] * 51},
        {"cue": 10**30},
        {"cue": "first"},
        {"links": [[[0, 999]]]},
        {"links": [[[3, 3]]]},
        {"links": []},
    ],
)
def test_bad_input_is_refused_and_stores_nothing(ann, cues, wrong):
    assert ann.post("descriptions/", **{"cue": cues[0].pk, "sentences": ["A man waves."]} | wrong).status_code == 400
    assert not Description.objects.exists()


def test_another_projects_cue_cannot_be_described(ann, track):
    assert ann.post("descriptions/", cue=track.cues.first().pk, sentences=[]).status_code == 400


def test_a_dispute_is_left_out_of_training_until_it_is_settled(ann, calls, pages, descriptions, cast, cues):
    manager, researcher = calls(descriptions, cast.manager), calls(descriptions, cast.researcher)
    for cue, theirs in zip(cues, (["a woman bakes"], ["She talks."], []), strict=False):
        ann.post("descriptions/", cue=cue.pk, sentences=["A woman bakes."])
        manager.post("descriptions/", cue=cue.pk, sentences=theirs)
    assert settled(descriptions) == [["A woman bakes."]]
    assert manager.get("dashboard/").data["disputes"] == 2

    assert ann.post(f"captions/{cues[1].pk}/settle/", sentences=[]).status_code == 403
    chosen = Description.objects.get(cue=cues[1], author=cast.manager)
    assert pages(cast.annotator).post(chosen.get_absolute_url(), {"sentences": "None"}).status_code == 403
    assert "She talks." not in pages(cast.annotator).get(chosen.get_absolute_url()).text
    onward = pages(cast.researcher).post(chosen.get_absolute_url(), {"chosen": chosen.pk})
    assert onward.url.endswith(f"/captions/{cues[2].pk}/")
    researcher.post(f"captions/{cues[2].pk}/settle/", sentences=["Someone waits."])
    assert settled(descriptions) == [["A woman bakes."], ["She talks."], ["Someone waits."]]


def test_importing_twice_makes_no_duplicate_and_a_correction_replaces(descriptions, cues):
    def store(*sentences):
        return store_descriptions(descriptions, [Description(track=cues[0].track, cue=cues[0], sentences=sentences)])

    assert [store("A."), store("A."), store("B.")] == [(1, 0, 0), (0, 0, 1), (0, 1, 0)]
    assert settled(descriptions) == [["B."]]


def test_test_data_gets_no_draft_unless_a_manager_allows_it(ann, calls, descriptions, cast, add_texts):
    route = f"captions/{add_texts(descriptions, ['A boy waved.'], is_test=True).cues.get().pk}/draft/"
    assert ann.get(route).data == {"sentences": None}
    calls(descriptions, cast.manager).patch("teamwork/", hints_on_test_data=True)
    assert ann.get(route).data == {"sentences": ["A boy waves."]}


def test_change_from_a_draft_counts_words():
    assert change_from([], []) == change_from(["A b."], ["A b."]) == 0
    assert change_from(["A b."], []) == 1
    assert change_from(["A man runs."], ["A man walks."]) == 0.25


def test_a_description_that_is_taken_back_leaves_its_caption_to_be_served(ann, calls, descriptions, cast, cues):
    route = f"captions/{cues[0].pk}/description/"
    ann.post("descriptions/", cue=cues[0].pk, sentences=[])
    manager = calls(descriptions, cast.manager)
    assert manager.delete(route).status_code == 204  # not theirs, so it stays
    assert [ann.delete(f"{route}?version={version}").status_code for version in (2, 1, 1)] == [409, 204, 204]
    assert manager.post("next/").data["id"] == cues[0].pk


def test_a_colleagues_ruling_is_replaced_only_by_its_version(calls, descriptions, cast, cues):
    def rule(user, sentence, **more):
        return calls(descriptions, user).post(f"captions/{cues[0].pk}/settle/", sentences=[sentence], **more)

    assert [rule(cast.manager, sentence).status_code for sentence in ("She bakes.", "She cooks.")] == [200, 200]
    for stale in (rule(cast.researcher, "She eats."), rule(cast.researcher, "She eats.", version=1)):
        assert (stale.status_code, stale.data["author"], stale.data["lines"]) == (409, "manager", ["She cooks."])
    rule(cast.researcher, "She eats.", version=stale.data["version"])
    assert settled(descriptions) == [["She eats."]]
