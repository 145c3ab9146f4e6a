import json
import os
import random
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import requests

from annotator.text.messages import InputError
from rewriter.engine.evaluation.retrieval import Bm25, TfIdf, make_searcher, mean_reciprocal_rank
from tests.servers import free_port


@pytest.fixture(scope="module")
def server_url():
    """TOGAKI_TEST_OPENSEARCH is a running server's URL, or a conda prefix that holds OpenSearch."""
    place = os.environ.get("TOGAKI_TEST_OPENSEARCH")
    if not place:
        pytest.skip("TOGAKI_TEST_OPENSEARCH is not set")
    if "://" in place:
        yield place
        return
    with tempfile.TemporaryDirectory() as name:
        port, output = free_port(), Path(name) / "output"
        server = start_opensearch(Path(place), output, port)
        try:
            deadline = time.monotonic() + 300
            while "] started" not in (log := output.read_text()):
                assert server.poll() is None and time.monotonic() < deadline, log[-1000:]
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
            server.wait()


def start_opensearch(prefix, output, port):
    folder = output.parent
    for name in ("plugins", "extensions"):  # The package leaves out empty folders, which the server wants.
        (prefix / "libexec/opensearch" / name).mkdir(exist_ok=True)
    config = shutil.copytree(prefix / "libexec/opensearch/config", folder / "config")
    # The packaged options would write logs inside the installation.
    java_options = (config / "jvm.options").read_text().splitlines()
    (config / "jvm.options").write_text("\n".join(line for line in java_options if "logs/" not in line))
    user = "nobody" if os.geteuid() == 0 else None  # OpenSearch must run without root's rights.
    if user:
        for path in (folder, *folder.rglob("*")):
            shutil.chown(path, user)
    options = {
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": free_port(),
        "discovery.type": "single-node",
        "path.data": folder / "data",
        "path.logs": folder / "logs",
        "cluster.routing.allocation.disk.threshold_enabled": "false",
    }
    environment = {
        "PATH": os.defpath,
        "OPENSEARCH_PATH_CONF": str(config),
        "OPENSEARCH_TMPDIR": str(folder),
        "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
        "OPENSEARCH_JAVA_OPTS": "-Xms256m -Xmx256m -XX:TieredStopAtLevel=1",
    }
    command = [prefix / "bin/opensearch", *(f"-E{name}={value}" for name, value in options.items())]
    with output.open("w") as log:
        return subprocess.Popen(command, env=environment, cwd=folder, user=user, stdout=log, stderr=log)


@pytest.mark.parametrize("searcher", [TfIdf(), Bm25()])
def test_mrr_by_hand(searcher):
    items = [
        (["cook trims leek"], ["cook trims leek"]),  # First.
        (["diver waves"], ["diver jumps"]),  # Tied with the next, which counts against both: second.
        (["diver bows"], ["diver jumps"]),
        (["skater spins"], []),  # Nothing to find: last of four.
        ([], ["cook trims leek"]),  # None: no query, and no rival for the first.
    ]
    references, descriptions = zip(*items, strict=True)
    assert mean_reciprocal_rank(searcher, references, descriptions) == (1 + 1 / 2 + 1 / 2 + 1 / 4) / 4


def test_bm25_prefers_a_short_document_and_a_rare_word():
    assert Bm25().ranks(["leek", "leek"], ["leek", "leek and more"]) == [1, 2]
    assert Bm25().ranks(["cook leek"] * 3, ["leek", "cook", "cook"]) == [1, 3, 3]


@pytest.mark.parametrize("searcher", [TfIdf(), Bm25()])
def test_texts_without_words_come_last(searcher):
    assert searcher.ranks(["?", "!"], ["", "."]) == [2, 2]


@pytest.mark.parametrize("searcher", [TfIdf(), Bm25()])
def test_ranks_are_right_beyond_the_first_block_of_queries(searcher):
    texts = [f"word{number}" for number in range(600)]
    assert searcher.ranks(texts, texts) == [1] * 600


def test_only_none_references_are_refused():
    with pytest.raises(InputError, match="nothing to search"):
        mean_reciprocal_rank(Bm25(), [[]], [["He naps."]])


def test_an_absent_server_is_reported_without_its_password():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="could not be reached") as caught:
            make_searcher("bm25", server_url=f"http://admin:hush@127.0.0.1:{silent.getsockname()[1]}")
    assert "hush" not in str(caught.value)


def test_a_real_server_ranks_as_the_embedded_bm25_does(server_url):
    generator = random.Random(0)
    words = ["A", "cook's", "cook", "t-shirt", "2.5", "1,000", "U.S.", "piñata,", "AND", '"', "*", "text:", "up."]
    words += [f"w{number}" for number in range(30)]
    documents = [" ".join(generator.choices(words, k=generator.randrange(90))) for _ in range(250)]
    queries = [" ".join(generator.choices(document.split() or words, k=4)) for document in documents]
    expected = Bm25().ranks(queries, documents)
    assert len(set(expected)) > 30
    assert make_searcher("bm25", server_url=server_url).ranks(queries, documents) == expected
    assert "togaki" not in requests.get(f"{server_url}/_cat/indices", timeout=30).text


def test_a_real_server_ranks_real_captions_alike(server_url, shared_data):
    lines = (shared_data / "en/actions_dev.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if row["sentences"]]
    queries, documents = [" ".join(row["sentences"]) for row in rows], [row["caption"] for row in rows]
    assert make_searcher("bm25", server_url=server_url).ranks(queries, documents) == Bm25().ranks(queries, documents)
