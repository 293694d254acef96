"""Who trains the runs: the scheduler's own threads, or other machines."""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from importlib import import_module
from typing import Protocol

from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.records import Binned, Run
from lmc_dash.learners import LEARNERS, Learner
from lmc_dash.settings import Settings

# Told the rounds that a batch has made so far: 0 as training begins. It may block, or raise to stop it.
OnRound = Callable[[int], None]


class Workers(Protocol):
    batch_seconds: float  # long enough to dwarf the cost of handing a batch over
    trouble: str  # why there are no cores, when there are none

    @property
    def cores(self) -> int: ...

    def train(self, experiment: Experiment, indices: list[int], on_round: OnRound) -> Iterator[Run]: ...


class Threads:
    """Trains in the thread that asks. Learners release the GIL, so several threads use several cores."""

    batch_seconds = 0.04
    trouble = ""

    def __init__(self, cores: int | None = None) -> None:
        self._cores = cores

    @cached_property
    def cores(self) -> int:
        from joblib import cpu_count  # it respects a container's limit, and is slow to import

        return self._cores or cpu_count()

    def train(self, experiment: Experiment, indices: list[int], on_round: OnRound) -> Iterator[Run]:
        data = binned(experiment.dataset, experiment.settings.bins)
        return train_runs(data, experiment.settings, indices, on_round, experiment.learner)


def workers_for(broker: str | None, cores: int | None) -> Workers:
    if not broker:
        return Threads(cores)
    from lmc_dash.jobs.broker import CeleryWorkers

    return CeleryWorkers(broker)


def train_runs(
    data: Binned, settings: Settings, indices: list[int], on_round: OnRound, learner: Learner | None = None
) -> Iterator[Run]:
    from lmc_dash.experiment.training import train_run

    warm_up(settings.learner)
    for place, index in enumerate(indices):
        before = place * settings.rounds
        on_round(before)
        yield train_run(data, settings, index, lambda done, before=before: on_round(before + done), learner)


_warm: set[str] = set()
_warming = threading.Lock()


def warm_up(learner: str) -> None:
    """Pay for a learner's imports and kernels once, so that they are not taken for the time of a round."""
    if learner not in _warm:
        with _warming:
            if learner not in _warm:
                from lmc_dash.experiment import training

                for library in LEARNERS[learner].libraries:
                    import_module(library)
                training.warm_up()
                _warm.add(learner)
