"""The scheduler's records: the work on each experiment, each caller's request, and the batches under way."""

import threading
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from lmc_dash.experiment.definition import Experiment
from lmc_dash.jobs.trainers import Report

TOGETHER = 12  # experiments of one request that advance side by side; a larger grid fills in by groups
FRESH_SECONDS = 1.0  # of one core, which is all that most requests need


@dataclass
class Pace:
    """Measured time. The first rounds of a run come with its set-up, so they are timed apart."""

    first_seconds: float = 0
    first_rounds: int = 0
    runs_begun: int = 0
    later_seconds: float = 0
    later_rounds: int = 0

    def add(self, seconds: float, rounds: int, first: bool) -> None:
        if first:
            self.first_seconds += seconds
            self.first_rounds += rounds
            self.runs_begun += rounds > 0
        else:
            self.later_seconds += seconds
            self.later_rounds += rounds

    def seconds_for(self, rounds: int, runs_to_begin: int) -> float | None:
        """On one core, if it is known."""
        if not self.first_rounds:
            return None
        if not self.later_rounds:
            return rounds * self.first_seconds / self.first_rounds
        each_round = self.later_seconds / self.later_rounds
        set_up = max(self.first_seconds - self.first_rounds * each_round, 0) / self.runs_begun
        return rounds * each_round + runs_to_begin * set_up


@dataclass(eq=False)
class Work:
    """The runs of one experiment, shared by all who ask for them."""

    experiment: Experiment
    requests: set["Request"] = field(default_factory=set)
    batches: set["Batch"] = field(default_factory=set)
    stored: set[int] = field(default_factory=set)
    done: int = 0  # runs 0 to done - 1 are stored
    pace: Pace = field(default_factory=Pace)
    deaths: Counter[int] = field(default_factory=Counter)  # of workers, by the run that they were at

    def add_stored(self, indices: Iterable[int]) -> None:
        self.stored.update(indices)
        while self.done in self.stored:
            self.done += 1

    def untaken(self, runs: int) -> list[int]:
        taken = self.stored.union(*(batch.indices for batch in self.batches))
        return [index for index in range(self.done, runs) if index not in taken]

    def left(self, runs: int) -> tuple[int, int]:
        """The rounds still to be made, and the runs still to be begun."""
        missing = max(runs - self.done, 0) - sum(self.done < index < runs for index in self.stored)
        begun = [batch.rounds for batch in self.batches if batch.is_within(runs) and batch.rounds]
        return max(missing * self.experiment.settings.rounds - sum(begun), 0), max(missing - len(begun), 0)


@dataclass(eq=False)
class Batch:
    """A few runs of one experiment, in a thread of their own."""

    work: Work
    indices: list[int]  # of those that it has yet to finish
    user: object  # whose share of the memory it counts against
    rounds: int = 0  # made so far, of the first of them
    turn: threading.Event = field(default_factory=threading.Event)  # set while it may compute
    turn_began: float = 0
    is_trained: bool = False  # and has only to be saved
    memory_at_first: int = 0

    def advance(self, report: Report) -> None:
        for step in report.steps:
            self.work.pace.add(*step)
        self.work.add_stored(report.runs)
        self.indices = [index for index in self.indices if index not in report.runs]
        self.rounds = report.rounds

    def is_within(self, runs: int) -> bool:
        return bool(self.indices) and self.indices[0] < runs

    @property
    def wanted_by(self) -> list["Request"]:
        requests = list(self.work.requests)
        return [each for each in requests if self.is_within(each.runs[self.work]) and each.is_live]


@dataclass(eq=False)
class Request:
    """One call of `ensure_runs`."""

    parts: list[tuple[Work, int]]  # each experiment's work, and the runs wanted of it
    user: object
    stop: threading.Event
    confirmed: bool
    deadline: float
    began: float = field(default_factory=time.monotonic)
    had_cores: float = field(default_factory=time.monotonic)
    served: float = float("-inf")  # when a batch of its was last computing
    used: float = 0  # core-seconds
    recently_used: float = 0  # the same, fading with age
    failure: BaseException | None = None
    wake: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        most = dict(sorted(self.parts, key=lambda part: part[1]))
        self.runs = {work: most[work] for work, _ in self.parts}

    @property
    def unfinished(self) -> dict[Work, int]:
        return {work: runs for work, runs in self.runs.items() if work.done < runs}

    @property
    def is_live(self) -> bool:
        return not (self.failure or self.stop.is_set())

    @property
    def standing(self) -> float:
        """The lowest goes first. Fresh requests tie, and so finish one by one rather than all at the end."""
        return FRESH_SECONDS / 10 if self.used < FRESH_SECONDS else self.recently_used

    def next_runs(self) -> tuple[Work, list[int]] | None:
        """Each experiment doubles its runs in turn: curves sharpen together, and data is seldom swapped."""
        untaken = ((work, work.untaken(runs)) for work, runs in self.unfinished.items())
        candidates = islice(((work, indices) for work, indices in untaken if indices), TOGETHER)
        return min(candidates, key=lambda candidate: candidate[1][0].bit_length(), default=None)

    def fraction(self) -> float:
        total = sum(runs * work.experiment.settings.rounds for work, runs in self.runs.items())
        return 1 - sum(work.left(runs)[0] for work, runs in self.unfinished.items()) / total

    def core_seconds_left(self) -> float | None:
        """An experiment that has not begun is taken to be like the mean of those that have."""
        known = [seconds for work in self.runs if (seconds := work.pace.seconds_for(1, 0))]
        if not known:
            return None
        left = ((work.pace, *work.left(runs)) for work, runs in self.unfinished.items())
        usual = sum(known) / len(known)
        return sum(pace.seconds_for(rounds, runs) or rounds * usual for pace, rounds, runs in left)

    @property
    def can_be_judged(self) -> bool:
        """Whether it has been timed for long enough to tell its rounds from their set-up."""
        return any(
            work.pace.later_rounds or work.pace.first_rounds >= work.experiment.settings.rounds
            for work in self.runs
        )
