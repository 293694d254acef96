"""Between uvicorn and the app. Flask answers in threads, and a file that it has sent once needs none.

Most of a class's requests are for files, and Flask's work on each would be most of their cost.
"""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import flask
from a2wsgi.wsgi import Body, build_environ
from cachetools import LRUCache
from werkzeug.test import run_wsgi_app

Receive = Callable[[], Awaitable[Any]]

THREADS = 500  # started as needed. Most only sleep, in a held poll or a slow upload.
SILENCE_SECONDS = 60  # after which a connection is given up
FILES = ("/assets/", "/_dash-component-suites/", "/_dash-layout", "/_dash-dependencies")  # alike for everyone
FILE_BYTES = 16 * 2**20
CONDITIONS = {b"if-none-match", b"if-modified-since", b"range"}


class Answer(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


class Gateway:
    """It takes each answer whole. a2wsgi's own adapter would change threads for every piece."""

    def __init__(self, app: flask.Flask, prefix: str) -> None:
        self._app, self._threads = app, ThreadPoolExecutor(THREADS, "request")
        self._paths = (*FILES, *(prefix[:-1] + path for path in FILES))
        self._files: LRUCache[object, Answer] = LRUCache(FILE_BYTES, lambda file: len(file.body) + 1000)

    async def __call__(self, scope: Any, receive: Receive, send: Callable[[Any], Awaitable[None]]) -> None:
        key = self._file_key(scope)
        if (answer := self._files.get(key)) is None:
            loop = asyncio.get_running_loop()
            environ = build_environ(scope, Body(loop, partial(_unless_cut_short, receive)))
            answer = await loop.run_in_executor(self._threads, self._answer, environ)
            if key and answer.status == 200 and len(answer.body) < FILE_BYTES / 4:
                self._files[key] = answer
        await send({"type": "http.response.start", "status": answer.status, "headers": answer.headers})
        await send({"type": "http.response.body", "body": answer.body})

    def _file_key(self, scope: Any) -> object:
        """The host is part of it, since the app decides which names it answers to."""
        headers = dict(scope["headers"])
        if scope["method"] == "GET" and scope["path"].startswith(self._paths) and not CONDITIONS & {*headers}:
            return scope["path"], headers.get(b"host"), headers.get(b"accept-encoding")
        return None

    def _answer(self, environ: Any) -> Answer:
        environ["wsgi.input_terminated"] = True  # which allows a body of no stated length
        chunks, status, headers = run_wsgi_app(self._app, environ, buffered=True)
        pairs = [(name.encode(), value.encode("latin1")) for name, value in headers if name != "Date"]
        return Answer(int(status[:3]), pairs, b"".join(chunks))


async def _unless_cut_short(receive: Receive) -> Any:
    """Or else half an upload would pass for a shorter file."""
    async with asyncio.timeout(SILENCE_SECONDS):
        message = await receive()
    if message["type"] == "http.disconnect":
        raise ConnectionResetError
    return message
