import csv

import pytest
from django.urls import reverse

from annotator import formats
from annotator.labelling.models import Description
from annotator.labelling.storing import store_descriptions
from rewriter.evaluation import queue
from rewriter.evaluation.scores import start_score
from tests.making import add_track


def describe(project, actions):
    for number in range(24):
        text = f"A man lifts box {number} and smiles."
        track = add_track(project, text, [formats.Cue(0, 4, text)], is_test=number >= 21)
        track.cues.update(action=actions[number % len(actions)])
        sentences = [f"A man lifts box {number}.", "A man smiles."]
        store_descriptions(project, [Description(track=track, cue=track.cues.get(), sentences=sentences)])


def test_one_action_fills_the_three_tables(cast, descriptions, pages, api, run_jobs, without_parser):
    describe(descriptions, ["Lifting", "Moving"])
    browser, address = pages(cast.researcher), reverse("evaluation:new-experiment", args=[descriptions.pk])
    form = {field.name: field.initial or "" for field in browser.get(address).context["form"]}
    page = browser.post(
        address, form | {"epochs": 1, "seed": 3, "methods": ["bm25"], "pretraining": [], "without": []}
    ).url
    assert "once all three runs are ready" in browser.get(page).text
    run_jobs()

    experiment = descriptions.experiments.get()
    assert sorted(run.options["tags"] for run in experiment.runs.all()) == ["none", "random", "true"]
    assert not descriptions.runs.promoted().exists()
    assert (experiment.results["captions"], experiment.study.seed) == (3, 3)
    assert "Table 3." in browser.get(page).text

    def table(number):
        route = f"/api/projects/{descriptions.pk}/experiments/{experiment.pk}/tables/{number}/csv/"
        return list(csv.reader(api(cast.editor).get(route).text.splitlines()))

    true_run = experiment.runs.get(options__tags="true")
    start_score(true_run, "paper", by=None)
    run_jobs()
    assert table(2)[1][2] == f"{true_run.ae_scores.first().summary['ae']:.3f}"
    assert (table(3)[5][:2], table(3)[6][:2]) == (["BM25, Togaki", "1.000"], ["BM25, the paper", "0.939"])
    while item := queue.next_item(descriptions, by=cast.annotator)[0]:
        queue.save_alignment(descriptions, item.id, [], by=cast.annotator)
    assert table(1)[1] == ["Togaki", "0.000", "0.000", "0.000"]
    assert ["3 of 3 captions are aligned."] in table(1)
    assert r"\begin{tabular}{lrrr}" in browser.get(f"{page}table-1.tex").text
    assert browser.get(f"{page}table-4.csv").status_code == 404


@pytest.mark.parametrize(
    ("actions", "options", "cause"),
    [([""], {}, "no caption has one"), (["Lifting"], {}, "two different"), (["A", "B"], {"preset": "rules"}, "one of")],
)
def test_an_experiment_that_cannot_finish_starts_no_run(cast, descriptions, api, actions, options, cause):
    describe(descriptions, actions)
    answer = api(cast.researcher).post(f"/api/projects/{descriptions.pk}/experiments/", {"options": options})
    assert cause in answer.json()["detail"]
    assert not descriptions.runs.exists()
    assert not descriptions.jobs.exists()


@pytest.mark.parametrize("name", ["home", "new-study", "new-experiment", "align"])
def test_pages_of_an_empty_project(cast, descriptions, pages, name):
    address = reverse(f"evaluation:{name}", args=[descriptions.pk])
    statuses = [pages(user).get(address).status_code for user in (cast.researcher, cast.annotator, cast.outsider)]
    assert statuses == [200, 200 if name == "align" else 403, 404]
