import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.projects.services import add_project
from annotator.runs.tasks import run_ready
from rewriter.engine import english
from rewriter.evaluation import paraphrases, reports
from rewriter.evaluation.models import Score
from rewriter.evaluation.paraphrases import paraphrases_of, upload_table
from rewriter.evaluation.scores import start_score

SIDES = [
    (["A cook trims a leek.", "She hums."], ["A cook trims a leek."]),
    (["Two divers wave."], ["Two divers wave."]),
    ([], ["<b>Titles</b> fade."]),
    (["A lad naps."], ["A boy naps."]),
]


def route(project, path):
    return f"/api/projects/{project.pk}/{path}"


def scored(run, run_jobs, **options):
    score = start_score(run, **{"aligner": "rouge"} | options, by=None)
    run_jobs()
    return Score.objects.get(pk=score.pk)


def test_a_stored_score_names_its_measure(cast, descriptions, add_run, api, run_jobs):
    client, run = api(cast.researcher), add_run(SIDES)
    request = {"run": run.pk, "aligner": "rouge", "missed_threshold": 0.9, "one_to_one": True}
    started = [client.post(route(descriptions, "scores/"), request).json()["id"] for _ in range(2)]
    run_jobs()
    (score,) = client.get(route(descriptions, f"scores/?run={run.pk}")).json()["results"]
    assert started == [score["id"]] * 2
    assert score["summary"]["ae"] == (0.5 + 1 + 0 + 0) / 4
    assert score["measure"] == {
        "aligner": "rouge",
        "thresholds": {"missed": 0.9, "surplus": 0.5},
        "one_to_one": True,
        "resources": {},
    }


def test_the_breakdown_by_hand(cast, descriptions, add_run, api, run_jobs):
    score = scored(add_run(SIDES), run_jobs)
    parts = api(cast.editor).get(route(descriptions, f"scores/{score.pk}/breakdown/")).json()
    assert [(group["group"], group["ae"]) for group in parts["by_action"]] == [("Cooking", 0.25), ("Diving", 1)]
    assert [(group["group"], group["ae"]) for group in parts["by_sentences"]] == [(0, 0), (1, 1), (2, 0.5)]
    assert parts["distribution"] == [1, 0, 0, 0, 0, 1, 0, 0, 0, 2]
    captions = api(cast.editor).get(route(descriptions, f"scores/{score.pk}/captions/")).json()["results"]
    assert [one["ae"] for one in captions] == [0, 0.5, 1, 1]


def test_the_runs_page_shows_its_worst_captions_as_text(cast, add_run, pages, run_jobs):
    page = pages(cast.editor).get(scored(add_run(SIDES), run_jobs).get_absolute_url()).text
    assert "0.625" in page
    assert page.index("&lt;b&gt;Titles") < page.index("She hums.")
    assert "Two divers wave." not in page


def test_an_uploaded_run_is_scored_and_says_when_the_parser_is_missing(cast, add_run, pages, run_jobs, without_parser):
    run = add_run(SIDES)
    run.is_uploaded = True
    run_ready.send(None, run=run)
    run_jobs()
    client, address = pages(cast.researcher), reverse("evaluation:run", args=[run.project_id, run.pk])
    assert run.ae_scores.get().measure["aligner"] == "strict" and "one more modifier" in client.get(address).text
    start_score(run, "paper", by=None)
    run_jobs()
    page = client.get(address).text
    assert "Scored with ROUGE alone." in page
    assert "0.625" in page


def test_a_run_without_held_out_captions_says_what_to_do(cast, add_run, pages):
    run = add_run([])
    run_ready.send(None, run=run)
    page = pages(cast.researcher).get(reverse("evaluation:run", args=[run.project_id, run.pk])).text
    assert "Describe some captions" in page


@pytest.mark.skipif(not english.is_available(), reason="the English pipeline is not installed")
def test_an_uploaded_table_changes_later_scores_and_is_named_in_them(cast, descriptions, add_run, pages, run_jobs):
    run = add_run(SIDES)
    before = scored(run, run_jobs, aligner="paper")
    upload = {"file": SimpleUploadedFile("mine.csv", "Lad,Boy\r\n".encode("utf-16"))}
    pages(cast.researcher).post(reverse("evaluation:upload-paraphrases", args=[descriptions.pk]), upload)
    run_jobs()
    after = scored(run, run_jobs, aligner="paper")
    assert (before.summary["ae"], after.summary["ae"]) == (0.375, 0.625)
    assert "No paraphrase table" in pages(cast.editor).get(before.get_absolute_url()).text
    assert "mine.csv sha256:" in pages(cast.editor).get(after.get_absolute_url()).text


def test_a_bad_table_leaves_the_last_in_use_and_a_good_one_replaces_it(cast, descriptions, pages, run_jobs):
    def upload(name, data):
        table = upload_table(descriptions, SimpleUploadedFile(name, data), by=cast.researcher)
        run_jobs(allow_failure=True)
        return table.upload.name

    files = [upload("first.tsv", b"lad\tboy"), upload("notes.txt", b"These are only some notes.")]
    assert paraphrases_of(descriptions).name == "first.tsv"
    home = pages(cast.researcher).get(reverse("evaluation:home", args=[descriptions.pk])).text
    assert "notes.txt: This is not a paraphrase table" in home
    files.append(upload("second.tsv", b"sofa\tcouch"))
    assert [table.name for table in descriptions.paraphrase_tables.all()] == ["second.tsv"]
    assert not any(map(default_storage.exists, files))


def test_a_table_removed_while_it_is_read_leaves_the_last_in_use(descriptions, run_jobs, monkeypatch):
    upload_table(descriptions, SimpleUploadedFile("first.tsv", b"lad\tboy"), by=None)
    run_jobs()
    table = upload_table(descriptions, SimpleUploadedFile("second.tsv", b"sofa\tcouch"), by=None)
    read = paraphrases.read_paraphrases

    def remove_and_read(name, data):
        paraphrases.remove_table(descriptions.paraphrase_tables.get(name=name), by=None)
        return read(name, data)

    monkeypatch.setattr(paraphrases, "read_paraphrases", remove_and_read)
    paraphrases.read_table(table)
    assert descriptions.paraphrase_tables.get().name == "first.tsv"


def test_runs_that_rewrite_a_recurring_caption_alike_do_not_differ(add_run, run_jobs):
    sides = [(["He naps."], ["He naps."]), (["He naps."], [])]
    summary, differing = reports.compare_scores(*(scored(add_run(sides), run_jobs) for _ in range(2)))
    assert (summary["first"], summary["second"], differing) == (0.5, 0.5, [])


def test_two_runs_are_compared_on_the_captions_that_both_held_out(cast, descriptions, add_run, api, pages, run_jobs):
    references = [[f"Diver {number} waves."] for number in range(8)]
    good = scored(add_run([(reference, reference) for reference in references]), run_jobs)
    poor = scored(add_run([(one, one if one == references[1] else []) for one in references[1:]]), run_jobs)
    found = api(cast.editor).get(route(descriptions, f"scores/{good.pk}/compare/?with={poor.pk}")).json()
    assert (found["captions"], found["first_wins"], found["count"], found["p_value"]) == (7, 6, 6, 2 / 64)
    assert found["difference"]["mean"] == 6 / 7
    address = reverse("evaluation:compare", args=[descriptions.pk, poor.run_id])
    assert "Run 1 is better." in pages(cast.editor).get(f"{address}?with={good.run_id}").text


def test_scores_under_different_measures_are_not_compared(cast, descriptions, add_run, api, pages, run_jobs):
    loose, strict = scored(add_run(SIDES), run_jobs), scored(add_run(SIDES), run_jobs, one_to_one=True)
    answer = api(cast.editor).get(route(descriptions, f"scores/{loose.pk}/compare/?with={strict.pk}"))
    assert (answer.status_code, "different aligners" in answer.json()["detail"]) == (400, True)
    browser = pages(cast.researcher)
    address = reverse("evaluation:score-both", args=[descriptions.pk, loose.run_id])
    page = browser.post(address, {"with": strict.run_id, "aligner": "rouge"}).url
    assert "Queued" in browser.get(page).text
    run_jobs()
    assert "rewrote every caption alike" in browser.get(page).text


def test_retrieval_goes_on_without_a_missing_encoder(
    cast, descriptions, add_run, api, pages, run_jobs, settings, tmp_path
):
    (tmp_path / "empty").mkdir()
    settings.BERT_MODEL = str(tmp_path / "empty")
    run = add_run([(["Cooks trim leeks."], []), (["Divers wave."], ["Divers wave."])])
    api(cast.researcher).post(route(descriptions, "retrievals/"), {"run": run.pk})
    run_jobs()
    (found,) = api(cast.editor).get(route(descriptions, "retrievals/")).json()["results"]
    assert [(row["method"], row["captions"], row["descriptions"]) for row in found["results"]] == [
        ("tfidf", 1, 0.75),
        ("bm25", 1, 0.75),
    ]
    page = pages(cast.editor).get(reverse("evaluation:run", args=[descriptions.pk, run.pk])).text
    assert "could not be loaded" in page
    assert "0.750" in page


@pytest.mark.parametrize(
    "change", [{"aligner": "bleu"}, {"missed_threshold": 2}, {"surplus_threshold": "nan"}, {"run": 10**30}]
)
def test_a_bad_request_for_a_score_is_refused(cast, descriptions, add_run, api, change):
    answer = api(cast.researcher).post(route(descriptions, "scores/"), {"run": add_run(SIDES).pk} | change)
    assert (answer.status_code, Score.objects.count()) == (400, 0)


def test_another_projects_run_cannot_be_used(cast, descriptions, add_run, api, pages):
    theirs, ours = add_run(SIDES, add_project("Other", "descriptions", by=None)), add_run(SIDES)
    for path, request in {"scores/": {"run": theirs.pk}, "studies/": {"runs": [theirs.pk]}}.items():
        assert api(cast.manager).post(route(descriptions, path), request).status_code == 400
    address = reverse("evaluation:compare", args=[descriptions.pk, ours.pk])
    assert pages(cast.manager).get(f"{address}?with={theirs.pk}").status_code == 404


@pytest.mark.parametrize("path", ["scores/", "retrievals/", "studies/", "experiments/", "paraphrase-tables/"])
def test_who_may_read_and_who_may_start(cast, descriptions, segments, api, path):
    address = route(descriptions, path)
    assert [api(user).get(address).status_code for user in (cast.outsider, cast.annotator, cast.editor)] == [
        404,
        403,
        200,
    ]
    assert api(cast.editor).post(address).status_code == 403
    assert api(cast.manager).get(route(segments, path)).status_code == 404
