"""Keeps slow clients from holding up the pages.

The web server's threads are many, and only wait on the network. Django runs on a few others, each with its own
database connection, which see a request once all of it has come and never wait for anyone to read an answer.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from tempfile import SpooledTemporaryFile
from typing import Any

from annotator.formats import limits

WORKING_THREADS, WAITING_THREADS = 8, 512
_BLOCK, _IN_MEMORY = 256 * 2**10, 2 * limits.MEGABYTE
_LONGEST_BODY = limits.MEDIA_GB * 10**9 + limits.MEGABYTE


class _Relay:
    """A streamed answer, which is written to a temporary file as fast as it is made and read at the client's pace."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._changed = threading.Condition()
        self._written, self._is_whole = 0, False
        self._error: BaseException | None = None

    def fill(self, chunks: Iterable[bytes]) -> None:
        try:
            for chunk in chunks:
                with self._changed:
                    if self._file.closed:
                        return
                    self._file.seek(self._written)
                    self._written += self._file.write(chunk)
                    self._changed.notify()
        except BaseException as error:
            self._error = error
        finally:
            with self._changed:
                self._is_whole = True
                self._changed.notify()

    def __iter__(self) -> Iterator[bytes]:
        position = 0
        while True:
            with self._changed:
                while position == self._written and not self._is_whole:
                    self._changed.wait()
                self._file.seek(position)
                block = self._file.read(_BLOCK)
            if not block:
                break
            position += len(block)
            yield block
        if self._error:
            raise self._error

    def close(self) -> None:
        with self._changed:
            self._file.close()


class Shielded:
    def __init__(self, application: Callable[..., Any]) -> None:
        self.application, self.pool = application, ThreadPoolExecutor(WORKING_THREADS)

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        left, answer = int(environ.get("CONTENT_LENGTH") or 0), Future[Iterable[bytes]]()
        if left > _LONGEST_BODY:
            start_response("413 Content Too Large", [])
            return []
        with SpooledTemporaryFile(2 * _IN_MEMORY) as body:
            if left:
                while left and (block := environ["wsgi.input"].read(min(left, _BLOCK))):
                    left -= body.write(block)
                if left:  # Half a form must not pass for a whole one.
                    start_response("400 Bad Request", [])
                    return []
                body.seek(0)
                environ["wsgi.input"] = body
            self.pool.submit(self._answer, environ, start_response, answer)
            return answer.result()

    def _answer(self, environ: dict[str, Any], start_response: Any, answer: Future[Iterable[bytes]]) -> None:
        try:
            response = self.application(environ, start_response)
            if getattr(response, "is_a_file", False):  # It needs no database, and may be too large to copy.
                return answer.set_result(response)
            with closing(response):
                if response.streaming:
                    answer.set_result(relay := _Relay())
                    relay.fill(response)
                else:
                    answer.set_result([response.content])
        except BaseException as error:
            if not answer.done():
                answer.set_exception(error)
