"""Starting and stopping the server."""

import ctypes
import errno
import gc
import os
import platform
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import flask
import uvicorn

from lmc_dash.errors import InputError
from lmc_dash.web.gateway import SILENCE_SECONDS, Gateway
from lmc_dash.web.hosting import BOUND

OPEN_FILES = 4000  # a browser opens six connections
M_ARENA_MAX = -8  # glibc's name for the option
EVERYWHERE = ("0.0.0.0", "::")


class Running(NamedTuple):
    url: str
    stop: Callable[[], None]


def serve(app: flask.Flask, host: str, port: int, prefix: str = "/") -> None:
    """Serve until Ctrl-C or SIGTERM."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if platform.libc_ver()[0] == "glibc":  # its heap for each thread would grow as cached results turn over
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    url = serve_in_background(app, host, port, prefix).url
    gc.freeze()  # or every full collection walks the libraries, and stalls all pages
    with suppress(KeyboardInterrupt):
        print(f"LMC Explorer is at {url}  (Ctrl-C stops it)", flush=True)
        if app.config[BOUND] in EVERYWHERE:
            print("There is no login: anyone who can reach this port can use it.", flush=True)
        while True:
            time.sleep(60)
    os._exit(0)  # Python would wait for the requests under way, and nothing depends on their ending


def serve_in_background(
    app: flask.Flask, host: str = "127.0.0.1", port: int = 0, prefix: str = "/"
) -> Running:
    """Serve from a thread, as in a notebook. Port 0 takes any that is free."""
    listener = _listen(host, port)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each body waits 40 ms behind its head
    address, port = listener.getsockname()[:2]
    app.config[BOUND] = address
    app.test_client().get("/")  # Dash sets itself up at the first request, which a class would race through
    _allow_open_files(OPEN_FILES)
    config = uvicorn.Config(
        Gateway(app, prefix),
        loop="asyncio",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,  # hosting.py takes the one that it needs
        timeout_keep_alive=SILENCE_SECONDS,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="server", daemon=True)
    thread.start()

    def stop() -> None:
        server.should_exit = True
        thread.join()

    name = "localhost" if address in EVERYWHERE else f"[{host}]" if ":" in host else host
    return Running(f"http://{name}:{port}{prefix}", stop)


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
