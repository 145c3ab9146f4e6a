"""Nothing that a member types or uploads makes a worker download a model or read a folder."""

import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.runs.archives import archive_name
from annotator.runs.interface import model_app
from annotator.runs.services import start_training, upload_run
from classifier.engine.options import DEFAULT_EMBEDDING
from rewriter.engine.interface import Options
from tests.system.material import QUICK_CLASSIFIER


@pytest.mark.parametrize(
    ("task", "option", "setting", "default"),
    [
        ("descriptions", "base_model", "BASE_MODELS", Options().base_model),
        ("segments", "embedding_model", "EMBEDDING_MODELS", DEFAULT_EMBEDDING),
    ],
)
def test_a_researcher_names_only_what_the_operator_lists(request, cast, api, settings, task, option, setting, default):
    project = request.getfixturevalue(task)

    def train():
        return api(cast.researcher).post(f"/api/projects/{project.pk}/runs/", {"options": {option: "/models/own"}})

    assert model_app(project.task).options_form(project)[option].initial == default
    assert train().json()["detail"].startswith(f"{option}: Select a valid choice.")
    setattr(settings, setting, ["/models/own"])
    assert option not in train().json().get("detail", "")  # it starts, or goes on to ask for labels


def test_an_uploaded_run_cannot_name_its_own_embedding_model(segments, run_jobs, settings):
    run = start_training(segments, QUICK_CLASSIFIER | {"samples": True}, promote=False, by=None)
    run_jobs()
    changed = io.BytesIO()
    with zipfile.ZipFile(settings.MEDIA_ROOT / archive_name(run)) as original, zipfile.ZipFile(changed, "w") as archive:
        model = json.loads(original.read("classifier.json"))
        model["options"]["embedding"] = "/models/own"
        model["parts"]["embedding"] = {"coefficients": [1.0], "intercept": 0}
        for name in ("weights", "centres"):
            model[name].append(0)
        for name in original.namelist():
            archive.writestr(name, json.dumps(model) if name == "classifier.json" else original.read(name))
    uploaded = upload_run(segments, SimpleUploadedFile("run.zip", changed.getvalue()), by=None)
    run_jobs(allow_failure=True)
    uploaded.refresh_from_db()
    assert not uploaded.ready_at
    assert "TOGAKI_EMBEDDING_MODELS" in uploaded.job.error["template"]
