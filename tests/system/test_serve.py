import os
import re
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import psutil
import pytest
import requests

from tests.clips import clip
from tests.servers import ROOT, Api, Togaki, wait_for
from tests.system.material import ENGLISH


def test_a_script_sets_up_a_team_and_ctrl_c_leaves_nothing_behind(togaki):
    server = togaki.serve()
    [project] = togaki.command("project", "add", "Kitchen", "--task", "descriptions")
    [person] = togaki.command("user", "add", "aoi", "--project", project["id"], "--role", "annotator", "editor")
    assert len(togaki.command("import", project["id"], ENGLISH / "undescribed.json")) == 1

    api = Api(f"{togaki.url}/api/projects/{project['id']}/", person["token"])
    cue = api.post("next/").json()["id"]
    assert api.post("next/").json()["id"] == cue
    description = {"cue": cue, "sentences": ["A man waves."]}
    assert [api.post("descriptions/", json=description).status_code for _ in range(2)] == [201, 200]
    assert api.count("descriptions/") == 1
    with pytest.raises(AssertionError, match=": 411 "):
        api.post("next/", data=iter([b'{"besides": [1]}']), headers={"Content-Type": "application/json"})

    second = togaki.attempt("serve", "--port", togaki.port)
    assert second.returncode == 1
    assert second.stderr.count("\n") == 1
    assert "Cannot listen" in second.stderr
    assert {line["status"] for line in togaki.command("doctor")} <= {"ok", "warning"}

    family = psutil.Process(server.pid).children(recursive=True)
    os.killpg(server.pid, signal.SIGINT)  # as a terminal does
    assert server.wait(60) == 0
    assert not re.search(r"Traceback|Ctrl\+C|Warm shutdown", togaki.log.read_text())
    wait_for(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in family), 20)
    assert "togaki worker short" in togaki.attempt("doctor", "--only", "workers").stdout


@pytest.mark.parametrize(
    ("variable", "value"),
    [("TOGAKI_REDIS_URL", "localhost"), ("TOGAKI_DATABASE_URL", "nonsense://"), ("TOGAKI_TIME_ZONE", "Mars/Olympus")],
)
def test_malformed_variable_is_named_in_one_line(tmp_path, variable, value):
    done = Togaki(tmp_path, **{variable: value}).attempt("project", "list")
    assert done.returncode == 1
    assert re.fullmatch(f"{variable}: .*\n", done.stderr)


def test_every_variable_is_documented():
    source = "".join(path.read_text() for name in ("togaki", "rewriter") for path in (ROOT / name).rglob("*.py"))
    manual = (ROOT / "docs" / "deployment.md").read_text()
    assert [name for name in re.findall(r'"(TOGAKI_\w+)"', source) if f"`{name}`" not in manual] == []


def test_web_process_starts_without_the_heavy_libraries(tmp_path):
    code = "import sys, togaki.wsgi, togaki.urls; print(*{'torch', 'transformers', 'spacy'} & set(sys.modules))"
    environment = Togaki(tmp_path).environment
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=ROOT).strip() == b""


def test_deploy_check_is_clean_behind_tls(tmp_path):
    behind_tls = Togaki(tmp_path, TOGAKI_URL="https://togaki.example.org")
    done = behind_tls.attempt("check", "--deploy", "--fail-level", "WARNING")
    assert done.returncode == 0, done.stderr


def test_installed_wheel_serves_the_demo_with_styles_and_translations(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True)
    # An environment that has the wheel, and borrows this one's libraries but not its link to the checkout.
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv" / "bin" / "python"
    install = ["pip", "--python", python, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl")]
    with Togaki(tmp_path / "home", [str(python.with_name("togaki"))], PYTHONPATH="") as togaki:
        subprocess.run([sys.executable, "-m", *install], check=True, env=togaki.environment, cwd=tmp_path)
        [libraries] = (tmp_path / "venv" / "lib").glob("*/site-packages")
        Path(libraries, "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        togaki.serve("--demo", "--processes", "1")

        passwords = dict(re.findall(r"Sign in as (\S+) +password (\S+)", togaki.log.read_text()))
        assert {"demo-annotator", "demo-researcher", "demo-editor", "demo-manager"} <= passwords.keys()
        page = requests.get(f"{togaki.url}/account/sign-in/", headers={"Accept-Language": "ja"})
        assert "サインイン" in page.text
        for address in re.findall(r'"(/static/[^"#]+)', page.text):
            assert requests.get(togaki.url + address).ok
        browser = togaki.sign_in("demo-editor", passwords["demo-editor"])
        assert browser.get(togaki.url).text.count("model-labelled") == 2

        def suggestions_wait():
            return browser.get(f"{togaki.url}/api/projects/1/suggestions/").json()["count"]

        assert wait_for(suggestions_wait, 240, pause=1)
        (tmp_path / "a.ts").write_bytes(clip("mpegts", shots=[30, 30]))
        assert [shot["start"] for shot in togaki.command("media", "shots", tmp_path / "a.ts")] == [0, 1.2]
