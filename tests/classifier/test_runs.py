"""Training, scanning and comparing in a project."""

import io
import json
import zipfile
from importlib.resources import files

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from scipy.special import expit

from annotator.formats import Cue
from annotator.labelling.models import Mark
from annotator.labelling.negatives import add_random_negatives
from annotator.labelling.services import sign_off
from annotator.projects.services import add_project
from annotator.review.services import accept_suggestion, reject_suggestion
from annotator.runs.interface import segment_app
from annotator.runs.models import Suggestion
from annotator.runs.services import start_training, upload_run
from annotator.text.messages import InputError
from annotator.transfer.services import import_files
from classifier import stored
from classifier.datasets import Tracks, project_examples
from classifier.engine.lessons import Lessons
from classifier.rules import rules_of
from tests.making import add_track

PASSAGE = [
    Cue(0, 3, "お昼は おにぎりです。"),
    Cue(30, 34, "海を見下ろす小さな港町 ポルトベーネレ。"),
    Cue(35, 39, "細長い家が並ぶ町です。"),
]


def download(client, run, **query):
    return b"".join(client.get(reverse("runs:download", args=[run.project_id, run.pk]), query).streaming_content)


def test_too_few_labels_says_how_many_more(marked):
    person = marked.categories.get(name="person")
    with pytest.raises(InputError, match="add 0 more positive and 1 more negative"):
        start_training(marked, {"samples": False}, category=person, by=None)


def test_a_run_finds_places_in_the_unmarked_programme_and_explains_each(marked, train):
    run = train(marked, samples=True)
    suggestions = list(run.suggestions.filter(track__programme__title="michinoku"))
    keys = {suggestion.key for suggestion in suggestions}
    assert {"平泉", "田沢湖"} <= keys
    assert not {"東京", "大阪", "仙台"} & keys
    for suggestion in suggestions:
        assert expit(sum(value for _, value in suggestion.evidence["parts"])) == pytest.approx(
            suggestion.score, abs=1e-3
        )
        assert any(subtree["nodes"] for subtree in suggestion.evidence["subtrees"])


def test_one_press_gives_an_editor_suggestions_with_no_labels(segments, cast, pages, run_jobs, quick):
    client, address = pages(cast.editor), reverse("classifier:starter", args=[segments.pk])
    assert address in client.get(reverse("review:suggestions", args=[segments.pk])).text
    client.post(address)
    client.post(address)
    assert sorted(run.category.name for run in segments.runs.all()) == ["person", "place"]
    segments.runs.update(options=segments.runs.first().options | quick)
    run_jobs()
    add_track(segments, "リグリア", PASSAGE)
    run_jobs()
    client.post(address)
    assert segments.runs.count() == 2
    page = client.get(segments.runs.first().get_absolute_url()).text
    assert "not measured yet" in page and "Accuracy on balanced segments" not in page
    found = Suggestion.objects.get()
    assert (found.key, found.start, found.end) == ("ポルトベーネレ", 30, 39)


def test_training_reads_decisions_once_and_no_test_programme(marked, train):
    run, place = train(marked, samples=True), marked.categories.get(name="place")
    before = len(project_examples(place))
    accept_suggestion(run.suggestions.get(key="平泉"), by=None)
    reject_suggestion(run.suggestions.get(key="田沢湖"), "wrong", by=None)
    accept_suggestion(run.suggestions.get(key="敦賀"), by=None)  # A mark already says so.
    assert [(one.key, one.label) for one in project_examples(place)[before:]] == [("平泉", True), ("田沢湖", False)]

    marked.programmes.filter(title__in=["michinoku", "hokuriku"]).update(is_test=True)
    assert not {"平泉", "敦賀"} & {example.key for example in project_examples(place)}


def test_a_mark_without_a_key_takes_its_likeliest_term(marked):
    Mark.objects.filter(key="敦賀").update(key="")
    assert "敦賀" in {example.key for example in project_examples(marked.categories.first())}


def test_runs_are_compared_on_the_test_programmes_as_they_are_now(marked, train, cast, pages, run_jobs):
    first = train(marked, preset="paper", promote=False)
    sign_off(marked.tracks.get(programme__title="hokuriku"), by=cast.annotator)
    marked.programmes.filter(title="hokuriku").update(is_test=True)
    second = train(marked, samples=True, promote=False)
    client, query = pages(cast.researcher), {"run": [first.pk, second.pk]}
    assert "Score them" in client.get(reverse("runs:compare", args=[marked.pk]), query).text

    client.post(reverse("classifier:test", args=[marked.pk]), query)
    run_jobs()
    results = [
        row["test"]
        for row in client.get(reverse("runs:compare", args=[marked.pk]), query).context["body"].context["rows"]
    ]
    assert [(result.seen, len(result.right), result.scan.marked) for result in results] == [(1, 14, 8), (0, 14, 8)]
    assert results[1].scan.f1 > 0.6


def test_a_downloaded_run_works_in_another_project_and_links_to_no_marks(marked, train, cast, pages, run_jobs):
    archive = download(pages(cast.researcher), train(marked, samples=True, promote=False), captions="true")
    other = add_project("Other", "segments", by=cast.outsider)
    add_track(other, "リグリア", PASSAGE)
    run = upload_run(other, SimpleUploadedFile("run.zip", archive), by=None)
    run_jobs()
    assert run.suggestions.get().key == "ポルトベーネレ"
    page = pages(cast.outsider).get(reverse("classifier:subtree", args=[other.pk, run.pk, 1]))
    assert page.context["passages"]
    assert not any(passage.url for passage in page.context["passages"])


@pytest.mark.parametrize("name", ["classifier.json", "segments.json"])
def test_an_upload_with_a_damaged_file_is_refused(marked, train, cast, pages, run_jobs, name):
    original = zipfile.ZipFile(
        io.BytesIO(download(pages(cast.researcher), train(marked, preset="paper", promote=False)))
    )
    damaged = io.BytesIO()
    with zipfile.ZipFile(damaged, "w") as archive:
        for member in original.namelist():
            archive.writestr(member, json.dumps({"format": 1}) if member == name else original.read(member))
    run = upload_run(marked, SimpleUploadedFile("run.zip", damaged.getvalue()), by=None)
    run_jobs(allow_failure=True)
    run.refresh_from_db()
    assert not run.ready_at
    assert "damaged" in run.job.error["template"]


def test_labelling_gets_key_terms_candidates_and_guesses(marked, train):
    app, place = segment_app(), marked.categories.get(name="place")
    sentences = ["東京から遠い奥尻島は、漁の島です。", "ウニがとれます。", "もう夕方です。", "明日は札幌へ帰ります。"]
    assert app.key_terms(place, sentences) == [["奥尻島", "東京"], [], [], ["札幌"]]
    assert app.key_terms(place, ["ﾊﾟﾘは花の都です。"]) == [["ﾊﾟﾘ"]]
    assert app.candidates(place, sentences) == [(0, 1, "奥尻島"), (3, 3, "札幌")]
    run = train(marked, samples=True, promote=False)
    positive, negative = app.guess(run, [(sentences[:2], "奥尻島"), (sentences[3:], "札幌")])
    assert positive.probability > 0.5 > negative.probability
    assert positive.informativeness == pytest.approx(2 - 2 * positive.probability)
    assert len(stored.load(run).examples) == run.data["segments"]


def taught(category):
    lessons = Lessons.of_programmes(Tracks(category), rules_of(category), with_starter=False)
    return {(one.key, one.label) for one in lessons.examples}


def test_a_programme_gives_negatives_only_once_it_is_signed_off(marked, cast):
    place, programme = marked.categories.get(name="place"), marked.tracks.get(programme__title="hokuriku")
    Mark.objects.filter(label="negative").delete()
    Mark.objects.filter(key="金沢").update(standing="disputed")
    add_random_negatives(place, by=cast.researcher)
    assert all(label for _, label in taught(place))
    sign_off(programme, by=cast.annotator)
    Mark.objects.filter(key="金沢").update(standing="disputed")
    assert {("京都", False), ("敦賀", True)} <= taught(place)
    assert not {("金沢", True), ("金沢", False)} & taught(place)


def test_a_run_leads_with_a_scan_of_whole_programmes(segments, train, cast, pages):
    demo = files("classifier") / "demo"
    names = ["marks.csv", "taiga-01.srt", "taiga-02.srt", "taiga-03.srt", "tabi-01.srt"]
    import_files(segments, {name: (demo / name).read_bytes() for name in names}, fully_marked=True)
    run = train(segments, promote=False)
    hits, found, marked = run.scores["scan"]
    assert (marked, run.data["finished"]) == (14, 4)
    assert [figure for _, figure in segment_app().headline(run)] == [f"{hits / found:.0%}", f"{hits / marked:.0%}"]
    assert train(segments, promote=False, threshold=1).scores["scan"] == [0, 0, 14]

    segments.programmes.filter(title="taiga-03").update(is_test=True)
    page = pages(cast.researcher).get(train(segments, promote=False).get_absolute_url())
    assert "finished test programmes (1), with 3 marked" in page.text
    assert "More marking would probably help" in page.text


def test_a_worse_run_is_not_promoted_and_a_download_keeps_only_fingerprints(marked, train, cast, pages, run_jobs):
    client, place = pages(cast.researcher), marked.categories.get(name="place")
    sign_off(marked.tracks.get(programme__title="hokuriku"), by=cast.annotator)
    marked.programmes.filter(title="hokuriku").update(is_test=True)
    good, timid = train(marked, samples=True), train(marked, preset="paper", threshold=1.0)
    assert list(marked.runs.promoted()) == [good]
    assert "Not promoted: its F1 is 0.000" in client.get(timid.get_absolute_url()).text

    learnt = Mark.objects.filter(category=place, label="positive", track__programme__is_test=False).first()
    archive = download(client, good)
    assert learnt.sentences[0].encode() not in archive and learnt.sentences[0].encode() in download(
        client, good, captions="true"
    )
    marked.programmes.filter(pk=learnt.track.programme_id).update(is_test=True)
    marked.categories.filter(pk=place.pk).update(rules={"terms": ["宿場"]})
    copy = upload_run(marked, SimpleUploadedFile("run.zip", archive), by=None)
    run_jobs()
    client.post(reverse("classifier:test", args=[marked.pk]), {"run": [copy.pk]})
    run_jobs()
    assert marked.runs.get(pk=copy.pk).scores["test"]["seen"] == 1
    assert "trained with other rules" in client.get(copy.get_absolute_url()).text
    assert client.get(reverse("classifier:subtree", args=[marked.pk, copy.pk, 1])).context["passages"] == []
