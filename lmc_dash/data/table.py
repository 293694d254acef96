"""A user's table with its cells understood, before any column is chosen as the target."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

SHOWN_ROWS = 5
MAX_CLASSES = 1000

Kind = Literal["number", "date", "category", "empty"]
Remark = tuple[str, str]  # a heading that several columns may share, and this column's detail


@dataclass(frozen=True)
class Deferred:
    """The way to a column that is costly to read and unlikely to be used."""

    read: Callable[[], "Column"]
    size: int  # the bytes that it holds meanwhile


@dataclass(frozen=True, eq=False)
class Column:
    kind: Kind
    values: np.ndarray  # float64, NaN where missing: numbers, days, or category codes in alphabetical order
    cells: tuple[str, ...]  # the first few, as they were written
    categories: tuple[str, ...] = ()  # their names, unless there are more than MAX_CLASSES
    remarks: tuple[Remark, ...] = ()
    doubt: str = ""  # why it should not be used unless the user asks for it
    deferred: Deferred | None = None  # if set, `values` is only a stand-in

    def in_full(self) -> "Column":
        return self.deferred.read() if self.deferred else self


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: dict[str, Column]
    notes: tuple[str, ...] = ()
    positive: str | None = None  # the last column's positive class, where the source has a convention
    curated: bool = False  # the caller picked the features, so none is left out by default

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())).values)


def number_column(numbers: np.ndarray, cells: Sequence[str] = (), remarks: Sequence[Remark] = ()) -> Column:
    values = np.add(numbers, 0.0, dtype=float)  # a copy, in which -0 is 0
    unusable = ~np.isfinite(values)
    if infinite := np.isinf(values[unusable]).sum():
        remarks = (*remarks, ("Infinite values were read as missing", f"{infinite:,}"))
    values[unusable] = np.nan
    cells = cells or [number_text(value) for value in values[:SHOWN_ROWS]]
    return Column("empty" if unusable.all() else "number", values, tuple(cells), remarks=tuple(remarks))


def truth_column(truths: np.ndarray) -> Column:
    cells = tuple(str(truth) for truth in truths[:SHOWN_ROWS])
    return Column("category", truths.astype(float), cells, ("False", "True"))


def named(names: Sequence[str], columns: Sequence[Column]) -> dict[str, Column]:
    """The columns under names that are tidy, not blank, and distinct."""
    table: dict[str, Column] = {}
    for number, (given, column) in enumerate(zip(names, columns, strict=True), 1):
        name = short(given, 120) or f"column {number}"
        while name in table:
            name += f" ({number})"
        table[name] = column
    return table


def number_text(value: float) -> str:
    return "" if np.isnan(value) else repr(float(value)).removesuffix(".0")


def folded(text: str) -> str:
    """The same for all spellings that differ only in case, padding or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def short(text: str, length: int = 40) -> str:
    """A user's text on one line of a message."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * length]).split())
    return line if len(line) <= length else line[: length - 1] + "…"


def quoted(text: str) -> str:
    return f"“{short(text)}”"


def listed(items: Sequence[str], most: int = 5) -> str:
    shown = list(items) if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
