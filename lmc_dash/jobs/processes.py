"""A server's worker processes, one for each core. Pages never wait for their GIL, nor end if one crashes.

Each batch has a pipe of its own, and a thread in a worker. So a paused batch costs no process, and
closing the pipe stops it.
"""

import multiprocessing
import os
import sys
import threading
from collections.abc import Generator
from contextlib import suppress
from importlib import import_module
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any

from lmc_dash import compiler
from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.training import warm_up
from lmc_dash.jobs.trainers import Report, Trainer, WorkerDied, train_batch, with_failure

COMPILING = "The booster is being compiled. This happens once, and takes up to a minute."
PRELOAD = "lmc_dash.jobs.preload"
NICENESS = 5  # pages come before runs
BROKEN = (EOFError, OSError)  # how the loss of a pipe's other end shows


class ProcessTrainer(Trainer):
    def __init__(self, cores: int | None = None) -> None:
        super().__init__(cores)
        self._workers: list[_Worker] = []
        self._lock = threading.Lock()
        threading.Thread(target=self._prepare, daemon=True).start()

    def train(self, experiment: Experiment, indices: list[int]) -> Generator[Report, None, None]:
        data = binned(experiment.dataset, experiment.settings.bins)
        with self._lock:
            worker = self._least_busy()
            pipe = worker.connect()
        if pipe is None:  # it was dead already, through no fault of these runs
            return
        try:
            with pipe:
                pipe.send((data, experiment.settings, indices))
                while indices[-1] not in (report := pipe.recv()).runs:
                    yield report
                    pipe.send("go on")
        except BROKEN as error:
            worker.is_dead = True
            raise WorkerDied from error
        yield report  # with the pipe closed, so that its worker counts as free

    def _prepare(self) -> None:
        """Behind the first pages. The kernels are compiled here, once, and the workers load them."""
        with self._lock, suppress(InputError):
            if not compiler.is_compiled():
                self.trouble = COMPILING
                warm_up()
                self.trouble = ""
            self._least_busy()
        warm_up()  # for Inside, which replays a run in this process

    def _least_busy(self) -> "_Worker":
        self._workers = [worker for worker in self._workers if not worker.is_dead]
        if len(self._workers) < self.cores and all(map(_Worker.batches, self._workers)):
            try:
                self._workers.append(_Worker())
            except BROKEN as error:
                raise InputError(f"The server could not start a worker process: {error}.") from error
        return min(self._workers, key=_Worker.batches)


class _Worker:
    def __init__(self) -> None:
        if can_fork := sys.platform != "win32":
            _ensure_fork_server()  # a plain fork of a threaded server would inherit its locks
        context: Any = multiprocessing.get_context("forkserver" if can_fork else "spawn")
        self.is_dead = False
        self._pipes: list[Any] = []
        self._control, theirs = multiprocessing.Pipe()
        self.process = context.Process(target=_work, args=(theirs,), daemon=True)
        with theirs:
            self.process.start()

    def batches(self) -> int:
        self._pipes = [pipe for pipe in self._pipes if not pipe.closed]
        return len(self._pipes)

    def connect(self) -> Any:
        ours, theirs = multiprocessing.Pipe()
        with theirs, suppress(*BROKEN):
            send_handle(self._control, theirs.fileno(), self.process.pid)
            self._pipes.append(ours)
            return ours
        self.is_dead = True
        return None


def _ensure_fork_server() -> None:
    """It must import the code that this process did, whatever lies in the working folder."""
    from multiprocessing import forkserver  # Windows has none

    own = {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    before = {name: os.environ[name] for name in own if name in os.environ}
    os.environ.update(own)
    try:
        forkserver.set_forkserver_preload([PRELOAD])
        forkserver.ensure_running()
    finally:
        for name in own:
            del os.environ[name]
        os.environ.update(before)


def _work(control: Any) -> None:
    """A worker's life, which ends with the server's end of `control`."""
    import_module(PRELOAD)
    if sys.platform != "win32":
        os.nice(NICENESS)
    with suppress(*BROKEN):
        while True:
            pipe = type(control)(recv_handle(control))
            threading.Thread(target=_train, args=(pipe,), daemon=True).start()


def _train(pipe: Any) -> None:
    with suppress(*BROKEN), pipe:
        for report in with_failure(train_batch(*pipe.recv())):
            pipe.send(report)
            pipe.recv()
