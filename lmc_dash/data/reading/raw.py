"""What each format's parser gives: columns of cells, with their types where the format declares them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal

import numpy as np

from lmc_dash.data.table import Guess
from lmc_dash.data.words import number_text
from lmc_dash.errors import InputError

FORMATS = "CSV, TSV, Excel, OpenDocument (ods), ARFF, Parquet or .mat"

# Only "text" leaves the reader anything to guess. "ordered" is categories in the order of `Cells.distinct`.
Type = Literal["text", "number", "date", "string", "category", "ordered"]


@dataclass(frozen=True)
class Cells:
    """A column's cells as text, stored so that each distinct one is read once."""

    distinct: np.ndarray  # "" is a blank cell
    places: np.ndarray  # each row's place among them

    @classmethod
    def of(cls, cells: Any) -> "Cells":
        """From an array or a Series of any type."""
        import pandas as pd

        places, distinct = pd.factorize(cells)
        text = np.asarray(distinct, object)
        if pd.api.types.infer_dtype(text) != "string":
            text = np.array([*map(cell_text, text)], object)
        return cls(np.append(text, ""), np.where(places < 0, len(text), places).astype(np.int32))

    def __len__(self) -> int:
        return len(self.places)

    def at(self, rows: slice | np.ndarray) -> list[str]:
        return self.distinct[self.places[rows]].tolist()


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


def cell_text(cell: object) -> str:
    """Any library's cell as text that reads back as the same value."""
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, float):
        text = number_text(cell)
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 might be read as 1234
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


@contextmanager
def blaming_the_file() -> Iterator[None]:
    """Goes around a library's parser and nothing else, so that a bug of ours is never called damage."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt):
        raise
    except BaseException as error:  # each library fails in many ways of its own, Rust's panic among them
        raise InputError("The file is damaged or cut short. Save or copy it again.") from error
