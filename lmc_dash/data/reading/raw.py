"""What each format's parser gives: columns of cells, with their types where the format declares them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import accumulate
from typing import Any, Literal

import numpy as np

from lmc_dash.data.table import Guess
from lmc_dash.data.words import number_text
from lmc_dash.errors import InputError

FORMATS = "CSV, TSV, Excel, OpenDocument (ods), ARFF, Parquet or .mat"

# Only "text" leaves the reader anything to guess. "ordered" is categories in the order of `Cells.texts`.
Type = Literal["text", "number", "date", "category", "ordered"]


@dataclass(frozen=True)
class Cells:
    """A column's cells as text, stored so that those which repeat are read once."""

    texts: np.ndarray  # "" is a blank cell
    places: np.ndarray  # each row's place among them

    @classmethod
    def coded(cls, names: Iterable, codes: np.ndarray) -> "Cells":
        """The code -1 is a blank cell."""
        texts = [name if type(name) is str else cell_text(name) for name in names]
        return cls(np.array([*texts, ""], object), np.where(codes < 0, len(texts), codes.astype(np.int32)))

    @classmethod
    def of(cls, cells: Any) -> "Cells":
        """From an array or a Series of any type."""
        import pandas as pd

        if cells.dtype.name == "category":
            return cls.coded(cells.array.categories.tolist(), cells.array.codes)
        codes, names = pd.factorize(cells)
        return cls.coded(names.tolist(), codes)

    @classmethod
    def joined(cls, pieces: list["Cells"]) -> "Cells":
        """NumPy's strings take a quarter of the memory of Python's."""
        starts = accumulate((len(piece.texts) for piece in pieces), initial=0)
        texts = [np.array([], "T"), *(piece.texts.astype("T", copy=False) for piece in pieces)]
        places = [np.array([], np.int32), *map(np.add, (piece.places for piece in pieces), starts)]
        return cls(np.concatenate(texts), np.concatenate(places))

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: slice | np.ndarray) -> "Cells":
        return Cells(self.texts, self.places[rows])

    def tolist(self) -> list[str]:
        return self.texts[self.places].tolist()


Data = np.ndarray | Cells  # an array is float64, and the reader's own to change


def blanks(data: Data) -> np.ndarray:
    return (data.texts == "")[data.places] if isinstance(data, Cells) else np.isnan(data)


@dataclass
class RawColumn:
    name: str
    data: Data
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
    if cell is None:
        return ""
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
