import io
import json
import pickle
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template import Context, Template
from django.urls import reverse

from annotator.corpus.models import Cue
from annotator.jobs.models import State
from annotator.jobs.services import cancel_job, retry_job
from annotator.projects.services import add_project
from annotator.review.services import accept_suggestion, edit_suggestion
from annotator.runs.archives import archive_name
from annotator.runs.interface import description_app
from annotator.runs.services import promote_run, promoted_before, start_scan, start_training, upload_run
from annotator.text.messages import InputError
from annotator.text.progress import Progress
from rewriter.evaluation.captions import unseen_captions
from rewriter.examples import training_data, undescribed_captions
from rewriter.heldout import read_held_out, read_trained_on

POINTER = {"preset": "pointer-generator", "epochs": 1, "beam_size": 1}
BOWS = "A man bows and leaves."


@pytest.fixture
def train(descriptions, run_jobs, pipeline):
    def train(options=None, **arguments):
        run = start_training(descriptions, options or {"preset": "rules"}, by=None, **arguments)
        run_jobs()
        run.refresh_from_db()
        return run

    return train


def evidence(suggestion):
    html = Template("{% panel it %}").render(Context({"it": description_app().explain(suggestion)}))
    return " ".join(html.split())


def repacked(run, changes):
    """The run's archive with some files replaced, or left out where the new content is None."""
    packed = io.BytesIO()
    with default_storage.open(archive_name(run)) as file, zipfile.ZipFile(file) as old:
        members = {name: old.read(name) for name in old.namelist()} | changes
    with zipfile.ZipFile(packed, "w") as new:
        for name, content in members.items():
            if content is not None:
                new.writestr(name, content)
    return SimpleUploadedFile("run.zip", packed.getvalue())


def test_too_few_descriptions_says_how_many_more(descriptions, add_samples, add_video, cast, pages):
    add_samples(3)
    add_video({BOWS: ["A man bows."]}, is_test=True)
    with pytest.raises(InputError, match="Describe 8 more"):
        start_training(descriptions, by=None)
    page = pages(cast.researcher).get(f"/projects/{descriptions.pk}/runs/new/")
    assert "still needed for training: 8" in page.text


def test_tags_without_action_labels_are_refused_at_once(descriptions, add_samples):
    add_samples(6)
    with pytest.raises(InputError, match="action labels"):
        start_training(descriptions, POINTER | {"tags": "true"}, by=None)


def test_the_rules_make_suggestions_before_anyone_has_labelled(train, add_video, cast, pages):
    add_video({BOWS: None, "男性が歩きます。": None, "The sun sets.": None})
    run = train()
    bows, japanese, sun = run.suggestions.order_by("pk")
    assert (bows.description, sun.description) == (["A man bows.", "A man leaves."], [])
    assert (japanese.score, japanese.flags) == (0, ["note"])
    assert "does not look like English" in evidence(japanese)
    assert "there is no AE" in evidence(bows)
    assert "AE " not in evidence(bows)
    assert "has no score" in pages(cast.editor).get(run.get_absolute_url()).text


def test_evidence_links_sentences_and_gives_ae(train, add_video):
    add_video(
        {"A man bows and <b>leaves</b>.": ["A man bows.", "A <i>girl</i> sings."], BOWS: ["A man bows.", "He sings."]}
    )
    tagged, plain = map(evidence, train().suggestions.order_by("pk"))
    assert "AE 0.25" in plain
    assert "Missed: 1 of 2. Surplus: 1 of 2." in plain
    assert plain.count('aria-label="Linked"') == 1
    assert "<b>" not in tagged
    assert "&lt;i&gt;girl" in tagged


def test_pointing_at_a_word_lights_the_one_that_it_came_from(train, add_video, cast, visit):
    add_video({"The girl sat and ate.": None})
    page = visit(cast.editor, f"/projects/{train().project_id}/review/")
    page.locator(".rewrite-evidence").get_by_text("eats", exact=True).hover()
    assert page.locator(".rewrite-evidence .lit").all_inner_texts() == ["ate", "eats"]


def test_an_edit_replaces_a_description_but_an_accept_does_not(train, descriptions, add_video, cast):
    add_video({BOWS: ["A man bows."], "A girl sings.": ["A girl hums."], "A boy waves.": None})
    add_video({"A woman reads.": None}, is_test=True)
    bows, sings, waves, reads = train().suggestions.order_by("pk")
    for suggestion in (bows, waves, reads):
        accept_suggestion(suggestion, by=cast.editor)
    edit_suggestion(sings, sentences=["A girl is singing."], by=cast.editor)
    taught = [one.sentences for one in training_data(descriptions)]
    assert taught == [["A man bows."], ["A girl is singing."], ["A boy waves."]]


def test_the_rules_teach_only_from_undescribed_captions_outside_test_programmes(descriptions, add_video):
    add_video({BOWS: ["A man bows."], "A boy waves.": None})
    add_video({"A woman reads.": None}, is_test=True)
    others = undescribed_captions(descriptions, training_data(descriptions), seed=0)
    assert [other.caption for other in others] == ["A boy waves."]


def test_a_draft_is_the_promoted_runs_rewrite_or_else_the_rules(train, add_video, monkeypatch):
    app = description_app()
    cue, japanese = add_video({BOWS: None, "男性が歩きます。": None})
    assert (app.draft(cue), app.draft(japanese)) == (["A man bows.", "A man leaves."], None)
    train().suggestions.update(description=["Stored."])
    assert app.draft(cue) == ["Stored."]
    monkeypatch.setenv("TOGAKI_ENGLISH_PIPELINE", "no_such_pipeline")
    assert (app.draft(add_video({"He ran.": None})[0]), app.hints("He ran.")) == (None, [])


def test_what_labelling_pages_ask_for(pipeline):
    app = description_app()
    assert app.word_links(BOWS, "A man leaves.") == [(0, 5), (15, 21)]
    assert list(map(str, app.hints("A man bowed."))) == ["“bowed” is not in the present tense."]
    assert app.ae(["A man bows.", "She sings a song."], ["A man bows."]) == 0.5


def test_a_pointer_generator_trains_suggests_and_travels(
    train, add_samples, add_video, run_jobs, cast, pages, tmp_path
):
    add_samples(6)
    (test_cue,) = add_video({BOWS: ["A man bows.", "A man leaves."]}, is_test=True)
    rules, run = train(), train(POINTER)
    assert list(run.project.runs.promoted()) == [rules]
    assert "against 1.000 for run 1" in pages(cast.researcher).get(run.get_absolute_url()).text
    promote_run(run, by=cast.researcher)
    run_jobs()
    assert [row.cue_id for row in read_held_out(run)] == [test_cue.pk]
    assert test_cue.pk not in read_trained_on(run)
    assert len(read_trained_on(run)) == run.data["pairs"] == 20
    assert (run.suggestions.count(), run.scores["rules_ae"]) == (25, 1)
    assert "was trained on this caption" in evidence(run.suggestions.get(first_cue=min(read_trained_on(run))))

    client = pages(cast.researcher)
    assert "The rules do better" in client.get(run.get_absolute_url()).text
    compared = client.get(f"/projects/{run.project_id}/runs/compare/?run={rules.pk}&run={run.pk}")
    assert [row["test"]["captions"] for row in compared.context["body"].context["rows"]] == [1]

    elsewhere = add_project("Elsewhere", "descriptions", by=None)
    add_video({BOWS: None}, elsewhere)
    copy = upload_run(elsewhere, repacked(run, {}), by=None)
    run_jobs()
    assert copy.suggestions.get().description == run.suggestions.get(text=BOWS).description
    assert (read_held_out(copy)[0].cue_id, read_trained_on(copy)) == (None, set())

    bare = client.get(reverse("runs:download", args=[run.project_id, run.pk])).getvalue()
    learnt = training_data(run.project)[0]
    assert BOWS.encode() not in bare and learnt.caption.encode() not in bare
    assert (
        BOWS.encode()
        in client.get(reverse("runs:download", args=[run.project_id, run.pk]), {"captions": "true"}).getvalue()
    )
    seen = Cue.objects.get(pk=min(read_trained_on(run))).text
    add_video({seen.upper(): ["A."], "A monk rings a bell.": ["A monk rings a bell."]}, elsewhere, is_test=True)
    bare_copy = upload_run(elsewhere, SimpleUploadedFile("run.zip", bare), by=None)
    run_jobs()
    bare_copy.refresh_from_db()
    start_scan(bare_copy, test_only=True, by=None)
    run_jobs()
    assert [row.caption for row in unseen_captions(bare_copy)] == ["A monk rings a bell."]

    class Payload:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    pickled = upload_run(elsewhere, repacked(run, {"weights.safetensors": pickle.dumps(Payload())}), by=None)
    run_jobs(allow_failure=True)
    pickled.refresh_from_db()
    assert (pickled.job.state, pickled.ready_at, (tmp_path / "ran").exists()) == (State.FAILED, None, False)
    assert "damaged" in pickled.job.error["template"]


def test_a_resumed_training_keeps_the_data_that_it_started_with(descriptions, add_samples, add_video, tmp_path):
    class Killed(Progress):
        def log(self, template, /, **values):
            if template.startswith("Training on"):
                raise SystemExit

    add_samples(6)
    run = start_training(descriptions, POINTER, by=None)
    folder, checkpoints = tmp_path / "model", tmp_path / "checkpoints"
    checkpoints.mkdir()
    with pytest.raises(SystemExit):
        description_app().train(run, folder, checkpoints, Killed())
    add_video({BOWS: ["A man bows."]})
    data, _ = description_app().train(run, folder, checkpoints, Progress())
    assert data["pairs"] + data["development_pairs"] == 24
    # Killed while it was being scored, it does not train again.
    assert description_app().train(run, tmp_path / "again", checkpoints, Killed()).data == data


@pytest.mark.parametrize(
    "changes",
    [{"heldout.jsonl": None}, {"heldout.jsonl": b"[1]"}, {"heldout.jsonl": b'{"caption": 1}'}, {"rules.json": None}],
)
def test_a_damaged_upload_fails_with_a_reason(train, descriptions, run_jobs, changes):
    upload = upload_run(descriptions, repacked(train(), changes), by=None)
    run_jobs(allow_failure=True)
    upload.refresh_from_db()
    assert upload.job.state == State.FAILED
    assert "damaged" in upload.job.error["template"] or "not a rewriter's" in upload.job.error["template"]
    assert not upload.job.error["file"]


def test_an_uploads_own_figures_cannot_break_its_pages(train, descriptions, run_jobs, cast, pages):
    junk = dict.fromkeys(["ae", "captions", "measure", "flagged", "none_f1", "epochs", "device"], "<script>")
    manifest = {"format_version": 1, "task": "descriptions", "category": None, "category_rules": {}, "preset": "best"}
    manifest |= {"options": junk, "data": junk, "scores": junk}
    upload = upload_run(descriptions, repacked(train(), {"togaki-run.json": json.dumps(manifest)}), by=None)
    run_jobs()
    for address in (upload.get_absolute_url(), f"/projects/{descriptions.pk}/runs/"):
        page = pages(cast.researcher).get(address)
        assert (page.status_code, "<script>" in page.text) == (200, False)


def test_runs_are_compared_on_test_programmes_that_came_later(train, descriptions, add_video, run_jobs, cast, pages):
    first, second = train(), train(promote=False)
    add_video({BOWS: ["A man bows.", "He sings."]}, is_test=True)
    run_jobs()
    address = f"/projects/{descriptions.pk}/runs/compare/?run={first.pk}&run={second.pk}"
    page = pages(cast.researcher).get(address).text
    assert "Run 2 has not scanned" in page
    start_scan(second, test_only=True, by=None)
    run_jobs()
    scoring = {"with": second.pk, "aligner": "strict", "side_by_side": ""}
    client = pages(cast.researcher)
    assert client.post(reverse("evaluation:score-both", args=[descriptions.pk, first.pk]), scoring).url == address
    run_jobs()
    page = client.get(address).text
    assert (page.count(">0.250<"), "Score them" in page) == (2, False)
    details = reverse("evaluation:compare", args=[descriptions.pk, second.pk])
    assert client.get(details, {"with": first.pk}).text.count(">0.250<") == 2


def test_going_back_walks_the_whole_history(train):
    first, second, third = train(), train(), train()
    for run, before in ((third, second), (second, first), (first, None)):
        promote_run(run, by=None)
        assert promoted_before(run) == before


def test_a_retried_old_run_does_not_replace_a_later_one_unseen(train, descriptions, run_jobs):
    old = start_training(descriptions, {"preset": "rules"}, by=None)
    cancel_job(old.job, by=None)
    later = train()
    retry_job(old.job, by=None)
    run_jobs()
    assert list(descriptions.runs.promoted()) == [later] and descriptions.runs.ready().count() == 2


def test_a_double_click_on_train_starts_one_run(descriptions, pipeline, cast, pages):
    client, address = pages(cast.researcher), descriptions.page_url("runs:train")
    form = {field.name: field.initial for field in client.get(address).context["options"] if field.initial is not None}
    answers = [client.post(address, form | {"preset": "rules", "once": "1"}).url for _ in range(2)]
    assert answers == [descriptions.runs.get().get_absolute_url()] * 2
