"""A user's table with its cells understood, before any column is chosen as the target."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

SHOWN_ROWS = 5
MAX_NAMED_CATEGORIES = 1000
DAY_OF_1970 = 25569

Kind = Literal["number", "date", "category", "empty"]
Remark = tuple[str, str]  # a sentence with {} for the columns that share it, and this column's detail


def days(moments: ArrayLike) -> np.ndarray:
    """Dates as spreadsheets number them, so that a column reads the same with or without its date format."""
    stamps = np.asarray(moments, "datetime64[ms]")  # in UTC, where they have a time zone
    return (stamps - np.datetime64(0, "ms")) / np.timedelta64(1, "D") + DAY_OF_1970


@dataclass(frozen=True)
class Guess:
    """One decision about a file, and the option that changes it."""

    option: str
    value: str
    text: str
    chosen: bool = False  # the user made it
    alternatives: tuple[str, ...] = ()
    notable: bool = False  # unusual enough for a note of its own


@dataclass(frozen=True, eq=False)
class Column:
    kind: Kind
    values: np.ndarray  # float64, NaN where missing: numbers, days, or the categories' codes
    cells: tuple[str, ...] = ()  # the first few, as they were written
    categories: tuple[str, ...] = ()  # the codes' names, unless there are too many
    remarks: tuple[Remark, ...] = ()
    doubt: str = ""  # why it should not be used unless the user asks for it
    gaps: dict[str, np.ndarray] = field(default_factory=dict)  # words read as missing, and their rows
    deferred: Callable[[], "Column"] | None = None  # if set, it gives the column and `values` is a stand-in

    @cached_property
    def _read_late(self) -> "Column | None":
        return self.deferred() if self.deferred else None

    def in_full(self) -> "Column":
        return self._read_late or self


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: dict[str, Column]
    guesses: tuple[Guess, ...] = ()
    notes: tuple[str, ...] = ()
    target: str | None = None  # where the source declares one
    positive: str | None = None  # that target's positive class, where the source has a convention
    curated: bool = False  # the caller picked the features, so none is left out by default

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())).values)
