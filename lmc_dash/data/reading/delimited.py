"""Delimited text, cut into columns by pandas."""

import csv
import io
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from lmc_dash.data import limits
from lmc_dash.data.reading.layout import Row
from lmc_dash.data.reading.raw import Cells, Data, blanks
from lmc_dash.data.words import counted, quoted
from lmc_dash.errors import InputError

NUMBERS, TEXT = "numbers", "object"

# A column of mixed types is read again, as text.
warnings.filterwarnings("ignore", category=pd.errors.DtypeWarning, module=__name__)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None
    aligned: bool = False  # any run of spaces and tabs is one separator
    padded: bool = True  # spaces are expected after separators, which slows pandas by a fifth

    def rows(self, text: bytes, skip: int = 0) -> Iterator[tuple[int, Row]]:
        """Each row after the first `skip` lines, with the number of the line on which it begins."""
        lines: Iterable[str] = islice(io.TextIOWrapper(io.BytesIO(text), "utf-8", "replace"), skip, None)
        if self.aligned:
            lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.aligned or self.separator != " ",
        )
        begins = skip + 1
        try:
            for row in reader:
                yield begins, row
                begins = skip + reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"Line {begins:,} opens a quote that is never closed, or has too long a cell."
            ) from None


@dataclass(frozen=True)
class Grid:
    """What to expect of the rows."""

    # For each column, the quickest that suits its first cells: NUMBERS, "category" for words that repeat,
    # bytes such as "S16" for words that do not, or TEXT, which suits any.
    dtypes: list[str]
    decimal: str
    missing_numbers: Collection[str]
    missing_text: Collection[str] = ()


def parse(text: bytes, dialect: Dialect, above: int, grid: Grid) -> tuple[list[Data], list[str]]:
    """The columns below the first `above` lines, and notes on any line that did not fit."""
    width = len(grid.dtypes)
    try:
        # pandas refuses a long row unless it is the first, and fills a short one with blanks.
        if len(next((row for _, row in dialect.rows(text, above) if "".join(row).strip()), ())) <= width:
            columns = _columns(text, dialect, above, grid)
            if not (blanks(columns[-1]).any() and _has_short_line(text, dialect, above, width)):
                return _without_blank_rows(columns), []
            del columns
    except (pd.errors.ParserError, UnicodeError) as error:
        if "out of memory" in str(error):
            raise MemoryError from None
    squared, notes = _squared(text, dialect, above, width)
    return _columns(squared, Dialect(","), 0, grid), notes


def _columns(text: bytes, dialect: Dialect, above: int, grid: Grid) -> list[Data]:
    width, rows, unsuited = len(grid.dtypes), 0, set()
    numeric = [place for place, dtype in enumerate(grid.dtypes) if dtype == NUMBERS]
    # One block with room for every line: nothing is copied twice, and it goes back to the system whole.
    room = min(text.count(b"\n") + 1, limits.MAX_ROWS, limits.MAX_CELLS // width)
    numbers = dict(zip(numeric, np.empty((len(numeric), room)), strict=True))
    pieces: dict[int, list[Cells]] = defaultdict(list)
    for chunk in _chunks(text, dialect, above, grid):
        limits.check_shape(rows + len(chunk), width)
        for place, column in chunk.items():
            if place in numbers and column.dtype.kind in "iuf":
                numbers[place][rows : rows + len(chunk)] = column.to_numpy()
            elif place not in numbers and (cells := _as_written(column)) is not None:
                pieces[place].append(_stripped(cells, dialect))
            else:
                unsuited.add(place)
        rows += len(chunk)
    if unsuited:
        del numbers, pieces
        dtypes = [TEXT if place in unsuited else dtype for place, dtype in enumerate(grid.dtypes)]
        return _columns(text, dialect, above, replace(grid, dtypes=dtypes))
    return [numbers[n][:rows] if n in numbers else Cells.joined(pieces.pop(n, [])) for n in range(width)]


def _chunks(text: bytes, dialect: Dialect, above: int, grid: Grid) -> Iterator[pd.DataFrame]:
    source, dtypes = io.BytesIO(text), dict(enumerate(grid.dtypes))
    source.seek(sum(map(len, islice(source, above))))
    missing = {True: ["", *grid.missing_numbers], False: ["", *grid.missing_text]}
    return pd.read_csv(
        source,
        sep=r"\s+" if dialect.aligned else dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=dialect.padded,
        names=list(dtypes),
        index_col=False,
        dtype={place: dtype for place, dtype in dtypes.items() if dtype != NUMBERS},
        decimal=grid.decimal,
        keep_default_na=False,
        na_values={place: missing[dtype == NUMBERS] for place, dtype in dtypes.items()},
        encoding_errors="backslashreplace",
        chunksize=_chunk_rows(len(dtypes)),
    )


def _chunk_rows(width: int) -> int:
    """Few enough to take little memory, and enough to repay what pandas spends on each column."""
    return max(5_000_000 // width, 2000)


def _as_written(column: pd.Series) -> Cells | None:
    """None if pandas may have cut a cell short, or has turned categories into numbers."""
    if column.dtype.kind == "S":
        cells = column.to_numpy()
        if (np.strings.str_len(cells) == cells.itemsize).any():
            return None
        cells.tobytes().decode()  # NumPy takes bytes for UTF-8 without checking
        return Cells(cells, np.arange(len(cells), dtype=np.int32))
    if column.dtype == "category" and len(names := column.cat.categories) and names.inferred_type != "string":
        return None
    return Cells.of(column)


def _stripped(cells: Cells, dialect: Dialect) -> Cells:
    texts = cells.texts.astype("T")
    bare = np.strings.strip(texts)
    if not dialect.padded and np.strings.startswith(bare[bare != texts], dialect.quote).any():
        raise pd.errors.ParserError("A quote follows padding, so it was taken for text.")
    return Cells(bare, cells.places)


def _without_blank_rows(columns: list[Data]) -> list[Data]:
    kept = np.zeros(len(columns[0]), bool)
    for column in columns:
        kept |= ~blanks(column)
        if kept.all():
            return columns
    return [column[kept] for column in columns]


def _has_short_line(text: bytes, dialect: Dialect, above: int, width: int) -> bool:
    lines, separator = islice(io.BytesIO(text), above, None), dialect.separator.encode()
    if dialect.aligned:
        return any(0 < len(line.split()) < width for line in lines)
    return any(line.count(separator) < width - 1 and not line.isspace() for line in lines)


def _squared(text: bytes, dialect: Dialect, above: int, width: int) -> tuple[bytes, list[str]]:
    """An irregular table as plain CSV with `width` cells in every row, and notes on what that took."""
    squared = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(squared, lineterminator="\n")
    odd: dict[str, list[int]] = defaultdict(list)
    for line, row in dialect.rows(text, above):
        if row and row[-1].endswith("\n") and row[-1].count(dialect.separator) >= width:
            raise InputError(f"Line {line:,} opens a quote that is never closed. Close it or remove it.")
        if not "".join(row).strip():
            continue
        if len(row) != width:
            if len(row) == 1 or row[0].startswith("#"):
                odd["Skipped {} of text among the data"].append(line)
                continue
            if "".join(row[width:]).strip() or (len(row) < width and dialect.aligned):
                raise InputError(
                    f"Line {line:,} has {len(row):,} cells, but the table has {width:,} columns: "
                    f"{quoted(dialect.separator.join(row))}. Put quotes around a cell that holds the "
                    "separator and write ? for a missing one, or give the option separator or header."
                )
            if len(row) < width:
                odd["Took the last cells of {} to be missing, as too few were given"].append(line)
            row = [*row, *[""] * width][:width]
        writer.writerow(row)
    notes = [f"{what.format(counted(len(at), 'line'))}, from line {at[0]:,}." for what, at in odd.items()]
    squared.seek(0)
    return squared.buffer.read(), notes
