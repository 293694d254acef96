"""Runs a library's training loop on one core, and only as far as its rounds are asked for."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

Report = Callable[[np.ndarray], None]


class _AbandonedError(Exception):
    """Unwinds a training loop whose rounds nobody reads any more."""


def paused_after_each_round(train: Callable[[Report], object]) -> Iterator[np.ndarray]:
    """Yields whatever `train` reports. Libraries only call back, so it takes a thread to make them wait."""
    reports: SimpleQueue[np.ndarray | BaseException | None] = SimpleQueue()
    wanted: SimpleQueue[bool] = SimpleQueue()

    def report(scores: np.ndarray) -> None:
        reports.put(scores)
        if not wanted.get():
            raise _AbandonedError

    def work() -> None:
        try:
            with _one_core(), suppress(_AbandonedError):
                train(report)
        except BaseException as error:
            reports.put(error)
        reports.put(None)

    thread = threading.Thread(target=work, name="lmc-dash model", daemon=True)
    thread.start()
    try:
        while (reported := reports.get()) is not None:
            if isinstance(reported, BaseException):
                raise reported
            yield reported
            wanted.put(True)
    finally:
        wanted.put(False)
        thread.join(timeout=1)  # at once if it was waiting; a long round is left to end by itself


_lock, _shared, _users = threading.Lock(), ExitStack(), set[int]()


@contextmanager
def _one_core() -> Iterator[None]:
    """Runs share the cores out themselves. Also mutes the warning that one iteration has not converged.

    OpenMP's limit is the thread's own. The rest is shared: the first in sets it, the last out undoes it.
    """
    pools = ThreadpoolController()
    with _lock:
        if not _users:
            _shared.enter_context(pools.select(user_api="blas").limit(limits=1))
            _shared.enter_context(warnings.catch_warnings(action="ignore", category=ConvergenceWarning))
        _users.add(threading.get_ident())
    try:
        with pools.limit(limits=1):
            yield
    finally:
        with _lock:
            _users.remove(threading.get_ident())
            if not _users:
                _shared.close()
