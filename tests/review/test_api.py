import pytest

from annotator.review.models import Entry
from tests.review.making import NARRATION, track_of

PASSAGES = [(1, 3, "京都", 0.9), (5, 6, "奈良", 0.6), (7, 7, "東京", 0.3)]


def test_an_editor_works_through_the_queue(stage, cast, api):
    stage.suggest(*PASSAGES)
    client, root = api(cast.editor), f"/api/projects/{stage.project.pk}"
    bodies = {"accept": {}, "edit": {"span": [5, 5]}, "reject": {"reason": "key", "note": "都まで"}}
    for verdict, body in bodies.items():
        route = f"{root}/suggestions/{client.post(f'{root}/suggestions/next/').json()['id']}/{verdict}/"
        answer = client.post(route, body)
        assert (answer.status_code, answer.json()["verdict"]) == (201, verdict)
        assert (answer.json()["entry"] is None) == (verdict == "reject")
        assert client.post(route, body).status_code == 409
    assert client.post(f"{root}/suggestions/next/").status_code == 204
    entries = client.get(f"{root}/entries/").json()["results"]
    assert [(one["key"], one["end"], one["approver"]) for one in entries] == [
        ("奈良", 29, "editor"),
        ("京都", 19, "editor"),
    ]
    [rejection] = client.get(f"{root}/decisions/?verdict=reject&bulk=false").json()["results"]
    assert rejection["note"] == "都まで"
    assert client.delete(f"{root}/decisions/{rejection['id']}/").status_code == 204
    assert client.delete(f"{root}/entries/{entries[0]['id']}/").status_code == 204
    assert [one["key"] for one in client.get(f"{root}/suggestions/").json()["results"]] == ["奈良", "東京"]
    assert [one["key"] for one in client.get(f"{root}/suggestions/?state=decided").json()["results"]] == ["京都"]


def test_the_filters_narrow_both_the_list_and_the_queue(captions, cast, api):
    [old] = captions.describe((["Old."], 0.99, []))
    chef, titles, boy = captions.describe((["A."], 0.5, ["lost_verb"]), ([], 0.9, []), (["B."], 0.2, ["lost"]))
    other = track_of(captions.project, ["A cat naps."], "Other")
    [cat] = captions.describe((["C."], 0.7, []), run=chef.run, track=other)
    client, root = api(cast.editor), f"/api/projects/{captions.project.pk}/suggestions"
    for query, expected in {
        "": [titles, cat, chef, boy],
        "flag=lost": [boy],
        "min_score=0.5&max_score=0.7&order=lowest": [chef, cat],
        f"programme={other.programme_id}": [cat],
        f"run={old.run_id}": [old],
    }.items():
        assert [one["id"] for one in client.get(f"{root}/?{query}").json()["results"]] == [one.pk for one in expected]
        assert client.post(f"{root}/next/?{query}").json()["id"] == expected[0].pk


def test_an_entry_is_added_and_a_batch_accepted_and_undone(stage, cast, api, run_jobs):
    run = stage.suggest(*PASSAGES)[0].run
    client, root = api(cast.editor), f"/api/projects/{stage.project.pk}"
    addition = {"programme": stage.track.programme_id, "span": [4, 4], "category": "place", "key": "団子"}
    assert client.post(f"{root}/entries/", addition).json()["text"] == NARRATION[4]
    client.post(f"{root}/suggestions/{client.post(f'{root}/suggestions/next/?order=random').json()['id']}/accept/")
    estimate = client.get(f"{root}/batches/estimate/?run={run.pk}&min_score=0").json()
    assert (estimate["waiting"], estimate["sampled"] + estimate["others"]) == (2, 1)
    batch = client.post(f"{root}/batches/", {"run": run.pk, "min_score": 0}).json()
    run_jobs()
    assert client.get(f"{root}/entries/?bulk=true").json()["count"] == 2
    assert client.post(f"{root}/batches/{batch['id']}/undo/").status_code == 202
    run_jobs()
    assert Entry.objects.count() == 2


@pytest.mark.parametrize(
    "query",
    [
        "suggestions/?min_score=nan",
        "suggestions/?run=99999999999999999999999",
        "suggestions/?category=animal",
        "entries/?programme=1e99",
        "batches/estimate/?run=99999999999999999999999&min_score=0.5",
        "batches/estimate/?run={run}&min_score=nan",
    ],
)
def test_a_bad_filter_is_a_400(stage, cast, api, query):
    answer = api(cast.editor).get(f"/api/projects/{stage.project.pk}/{query.format(run=stage.run().pk)}")
    assert answer.status_code == 400


def test_a_lone_surrogate_is_no_reason(stage, cast, api):
    route = f"/api/projects/{stage.project.pk}/suggestions/{stage.suggest(*PASSAGES)[0].pk}/reject/"
    assert api(cast.editor).post(route, r'{"reason": "\ud800"}', content_type="application/json").status_code == 400


@pytest.mark.parametrize(
    ("role", "suggestions", "entries", "accept"),
    [("outsider", 404, 404, 404), ("annotator", 403, 200, 403), ("researcher", 200, 200, 403)],
)
def test_each_role_gets_what_it_may(stage, cast, api, role, suggestions, entries, accept):
    suggestion = stage.suggest(*PASSAGES)[0]
    client, root = api(getattr(cast, role)), f"/api/projects/{stage.project.pk}"
    assert client.get(f"{root}/suggestions/").status_code == suggestions
    assert client.get(f"{root}/entries/").status_code == entries
    assert client.post(f"{root}/suggestions/{suggestion.pk}/accept/").status_code == accept


def test_one_projects_address_reaches_nothing_of_another(stage, captions, cast, api):
    suggestion = stage.suggest(*PASSAGES)[0]
    client, root = api(cast.editor), f"/api/projects/{captions.project.pk}"
    assert client.post(f"{root}/suggestions/{suggestion.pk}/accept/").status_code == 404
    assert client.get(f"{root}/suggestions/?run={suggestion.run_id}").status_code == 400
    assert client.post(f"{root}/batches/", {"run": suggestion.run_id, "min_score": 0}).status_code == 400
    addition = {"programme": stage.track.programme_id, "span": [0, 0], "sentences": ["A."]}
    assert client.post(f"{root}/entries/", addition).status_code == 400


def test_a_stale_change_gets_what_is_stored_and_goes_through_with_its_version(stage, cast, api):
    route = f"/api/projects/{stage.project.pk}/suggestions/{stage.suggest(*PASSAGES)[0].pk}/"
    editor, manager = api(cast.editor), api(cast.manager)
    first = editor.post(route + "accept/").data
    assert [client.post(route + "accept/").data["is_repeat"] for client in (editor, manager)] == [True, False]
    assert not editor.post(route + "edit/", {"key": "都"}).data["is_repeat"]

    entry = f"/api/projects/{stage.project.pk}/entries/{first['entry']}/"
    seen = {"version": editor.get(entry).data["version"]}
    assert [manager.patch(entry, seen | {"key": "都"}).status_code for _ in range(2)] == [200, 200]
    answers = [
        editor.patch(entry, seen | {"sentences": ["古都。"]}),
        editor.delete(f"{entry}?version={seen['version']}"),
        editor.post(route + "undo/"),
        editor.post(route + "reject/", seen),
    ]
    assert [(one.status_code, one.data["author"], "都" in one.data["lines"]) for one in answers] == [
        (409, "manager", True)
    ] * 4
    assert editor.post(route + "reject/", {"version": answers[0].data["version"]}).status_code == 201
    assert not Entry.objects.exists()
    assert [editor.post(route + "undo/").status_code for _ in range(2)] == [204, 204]
    assert len(stage.waiting()) == 3


@pytest.mark.parametrize(
    ("span", "lines"),
    [([0, 4], [0, 1, "古都。", 3, 4]), ([2, 2], ["古都。"]), ([3, 5], ["古都。", 3, 4, 5]), ([6, 6], ["古都。", 6])],
)
def test_reworded_text_follows_its_passage(stage, cast, api, span, lines):
    client, root = api(cast.editor), f"/api/projects/{stage.project.pk}"
    sentences = [NARRATION[1], "古都。", NARRATION[3]]
    entry = client.post(f"{root}/suggestions/{stage.suggest(*PASSAGES)[0].pk}/edit/", {"sentences": sentences})
    text = client.patch(f"{root}/entries/{entry.data['entry']}/", {"span": span}).data["text"]
    assert text.split() == [NARRATION[line] if isinstance(line, int) else line for line in lines]
