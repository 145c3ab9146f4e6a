"""Outside parts as they really behave, and what an operator watches."""

import json
import signal
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.browsing import silence
from tests.servers import Redis, Togaki, add_project, free_port, wait_for

CAPTIONS = "00:00:01,000 --> 00:00:02,000\n港町です。".encode()


def test_stalled_clients_stop_no_page_and_the_server_is_watched_and_backed_up(tmp_path):
    variables = {"TOGAKI_METRICS_TOKEN": "watch", "TOGAKI_LOG_FORMAT": "json", "TOGAKI_LOG_LEVEL": "info"}
    variables |= {"TOGAKI_BACKUP_FOLDER": str(folder := tmp_path / "backups"), "TOGAKI_BACKUPS_KEPT": "2"}
    with Togaki(tmp_path / "home", TOGAKI_GENERATE_TRACKS="false", **variables) as togaki, ExitStack() as stalled:
        person = togaki.command("user", "add", "admin", "--admin")[0]
        togaki.start("web", "--port", str(togaki.port))
        togaki.start("worker", "short")
        wait_for(togaki.workers)
        wait_for(lambda: list(folder.glob("*.zip")))
        api, sound = add_project(togaki.administrator("script"), "segments"), silence(100, 96_000).read()
        api.upload({"a.srt": CAPTIONS, "a.wav": sound})
        programme = wait_for(lambda: api.get("programmes/").json()["results"])[0]["id"]
        cookie = togaki.sign_in("admin", person["password"]).cookies["sessionid"]
        media = f"/projects/{api.id}/programmes/{programme}/media/file/"
        head = "HTTP/1.1\r\nHost: localhost\r\n"
        download = f"GET {media} {head}Cookie: sessionid={cookie}\r\nRange: bytes=0-{len(sound)}\r\n\r\n"
        upload = f"POST /api/projects/{api.id}/imports/ {head}Authorization: Token {person['token']}\r\n"
        upload += "Content-Type: multipart/form-data; boundary=x\r\nContent-Length: 9000000\r\n\r\n--x"
        for asked in [download] * 24 + [upload] * 24:
            client = stalled.enter_context(socket.create_connection(("127.0.0.1", togaki.port), 30))
            client.sendall(asked.encode())
            assert asked == upload or client.recv(12) == b"HTTP/1.1 206"
        assert [togaki.workers() for _ in range(10)] == [1] * 10
        stalled.close()
        assert api.count("imports/") == 1 and "start_timecode" in api.get("export/entries/?format=csv").text

        assert requests.get(f"{togaki.url}/metrics", timeout=10).status_code == 401
        text = requests.get(f"{togaki.url}/metrics", headers={"Authorization": "Bearer watch"}, timeout=10).text
        families = text_string_to_metric_families(text)
        seen = {(one.name, *sorted(one.labels.values())): one.value for each in families for one in each.samples}
        assert seen["togaki_request_seconds_count", "206", "GET", "media:file"] == 24
        assert seen["togaki_queue_length", "long"] == seen["togaki_jobs", "finished", "transfer.import"] == 1
        lines = [json.loads(line) for line in togaki.log.read_text().splitlines()]
        assert {"level": "INFO", "view": "media:file", "status": 206}.items() <= next(
            each for each in lines if each.get("status") == 206
        ).items()

        first, second = (togaki.command("backup", folder)[0] for _ in range(2))
        assert (first["copied"], second["copied"], second["files"], len(list(folder.glob("*.zip")))) == (1, 0, 1, 2)
        assert "succeeded at" in togaki.command("doctor", "--only", "backups")[0]["detail"]
    restored = Togaki(tmp_path / "restored")
    restored.command("restore", second["file"])
    assert [path.read_bytes() for path in restored.home.glob("files/media/*")] == [sound]
    next(folder.glob("files/*")).write_bytes(sound[1:])
    assert "missing or damaged" in togaki.attempt("backup", "--verify", second["file"]).stderr


def test_a_frozen_redis_holds_up_neither_a_request_nor_a_worker(tmp_path, redis):
    with Togaki(tmp_path, TOGAKI_REDIS_URL=redis.url, TOGAKI_WORKER_TIMEOUT="12") as togaki:
        administrator = togaki.administrator()
        togaki.start("web", "--port", str(togaki.port), "--processes", "1")
        togaki.start("worker", "short")
        wait_for(togaki.workers)
        api = add_project(administrator, "segments")
        redis.process.send_signal(signal.SIGSTOP)
        try:
            api.upload({"a.srt": CAPTIONS})
            time.sleep(11)
            assert togaki.workers() == 1
        finally:
            redis.process.send_signal(signal.SIGCONT)
        assert {job["state"] for job in api.settle()} == {"finished"}


def test_redis_over_tls_needs_a_trusted_certificate_for_its_name(tmp_path):
    certificate, key, port = tmp_path / "certificate.pem", tmp_path / "key.pem", free_port()
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    redis = Redis(
        "--tls-port", str(port), "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"
    )
    if not redis.program:
        pytest.skip("redis-server is not on the PATH")

    def answer(host, query=""):
        togaki = Togaki(tmp_path, TOGAKI_REDIS_URL=f"rediss://{host}:{port}/0{query}")
        return togaki.attempt("doctor", "--only", "broker").stdout

    with redis:
        assert "certificate verify failed" in answer("localhost")
        assert "mismatch" in answer("127.0.0.1", f"?ssl_ca_certs={certificate}")
        assert "Redis answers" in answer("localhost", f"?ssl_ca_certs={certificate}")
