import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.runs.services import start_training
from annotator.text.messages import InputError
from rewriter import pretraining

TSV = "Mio sings and paints .\tMio sings . <::::> Mio paints .\nKen runs and swims .\tKen runs . <::::> Ken swims .\n"
HALVES = {"small.complex": "Aya reads and writes.\n", "small.simple": "Aya reads. Aya writes.\n"}


def files(contents):
    return [SimpleUploadedFile(name, text.encode()) for name, text in contents.items()]


@pytest.fixture
def address(descriptions):
    return f"/projects/{descriptions.pk}/pretraining/"


def test_a_researcher_uploads_both_shapes_at_once(descriptions, address, cast, pages, run_jobs):
    client = pages(cast.researcher)
    client.post(address, {"files": files({"wiki.tsv": TSV} | HALVES)})
    run_jobs()
    assert list(descriptions.pretraining_sets.values_list("name", "pairs")) == [("small", 1), ("wiki.tsv", 2)]
    assert "<li>Aya writes.</li>" in client.get(address).text
    assert "is here already" in client.post(address, {"files": files({"wiki.tsv": TSV})}).text


def test_one_half_or_no_file_is_refused_on_the_form(address, cast, pages):
    client = pages(cast.researcher)
    assert "small.simple, is needed too" in client.post(address, {"files": files({"small.complex": "A."})}).text
    assert "This field is required" in client.post(address, {}).text


def test_a_faulty_file_names_its_line_and_nothing_is_kept(descriptions, address, cast, pages, run_jobs):
    job = pretraining.upload_pretraining(descriptions, files(HALVES | {"bad.tsv": TSV + "no tab\n"}), by=None)
    run_jobs(allow_failure=True)
    assert "bad.tsv, line 3" in pages(cast.researcher).get(address).text
    assert not descriptions.pretraining_sets.exists()
    assert not any(map(default_storage.exists, job.parameters["files"].values()))


def test_too_much_is_refused_before_it_is_stored(descriptions, monkeypatch):
    monkeypatch.setattr(pretraining, "MOST_MEGABYTES", 0)
    with pytest.raises(InputError, match="at most"):
        pretraining.upload_pretraining(descriptions, files({"wiki.tsv": TSV}), by=None)


def test_the_api_uploads_lists_and_deletes(address, cast, api, run_jobs, django_capture_on_commit_callbacks):
    client, route = api(cast.researcher), f"/api{address}"
    assert client.post(route, {"files": files({"wiki.tsv": TSV})}, format="multipart").status_code == 202
    run_jobs()
    (listed,) = client.get(route).json()["results"]
    (path,) = pretraining.PretrainingSet.objects.get().files.values()
    assert (listed["name"], listed["pairs"]) == ("wiki.tsv", 2)
    assert [api(user).get(route).status_code for user in (cast.editor, cast.outsider)] == [403, 404]
    with django_capture_on_commit_callbacks(execute=True):
        assert client.delete(f"{route}{listed['id']}/").status_code == 204
    assert not default_storage.exists(path)


def test_a_run_is_pretrained_on_a_set_which_stays_until_it_is_done(descriptions, add_samples, run_jobs):
    add_samples(6)
    pretraining.upload_pretraining(descriptions, files({"wiki.tsv": TSV}), by=None)
    run_jobs()
    options = {"preset": "pointer-generator", "epochs": 2, "beam_size": 1, "pretraining": ["wiki.tsv"]}
    run = start_training(descriptions, options, promote=False, by=None)
    with pytest.raises(InputError, match="Run 1 is training on this set"):
        pretraining.delete_pretraining_set(descriptions.pretraining_sets.get(), by=None)
    run_jobs()
    run.refresh_from_db()
    assert run.data["pretraining_pairs"] == 2
