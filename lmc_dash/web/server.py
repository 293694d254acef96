"""Starting and stopping the server."""

import errno
import gc
import io
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import flask
import waitress
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from lmc_dash.data.limits import MAX_BYTES
from lmc_dash.errors import InputError
from lmc_dash.experiment.store import Store
from lmc_dash.jobs import Scheduler
from lmc_dash.jobs.limits import Limits
from lmc_dash.jobs.trainers import trainer_for, warm_up
from lmc_dash.settings import DEFAULTS
from lmc_dash.web.hosting import BOUND

THREADS = 128  # most of them only ever sleep in a held poll
CONNECTIONS = 500 if sys.platform == "win32" else 1500  # a browser opens six; Windows can watch 512
NICENESS = 5  # of training: pages come before runs
EVERYWHERE = ("0.0.0.0", "::")
FORM_BYTES = 2**20  # room around an upload, so that the app is the one to explain a file just too large


class Running(NamedTuple):
    url: str
    stop: Callable[[], None]


def start_scheduler(broker: str | None = None) -> Scheduler:
    """A server's scheduler, with the environment's limits. The booster compiles behind the first pages."""
    limits = Limits.from_environment()
    scheduler = Scheduler(Store(), trainer_for(broker, limits.cores, NICENESS), limits)
    if not broker:
        threading.Thread(target=warm_up, args=(DEFAULTS.learner,), daemon=True).start()
    sys.setswitchinterval(0.0005)  # a cached page should not queue behind a learner that holds the GIL
    return scheduler


def serve(app: flask.Flask, host: str, port: int, prefix: str = "/") -> None:
    """Serve until Ctrl-C or SIGTERM."""
    server, url = _create_server(app, host, port, prefix)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.freeze()  # or every full collection walks the libraries, and stalls all pages
    print(f"LMC Explorer is at {url}  (Ctrl-C stops it)", flush=True)
    if app.config[BOUND] in EVERYWHERE:
        print("There is no login: anyone who can reach this port can use it.", flush=True)
    server.run()


def serve_in_background(
    app: flask.Flask, host: str = "127.0.0.1", port: int = 0, prefix: str = "/"
) -> Running:
    """Serve from a thread, as in a notebook. Port 0 takes any that is free."""
    server, url = _create_server(app, host, port, prefix)
    thread = threading.Thread(target=server.run, name="server", daemon=True)
    thread.start()

    def close() -> None:
        for channel in list(server.active_channels.values()):
            channel.close()
        server.close()

    def stop() -> None:
        if thread.is_alive():
            server.task_dispatcher.shutdown()
            server.trigger.pull_trigger(close)  # sockets are closed by the thread that watches them
            thread.join()

    return Running(url, stop)


def _create_server(app: flask.Flask, host: str, port: int, prefix: str) -> tuple[Any, str]:
    listener = _listen(host, port)
    address, port = listener.getsockname()[:2]
    app.config[BOUND] = address
    app.test_client().get("/")  # Dash sets itself up at the first request, which a class would race through
    _allow_open_files(CONNECTIONS + 500)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        channel_timeout=60,
        outbuf_overflow=2**24,  # or each copy of a large script would go by way of a temporary file
        max_request_body_size=MAX_BYTES + FORM_BYTES,
        clear_untrusted_proxy_headers=False,  # hosting.py takes the one that it needs
    )
    server.channel_class = _Channel
    name = "localhost" if address in EVERYWHERE else f"[{host}]" if ":" in host else host
    return server, f"http://{name}:{port}{prefix}"


class _Body(OverflowableBuffer):
    """waitress spools a body to the temporary folder, and would drop the connection if that is full."""

    failure: OSError | None = None

    def append(self, s: bytes) -> None:
        try:
            if not self.failure:
                super().append(s)
        except OSError as error:
            self.failure = error

    def getfile(self) -> Any:
        return _Unreadable(self.failure) if self.failure else super().getfile()

    def close(self) -> None:
        with suppress(OSError):
            super().close()


class _Unreadable(io.RawIOBase):
    def __init__(self, cause: OSError) -> None:
        self._cause = cause

    def readinto(self, _: Any) -> int:
        message = f"The server's temporary folder cannot hold this file: {self._cause.strerror}."
        flask.abort(flask.make_response({"error": message}, 400))


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow)


class _Channel(HTTPChannel):
    parser_class = _Parser

    def writable(self) -> bool:
        """While a thread is sending an answer, the main loop would spin on its socket and hold the GIL."""
        is_sending = self.requests and self.total_outbufs_len <= self.adj.outbuf_high_watermark
        return not is_sending and bool(super().writable())


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"The port must be from 0 to 65535, not {port}.")
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is already in use. Stop the program that has it, or choose another with --port."
            ) from None
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}.") from None


def _allow_open_files(count: int) -> None:
    """macOS allows 256 unless asked."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < count:
            resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
