"""What a caller is told about its request."""

from dataclasses import dataclass
from typing import Literal

from lmc_dash.errors import InputError

NO_MEMORY = "The server ran out of memory. Try fewer rows or rounds, or shallower trees."

State = Literal["queued", "running", "done", "confirm", "stopped", "error"]


@dataclass(frozen=True)
class Progress:
    """The whole state of a request, so that a report which is missed loses nothing."""

    state: State
    done: tuple[int, ...]  # for each experiment, how many runs from the first on are stored
    fraction: float = 0.0  # of all the rounds asked for
    seconds_left: float | None = None  # unknown until a round has been timed
    place: int | None = None  # among the requests that are queued, from 1
    message: str = ""

    @property
    def final(self) -> bool:
        return self.state not in ("queued", "running")


def explain(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return NO_MEMORY
    return f"A run failed with {type(error).__name__}. The log has the details."


def in_words(seconds: float) -> str:
    """A length of time, no more exactly than an estimate deserves."""
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "a second"
