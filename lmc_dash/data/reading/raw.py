"""What each format's parser gives: columns of cells, with their types where the format declares them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal

import numpy as np

from lmc_dash.data.table import Guess
from lmc_dash.data.words import number_text
from lmc_dash.errors import InputError

FORMATS = "CSV, TSV, Excel, OpenDocument (ods), ARFF, Parquet or .mat"

# Only "text" leaves the reader anything to guess. "ordered" is categories in the order of `Cells.distinct`.
Type = Literal["text", "number", "date", "string", "category", "ordered"]


@dataclass(frozen=True)
class Cells:
    """A column's cells, stored so that each distinct one is read once."""

    distinct: np.ndarray  # of text, and of floats where cells have types; "" is a blank cell
    places: np.ndarray  # each row's place among them

    @classmethod
    def of(cls, cells: np.ndarray) -> "Cells":
        import pandas as pd

        places, distinct = pd.factorize(cells)
        return cls.coded(distinct, places)

    @classmethod
    def coded(cls, distinct: Sequence[str] | np.ndarray, places: np.ndarray) -> "Cells":
        """A place of -1 is a blank cell."""
        with_blank = np.append(np.asarray(distinct, object), "")
        return cls(with_blank, np.where(places < 0, len(distinct), places).astype(np.int32))

    def __len__(self) -> int:
        return len(self.places)

    def at(self, rows: slice | np.ndarray) -> list[str]:
        return [cell_text(cell) for cell in self.distinct[self.places[rows]].tolist()]


@dataclass
class RawColumn:
    name: str
    data: np.ndarray | Cells  # an array is float64, and the reader's own to change
    type: Type = "text"
    shown: Sequence[str] = ()  # the first cells as written, where `data` no longer tells
    doubt: str = ""


@dataclass
class RawTable:
    columns: list[RawColumn]
    guesses: list[Guess] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    decimal: str = "."
    target: int | None = None  # the place of a declared target
    positive: str | None = None
    curated: bool = False


def plain(cell: object) -> str | float:
    """Any library's cell as a number, or else as text."""
    if isinstance(cell, str | float):
        return cell
    if isinstance(cell, int | np.integer | np.floating) and not isinstance(cell, bool):
        return float(cell)
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


def cell_text(cell: str | float) -> str:
    return cell if isinstance(cell, str) else number_text(cell)


@contextmanager
def blaming_the_file() -> Iterator[None]:
    """Goes around a library's parser and nothing else, so that a bug of ours is never called damage."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt):
        raise
    except BaseException as error:  # each library fails in many ways of its own, Rust's panic among them
        raise InputError("The file is damaged or cut short. Save or copy it again.") from error
