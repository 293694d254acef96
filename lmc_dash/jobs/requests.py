"""The scheduler's records: the work on each experiment, each caller's request, and the batches under way."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from lmc_dash.experiment.definition import Experiment
from lmc_dash.jobs.progress import State

TOGETHER = 12  # experiments of one request that advance side by side; a larger grid fills in by groups


@dataclass(eq=False)
class Work:
    """The runs of one experiment, shared by all who ask for them."""

    experiment: Experiment
    requests: set["Request"] = field(default_factory=set)
    batches: set["Batch"] = field(default_factory=set)
    stored: set[int] = field(default_factory=set)
    done: int = 0  # runs 0 to done - 1 are stored
    timed_seconds: float = 0
    timed_rounds: int = 0

    def add_stored(self, indices: Iterable[int]) -> None:
        self.stored.update(indices)
        while self.done in self.stored:
            self.done += 1

    def untaken(self, runs: int) -> list[int]:
        taken = self.stored.union(*(batch.indices for batch in self.batches))
        return [index for index in range(self.done, runs) if index not in taken]

    def rounds_left(self, runs: int) -> int:
        missing = max(runs - self.done, 0) - sum(self.done < index < runs for index in self.stored)
        under_way = sum(batch.rounds for batch in self.batches if batch.indices[0] < runs)
        return max(missing * self.experiment.settings.rounds - under_way, 0)

    @property
    def round_seconds(self) -> float | None:
        return self.timed_seconds / self.timed_rounds if self.timed_rounds else None


@dataclass(eq=False)
class Batch:
    """A few runs of one experiment, in a thread of their own."""

    work: Work
    indices: list[int]
    user: object  # whose share of the memory it counts against
    rounds: int = 0  # made so far, in all its runs
    turn: threading.Event = field(default_factory=threading.Event)  # set while it may compute
    turn_began: float = 0
    timed_to: float | None = None  # None while its data and its learner are being made ready
    memory_at_first: int | None = None  # of the whole process

    @property
    def wanted_by(self) -> list["Request"]:
        requests = list(self.work.requests)
        return [
            each for each in requests if each.runs[self.work] > self.indices[0] and not each.stop.is_set()
        ]


@dataclass(eq=False)
class Request:
    """One call of `ensure_runs`."""

    parts: list[tuple[Work, int]]  # each experiment's work, and the runs wanted of it
    user: object
    stop: threading.Event
    confirmed: bool
    began: float = field(default_factory=time.monotonic)
    served: float = float("-inf")  # when a batch of its was last computing
    used: float = 0  # core-seconds
    recently_used: float = 0  # the same, fading with age
    ending: tuple[State, str] | None = None
    failure: BaseException | None = None
    wake: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        most = dict(sorted(self.parts, key=lambda part: part[1]))
        self.runs = {work: most[work] for work, _ in self.parts}

    @property
    def unfinished(self) -> dict[Work, int]:
        return {work: runs for work, runs in self.runs.items() if work.done < runs}

    def end(self, state: State, message: str = "") -> None:
        self.ending = self.ending or (state, message)
        self.wake.set()

    def next_runs(self) -> tuple[Work, list[int]] | None:
        """Each experiment doubles its runs in turn: curves sharpen together, and data is seldom swapped."""
        untaken = ((work, work.untaken(runs)) for work, runs in self.unfinished.items())
        candidates = islice(((work, indices) for work, indices in untaken if indices), TOGETHER)
        return min(candidates, key=lambda candidate: candidate[1][0].bit_length(), default=None)

    def fraction(self) -> float:
        total = sum(runs * work.experiment.settings.rounds for work, runs in self.runs.items())
        return 1 - sum(work.rounds_left(runs) for work, runs in self.unfinished.items()) / total

    def core_seconds_left(self) -> float | None:
        """An experiment that has not begun is taken to be like the mean of those that have."""
        known = [seconds for work in self.runs if (seconds := work.round_seconds)]
        if not known:
            return None
        mean = sum(known) / len(known)
        return sum(
            work.rounds_left(runs) * (work.round_seconds or mean) for work, runs in self.unfinished.items()
        )
