"""A batch of runs as a stream of reports, which is the same in a thread, a process or another machine."""

import logging
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module

import psutil

from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.records import Binned, Run
from lmc_dash.jobs.progress import explain
from lmc_dash.learners import LEARNERS, Learner
from lmc_dash.settings import Settings

TURN_SECONDS = 0.1  # of training, after which a batch reports at the end of its round

log = logging.getLogger(__name__)


class WorkerDied(Exception):
    """A run depends on nothing but its arguments, so the batch can simply be begun again."""


@dataclass
class Report:
    """What a batch has done since its last report."""

    steps: list[tuple[float, int, bool]] = field(default_factory=list)  # as `Pace.add` takes them
    runs: dict[int, Run] = field(default_factory=dict)
    rounds: int = 0  # so far, of the run that is under way
    memory: int = 0  # bytes, of the whole process
    failure: str = ""


class Trainer:
    """Trains in the thread that reads its reports. The compiled learners release the GIL as they do."""

    batch_seconds = 0.07  # within one turn, but long enough to dwarf the cost of handing it over
    can_pause = True  # whether a batch waits until its next report is asked for
    machines = 1
    trouble = ""  # why nothing can be trained just now

    def __init__(self, cores: int | None = None) -> None:
        self._cores = cores

    @cached_property
    def cores(self) -> int:
        from joblib import cpu_count  # it respects a container's limit, and is slow to import

        return self._cores or cpu_count()

    def train(self, experiment: Experiment, indices: list[int]) -> Generator[Report, None, None]:
        """Closing it stops the batch. If it ends early, the runs that it lacks are asked for again."""
        data = binned(experiment.dataset, experiment.settings.bins)
        yield from train_batch(data, experiment.settings, indices, experiment.learner)

    def close(self) -> None:
        pass


def train_batch(
    data: Binned, settings: Settings, indices: list[int], learner: Learner | None = None
) -> Iterator[Report]:
    from lmc_dash.experiment.training import train_in_steps, warm_up

    # Before the clock starts, so that neither is taken for the time of a round.
    warm_up()
    for library in LEARNERS[settings.learner].libraries:
        import_module(library)
    report, rounds = Report(), 0
    began = clock = time.perf_counter()
    for index in indices:
        for step in train_in_steps(data, settings, index, learner):
            seconds, clock = time.perf_counter() - clock, time.perf_counter()
            if isinstance(step, Run):
                report.steps.append((seconds, 0, True))
                report.runs[index], rounds = step, 0
            else:
                report.steps.append((seconds, step, rounds == 0))
                rounds += step
            if clock - began > TURN_SECONDS or indices[-1] in report.runs:
                report.rounds, report.memory = rounds, psutil.Process().memory_info().rss
                yield report
                report = Report()
                began = clock = time.perf_counter()


def with_failure(reports: Iterator[Report]) -> Iterator[Report]:
    """For a worker, whose exceptions go to its own log, and reach the caller as a sentence."""
    try:
        yield from reports
    except Exception as error:
        log.exception("A batch of runs failed.")
        yield Report(failure=explain(error))
