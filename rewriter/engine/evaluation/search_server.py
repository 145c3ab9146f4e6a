"""BM25 on a real Elasticsearch or OpenSearch, in an index that lives for one measurement."""

import json
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from more_itertools import chunked

from annotator.text.messages import InputError
from annotator.text.progress import SILENT, Progress

# Scores this close are equal: Lucene adds in single precision.
TIE = 1e-6
BATCH_SIZE = 200
TIMEOUT_SECONDS = 60
# One shard, because each shard has word statistics of its own.
INDEX = {
    "settings": {"number_of_shards": 1, "number_of_replicas": 0},
    "mappings": {"properties": {"text": {"type": "text"}}},
}


class SearchServer:
    """The URL may hold a user name and password, so no message repeats it."""

    def __init__(self, url: str) -> None:
        import requests

        self._url, self._session = url.strip().rstrip("/"), requests.Session()
        version = self._call("GET", "").get("version")
        if not isinstance(version, dict) or "number" not in version:
            raise _not_a_search_server()
        self.resource = f"{version.get('distribution', 'elasticsearch')} {version['number']}"

    def ranks(self, queries: Sequence[str], documents: Sequence[str], progress: Progress = SILENT) -> list[int]:
        index = f"togaki-retrieval-{uuid.uuid4().hex}"
        self._call("PUT", index, INDEX)
        try:
            self._fill(index, documents)
            ranks: list[int] = []
            for batch in chunked(queries, BATCH_SIZE):
                progress.step(len(ranks), len(queries))
                ranks += self._rank_batch(index, batch, len(ranks), len(documents))
            return ranks
        finally:
            with suppress(InputError):  # If the server has gone, the first error is the one to report.
                self._call("DELETE", index)

    def _fill(self, index: str, documents: Sequence[str]) -> None:
        for batch in chunked(enumerate(documents), BATCH_SIZE):
            lines = [line for number, text in batch for line in ({"index": {"_id": str(number)}}, {"text": text})]
            _check_each([item["index"] for item in self._call("POST", f"{index}/_bulk", *lines)["items"]])
        self._call("POST", f"{index}/_refresh")

    def _rank_batch(self, index: str, queries: Sequence[str], start: int, last: int) -> list[int]:
        """Ask for each item's own score, then count what scores as much: no list of hits has to travel."""
        matches = [{"match": {"text": query}} for query in queries]
        own = [
            {"query": {"bool": {"must": match, "filter": {"ids": {"values": [str(number)]}}}}, "_source": False}
            for number, match in enumerate(matches, start)
        ]
        scores = [hits["max_score"] or 0.0 for hits in self._search(index, own)]
        rivals = [
            {"query": match, "min_score": score * (1 - TIE), "size": 0, "track_total_hits": True}
            for match, score in zip(matches, scores, strict=True)
        ]
        counts = [hits["total"]["value"] for hits in self._search(index, rivals)]
        return [count if score else last for count, score in zip(counts, scores, strict=True)]

    def _search(self, index: str, searches: list[dict[str, Any]]) -> list[dict[str, Any]]:
        lines = [line for search in searches for line in ({}, search)]
        answers = self._call("POST", f"{index}/_msearch", *lines)["responses"]
        _check_each(answers)
        return [answer["hits"] for answer in answers]

    def _call(self, method: str, path: str, *lines: dict[str, Any]) -> dict[str, Any]:
        import requests

        try:
            response = self._session.request(
                method,
                f"{self._url}/{path}",
                data="".join(json.dumps(line) + "\n" for line in lines),
                headers={"Content-Type": "application/x-ndjson" if len(lines) > 1 else "application/json"},
                timeout=TIMEOUT_SECONDS,
                allow_redirects=False,
            )
        except (requests.RequestException, ValueError) as error:
            raise InputError(
                "The search server could not be reached (%(cause)s). Check its URL, which starts with http:// or "
                "https://.",
                cause=type(error).__name__,
            ) from None
        if response.status_code >= 300:
            raise _refused(f"HTTP {response.status_code} {response.reason}")
        with suppress(ValueError):
            if isinstance(answer := response.json(), dict):
                return answer
        raise _not_a_search_server()


def _check_each(answers: list[dict[str, Any]]) -> None:
    """A batch succeeds as a whole even when its parts fail."""
    for answer in answers:
        if "error" in answer:
            raise _refused(answer["error"].get("reason", ""))


def _refused(cause: str) -> InputError:
    return InputError("The search server refused a request: %(cause)s", cause=cause)


def _not_a_search_server() -> InputError:
    return InputError("The search server's URL does not lead to Elasticsearch or OpenSearch.")
