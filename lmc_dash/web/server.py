"""Starting and stopping the server."""

import errno
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

import waitress

from lmc_dash.data.limits import MAX_BYTES
from lmc_dash.errors import InputError
from lmc_dash.experiment.store import Store
from lmc_dash.jobs.limits import Limits
from lmc_dash.jobs.pool import Pool
from lmc_dash.jobs.processes import Processes, end_children
from lmc_dash.jobs.scheduler import Scheduler
from lmc_dash.web.gate import Gate, clean_prefix

if TYPE_CHECKING:
    import flask

THREADS = 128  # most of them only ever sleep in a held poll
CONNECTIONS = 500 if sys.platform == "win32" else 1500  # a browser opens six; Windows can watch 512
FORM_BYTES = 2**20  # room around an upload, so that the app is the one to explain a file just too large


def serve(
    host: str,
    port: int,
    build: Callable[[Store, Scheduler], "flask.Flask"],
    *,
    broker: str | None = None,
    prefix: str = "/",
) -> None:
    """Serve until Ctrl-C or SIGTERM, and leave no process behind."""
    prefix, limits, store = clean_prefix(prefix), Limits.from_environment(), Store()
    with _listen(host, port) as listener:
        scheduler = Scheduler(store, _pool(broker, limits), limits)
        try:
            for name in (signal.SIGINT, signal.SIGTERM):
                signal.signal(name, _stop)
            _run(listener, host, prefix, scheduler, build)
        except KeyboardInterrupt:
            pass
        finally:
            scheduler.close()
            end_children()


def _run(listener: socket.socket, host: str, prefix: str, scheduler: Scheduler, build: Callable) -> None:
    print("Starting. The first start compiles the booster, which can take half a minute.", flush=True)
    warming = ThreadPoolExecutor(1).submit(scheduler.pool.start)
    app = build(scheduler.store, scheduler)
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_CONTENT_LENGTH"] or MAX_BYTES + FORM_BYTES
    app.test_client().get("/")  # or a class that arrives together would each compile the templates
    while not warming.done():
        with suppress(TimeoutError):  # Windows delivers Ctrl-C only between waits
            warming.exception(timeout=0.2)
    warming.result()
    _allow_open_files(CONNECTIONS + 500)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    address, port = listener.getsockname()[:2]
    server = waitress.create_server(
        Gate(app, address, prefix, scheduler.load),
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        channel_timeout=60,
        max_request_body_size=MAX_BYTES + FORM_BYTES,
    )
    sys.setswitchinterval(0.0005)  # a cached page should not queue behind the making of a picture
    gc.freeze()  # or every full collection walks the libraries, and stalls all pages
    everywhere = address in ("0.0.0.0", "::")
    name = "localhost" if everywhere else f"[{host}]" if ":" in host else host
    print(f"LMC Explorer is at http://{name}:{port}{prefix}  (Ctrl-C stops it)", flush=True)
    if everywhere:
        print("There is no login: anyone who can reach this port can use it.", flush=True)
    server.run()


def _pool(broker: str | None, limits: Limits) -> Pool:
    if not broker:
        return Processes(limits)
    from lmc_dash.web.broker import RemoteWorkers

    return RemoteWorkers(broker)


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


def _stop(*_: object) -> None:
    for name in (signal.SIGINT, signal.SIGTERM):
        signal.signal(name, signal.SIG_IGN)  # an impatient second press must not cut the clean-up short
    raise KeyboardInterrupt


def _allow_open_files(count: int) -> None:
    """macOS allows 256 unless asked."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < count:
            resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
