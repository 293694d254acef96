"""The scheduler's books: the work on each experiment, and each page's interest in it."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.records import Binned

TURN_SECONDS = 1.0  # how long a request keeps the cores while others wait
LONG_SECONDS = 30.0  # all requests longer than this take equal turns


@dataclass(frozen=True)
class Status:
    """The whole state of a request, as its page is told it."""

    state: Literal["queued", "running", "done", "confirm", "error"]
    done: tuple[int, ...] = ()  # for each experiment, how many runs from the first on are stored
    place: int | None = None
    seconds: float | None = None
    message: str = ""

    @property
    def final(self) -> bool:
        return self.state not in ("queued", "running")


@dataclass(eq=False)
class Work:
    """The runs under one experiment key, shared by all who ask for them."""

    experiment: Experiment
    run_seconds: float  # estimated at first, then measured
    done: int  # runs 0 to done - 1 are stored
    taken: set[int] = field(default_factory=set)  # later runs that are stored or on their way
    ahead: set[int] = field(default_factory=set)  # those of them that are stored
    tickets: set["Ticket"] = field(default_factory=set)
    interruptions: Counter[int] = field(default_factory=Counter)
    data: Binned | None = None
    binning: threading.Lock = field(default_factory=threading.Lock)

    def untaken(self, runs: int) -> list[int]:
        return [index for index in range(self.done, runs) if index not in self.taken]

    def stored(self, indices: list[int]) -> None:
        self.ahead.update(index for index in indices if index >= self.done)
        self.taken |= self.ahead
        while self.done in self.ahead:
            self.ahead.remove(self.done)
            self.taken.remove(self.done)
            self.done += 1

    def lost(self, indices: list[int]) -> None:
        self.ahead.update(range(self.done))
        self.taken.update(range(self.done))
        self.taken -= self.ahead.intersection(indices)
        self.ahead.difference_update(indices)
        self.done = 0
        self.stored([])

    def seconds_left(self, runs: int) -> float:
        return max(runs - self.done, 0) * self.run_seconds


@dataclass(eq=False)
class Ticket:
    """One page's request."""

    parts: list[tuple[Work, int]] = field(default_factory=list)  # each experiment, and the runs wanted of it
    ended: Status | None = None
    seen: float = field(default_factory=time.monotonic)  # when the page last asked
    waiting_since: float = field(default_factory=time.monotonic)  # its arrival, or the end of its last turn
    served: float = float("-inf")  # when a batch of its was last being computed
    used: float = 0  # seconds of all the cores it can use
    recomputed: bool = False
    news: threading.Event = field(default_factory=threading.Event)  # more runs are stored
    over: threading.Event = field(default_factory=threading.Event)  # all are, or it has ended

    @property
    def needs(self) -> dict[Work, int]:
        """The runs wanted of each unfinished work."""
        return {work: runs for work, runs in sorted(self.parts, key=lambda part: part[1]) if work.done < runs}

    @property
    def done(self) -> tuple[int, ...]:
        return tuple(min(work.done, runs) for work, runs in self.parts)

    def seconds_left(self) -> float:
        """On one core."""
        return sum(work.seconds_left(runs) for work, runs in self.needs.items())

    def width(self, cores: int) -> int:
        """How many of the cores it can use."""
        return max(1, min(cores, sum(runs - work.done for work, runs in self.needs.items())))

    def urgency(self, now: float) -> float:
        """Highest response ratio next: the short go first, and waiting lifts the long until they do."""
        return (now - self.waiting_since + TURN_SECONDS) / min(self.seconds_left() + 0.01, LONG_SECONDS)

    def charge(self, seconds: float, now: float) -> None:
        if (self.used + seconds) // TURN_SECONDS > self.used // TURN_SECONDS:
            self.waiting_since = now
        self.used += seconds
        self.served = now


@dataclass(eq=False)
class Assignment:
    """A batch that a worker has."""

    work: Work
    indices: list[int]
    expected: float
    began: float = field(default_factory=time.monotonic)

    def seconds(self, now: float) -> float:
        """How long it takes, as far as is known."""
        return max(self.expected, now - self.began)

    def watchers(self) -> list[Ticket]:
        return [ticket for ticket in self.work.tickets if ticket.needs.get(self.work, 0) > self.indices[0]]
