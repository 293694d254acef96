"""Who trains the runs: the scheduler's own threads, or other machines."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from importlib import import_module
from typing import Protocol

from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.records import Binned, Run
from lmc_dash.learners import LEARNERS, Learner
from lmc_dash.settings import Settings

COMPILING = "The booster is being compiled. This happens once, and takes up to a minute."

_warm: set[str] = set()
_warming = threading.Lock()
_compiling = threading.Event()

# Told the rounds that a batch has made so far. The first call starts the clock. It may block, or raise.
OnRound = Callable[[int], None]


class Unwanted(Exception):
    """Ends a batch that nobody is waiting for."""


class Trainer(Protocol):
    batch_seconds: float  # long enough to dwarf the cost of handing a batch over
    turn_seconds: float  # after which a batch gives way to others, at its next round
    machines: int

    @property
    def trouble(self) -> str:
        """Why nothing can be trained just now, if that is so."""

    @property
    def cores(self) -> int: ...

    def train(self, experiment: Experiment, indices: list[int], on_round: OnRound) -> Iterator[Run]: ...

    def close(self) -> None: ...


class LocalTrainer:
    """Trains in the thread that asks. Learners release the GIL, so several threads use several cores."""

    batch_seconds = 0.04
    turn_seconds = 0.1
    machines = 1

    def __init__(self, cores: int | None = None, niceness: int = 0) -> None:
        self._cores, self._niceness = cores, niceness

    @property
    def trouble(self) -> str:
        return COMPILING if _compiling.is_set() else ""

    @cached_property
    def cores(self) -> int:
        from joblib import cpu_count  # it respects a container's limit, and is slow to import

        return self._cores or cpu_count()

    def train(self, experiment: Experiment, indices: list[int], on_round: OnRound) -> Iterator[Run]:
        if sys.platform == "linux":  # elsewhere it would apply to the whole process, not to this thread
            os.nice(self._niceness)
        data = binned(experiment.dataset, experiment.settings.bins)
        return train_runs(data, experiment.settings, indices, on_round, experiment.learner)

    def close(self) -> None:
        pass


def trainer_for(broker: str | None, cores: int | None, niceness: int = 0) -> Trainer:
    if not broker:
        return LocalTrainer(cores, niceness)
    from lmc_dash.jobs.broker import CeleryTrainer

    return CeleryTrainer(broker)


def train_runs(
    data: Binned, settings: Settings, indices: list[int], on_round: OnRound, learner: Learner | None = None
) -> Iterator[Run]:
    warm_up(settings.learner)
    from lmc_dash.experiment.training import train_run

    def report(runs_done: int, rounds_done: int) -> None:
        on_round(runs_done * settings.rounds + rounds_done)

    for runs_done, index in enumerate(indices):
        report(runs_done, 0)
        yield train_run(data, settings, index, partial(report, runs_done), learner)


def warm_up(learner: str) -> None:
    """Pay for a learner's imports and kernels once, so that they are not taken for the time of a round."""
    if learner in _warm:
        return
    from lmc_dash import compiler
    from lmc_dash.experiment import training

    with _warming:
        if not (_warm or compiler.is_compiled()):
            _compiling.set()
        try:
            training.warm_up()
        finally:
            _compiling.clear()
        for library in LEARNERS[learner].libraries:
            import_module(library)
        _warm.add(learner)
