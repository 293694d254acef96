"""What the scheduler asks of those who compute, be they local processes or other machines."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from lmc_dash.experiment.records import Binned
from lmc_dash.settings import Settings


class Interrupted(Exception):
    """The batch was given up, or its worker died. Another try may well succeed."""


class Failed(Exception):
    """The batch cannot be computed. The message is for the page."""


@dataclass(frozen=True)
class Batch:
    data: Binned
    settings: Settings
    indices: list[int]


class Pool(Protocol):
    batch_seconds: float  # long enough to dwarf the cost of handing a batch over
    cores: int  # how many batches to compute at once; there is room for one more
    trouble: str  # why there are no cores, when there are none

    def start(self) -> None:
        """Return once a batch would pay no import or compile time."""

    def train(self, batch: Batch, wanted: Callable[[], bool]) -> list[bytes]:
        """The batch's runs, packed. It asks `wanted` several times a second, and gives up on a no."""

    def close(self) -> None: ...
