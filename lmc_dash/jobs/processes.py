"""Warm worker processes on this machine."""

import logging
import multiprocessing
import os
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

import psutil

from lmc_dash.errors import InputError
from lmc_dash.experiment import codec
from lmc_dash.experiment.records import Binned
from lmc_dash.jobs.limits import Limits
from lmc_dash.jobs.pool import Batch, Failed, Interrupted

PRELOAD = "lmc_dash.jobs.preload"
DEATH = (EOFError, OSError, psutil.Error)  # how the loss of a worker shows
CHECK_SECONDS = 0.2
IDLE_WORKER_MB = 250  # the libraries, which the workers share
NICENESS = 5  # pages come before runs

log = logging.getLogger(__name__)


class Processes:
    """A pool with a worker for each core, and a spare. One that dies or is killed is replaced."""

    batch_seconds = 0.08
    trouble = ""

    def __init__(self, limits: Limits) -> None:
        self.cores = limits.cores
        self._memory_mb = limits.max_memory_mb
        # A plain fork of a threaded server would inherit its locks.
        forks = "forkserver" in multiprocessing.get_all_start_methods()
        self._context: Any = multiprocessing.get_context("forkserver" if forks else "spawn")
        if forks:
            self._context.set_forkserver_preload([PRELOAD])
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._all: set[_Worker] = set()
        self._closed = False

    def start(self) -> None:
        try:
            self._hire_warm(1)  # alone, so that the kernels are compiled once
            self._hire_warm(self.cores)
        except DEATH as error:
            raise InputError(
                f"The worker processes could not start ({error!r}). Check that there is free memory, "
                "and free disk in LMC_HOME and the temporary folder."
            ) from None

    def train(self, batch: Batch, wanted: Callable[[], bool]) -> list[bytes]:
        worker, answer = None, None
        try:
            worker = self._take()
            worker.send(batch)
            while not worker.pipe.poll(CHECK_SECONDS):
                if not wanted():
                    raise Interrupted
                if worker.grown_mb() > self._memory_mb:
                    raise Failed(
                        f"A run outgrew this server's limit of {self._memory_mb:,.0f} MB. "
                        "Try fewer rows or rounds, or shallower trees."
                    )
            answer = worker.pipe.recv()
        except DEATH as error:
            raise Interrupted from error
        finally:
            if worker:
                self._give_back(worker, sound=answer is not None)
        if isinstance(answer, str):
            raise Failed(answer)
        return answer

    def close(self) -> None:
        with self._lock:
            self._closed = True
            workers = list(self._all)
        for worker in workers:
            worker.kill()

    def _hire_warm(self, count: int) -> None:
        workers = [self._hire() for _ in range(count)]
        for worker in workers:
            worker.pipe.send((None, None, []))
            worker.pipe.recv()
            self._give_back(worker, sound=True)

    def _hire(self) -> "_Worker":
        if self._closed:
            raise Interrupted
        worker = _Worker(self._context)
        with self._lock:
            self._all.add(worker)
        return worker

    def _take(self) -> "_Worker":
        while True:
            with self._lock:
                worker = self._idle.pop() if self._idle else None
            if worker is None:
                return self._hire()
            with suppress(OSError):
                if not worker.pipe.poll():  # an idle worker says nothing, unless by dying
                    return worker
            self._give_back(worker, sound=False)

    def _give_back(self, worker: "_Worker", sound: bool) -> None:
        with self._lock:
            if sound and not self._closed and len(self._idle) <= self.cores:
                self._idle.append(worker)
                return
            self._all.discard(worker)
        worker.kill()
        worker.pipe.close()
        if len(self._all) <= self.cores:
            # Where there is no fork server, a new worker takes seconds to warm up, so it is the last taken.
            with suppress(Interrupted, *DEATH):
                replacement = self._hire()
                with self._lock:
                    self._idle.insert(0, replacement)


class _Worker:
    def __init__(self, context: Any) -> None:
        self.pipe, theirs = context.Pipe()
        self._handle = context.Process(target=_serve, args=(theirs,), daemon=True)
        with theirs:
            self._handle.start()
        self._process = psutil.Process(self._handle.pid)
        self._has: Callable[[], Binned | None] = lambda: None

    def send(self, batch: Batch) -> None:
        """The data goes only if it is new to the worker."""
        self.pipe.send((None if self._has() is batch.data else batch.data, batch.settings, batch.indices))
        self._has = weakref.ref(batch.data)

    def grown_mb(self) -> float:
        return self._process.memory_info().rss / 2**20 - IDLE_WORKER_MB

    def kill(self) -> None:
        with suppress(psutil.Error):
            self._process.kill()


def _serve(pipe: Any) -> None:
    """A worker's life: a batch comes in, and its runs or an apology go out."""
    threading.Thread(target=_die_with_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    import_module(PRELOAD)
    from lmc_dash.experiment.training import train_run

    data: Any = None
    answer: list[bytes] | str
    with suppress(EOFError, OSError):
        while True:
            new_data, settings, indices = pipe.recv()
            data = new_data or data
            try:
                answer = [codec.pack(train_run(data, settings, index)) for index in indices]
            except Exception as error:
                log.exception("A run failed.")
                answer = f"A run failed with {type(error).__name__}. The server's log has the details."
            pipe.send(answer)


def _die_with_server() -> None:
    server = multiprocessing.parent_process()
    if server:
        server.join()
        os._exit(1)


def end_children() -> None:
    """Kill every process under this one. The fork server may be deep in a compile, and heeds nothing else."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
