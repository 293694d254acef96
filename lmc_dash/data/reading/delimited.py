"""Delimited text, cut into columns by pandas."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator, Set
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from lmc_dash.data import limits
from lmc_dash.data.reading.layout import Row
from lmc_dash.data.reading.raw import Cells
from lmc_dash.data.words import counted, quoted
from lmc_dash.errors import InputError


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None
    aligned: bool = False  # any run of spaces and tabs is one separator

    def rows(self, text: bytes, skip: int = 0) -> Iterator[tuple[int, Row]]:
        """Each row after the first `skip` lines, with the number of the line on which it begins."""
        lines: Iterable[str] = islice(io.TextIOWrapper(io.BytesIO(text), "utf-8", "replace"), skip, None)
        if self.aligned:
            lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        padded = self.aligned or self.separator != " "
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=padded,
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
    """What to expect of the rows. pandas is quickest where it may find a column's type itself."""

    width: int
    decimal: str
    missing_numbers: Collection[str]
    missing_text: Collection[str]
    numeric: Set[int]  # the columns that begin with bare numbers
    worded: Set[int] = frozenset()  # those that begin with words


class _Irregular(Exception):
    """Some row does not have the table's number of cells."""


def parse(
    text: bytes, dialect: Dialect, above: int, grid: Grid
) -> tuple[list[np.ndarray | Cells], list[str]]:
    """The columns below the first `above` lines, and notes on any line that did not fit."""
    try:
        if any(len(row) > grid.width + 1 for _, row in islice(dialect.rows(text, above), 5)):
            raise _Irregular
        return _parse(text, dialect, above, grid, checked=False), []
    except (_Irregular, pd.errors.ParserError) as error:
        if "out of memory" in str(error):
            raise MemoryError from None
    squared, notes = _squared(text, dialect, above, grid.width)
    return _parse(squared, Dialect(","), 0, grid, checked=True), notes


def _parse(text: bytes, dialect: Dialect, above: int, grid: Grid, checked: bool) -> list[np.ndarray | Cells]:
    # One block with room for every line: nothing is copied twice, and it goes back to the system whole.
    room = min(text.count(b"\n") + 1, limits.MAX_ROWS, limits.MAX_CELLS // grid.width)
    numbers = dict(zip(sorted(grid.numeric), np.empty((len(grid.numeric), room)), strict=True))
    pieces: dict[int, list[Cells]] = {place: [] for place in range(grid.width) if place not in numbers}
    rows, has_gaps, surprises = 0, False, set()
    for chunk in _chunks(text, dialect, above, grid):
        if not checked and chunk[grid.width].notna().any():
            raise _Irregular
        if chunk[grid.width - 1].isna().any():
            chunk, has_gaps = chunk.dropna(how="all"), True
        limits.check_shape(rows + len(chunk), grid.width)
        for place, column in islice(chunk.items(), grid.width):
            if place in numbers and column.dtype.kind in "iuf":
                numbers[place][rows : rows + len(chunk)] = column.to_numpy()
            elif place in pieces and (
                place not in grid.worded or column.dtype == "str" or column.isna().all()
            ):
                cells = Cells.of(column)
                compact = np.strings.strip(cells.distinct.astype("T"))  # a quarter of the memory of objects
                pieces[place].append(Cells(compact, cells.places))
            else:
                surprises.add(place)
        rows += len(chunk)
    if has_gaps and not checked and _has_short_line(text, dialect, above, grid.width):
        raise _Irregular  # pandas fills a short row with blanks, and does not tell
    if surprises:  # they are read again, as the text that they are written in
        numbers.clear()
        grid = replace(grid, numeric=grid.numeric - surprises, worded=grid.worded - surprises)
        return _parse(text, dialect, above, grid, checked=True)
    return [
        _joined(pieces[place]) if place in pieces else numbers[place][:rows] for place in range(grid.width)
    ]


def _chunks(text: bytes, dialect: Dialect, above: int, grid: Grid) -> Iterator[pd.DataFrame]:
    source = io.BytesIO(text)
    source.seek(sum(map(len, islice(source, above))))
    places = range(grid.width + 1)  # one to spare, which shows a row that is too long
    missing = {True: ["", *grid.missing_numbers], False: ["", *grid.missing_text]}
    return pd.read_csv(
        source,
        sep=r"\s+" if dialect.aligned else dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=dialect.separator != " ",
        names=places,
        index_col=False,
        dtype=dict.fromkeys(set(range(grid.width)) - grid.numeric - grid.worded, "str"),
        decimal=grid.decimal,
        keep_default_na=False,
        na_values={place: missing[place in grid.numeric] for place in places},
        chunksize=_chunk_rows(grid.width),
        low_memory=False,
    )


def _chunk_rows(width: int) -> int:
    """Few enough to take little memory, and enough to repay what pandas spends on each column."""
    return max(1_000_000 // width, min(5000, 10_000_000 // width))


def _joined(pieces: list[Cells]) -> Cells:
    starts = np.cumsum([0, *(len(piece.distinct) for piece in pieces)]).tolist()
    return Cells(
        np.concatenate([np.array([], "T"), *(piece.distinct for piece in pieces)]),
        np.concatenate(
            [np.array([], np.int32), *(p.places + start for p, start in zip(pieces, starts, strict=False))]
        ),
    )


def _has_short_line(text: bytes, dialect: Dialect, above: int, width: int) -> bool:
    lines, separator = islice(io.BytesIO(text), above, None), dialect.separator.encode()
    if dialect.aligned:
        return any(0 < len(line.split()) < width for line in lines)
    return any(line.count(separator) < width - 1 and not line.isspace() for line in lines)


def _squared(text: bytes, dialect: Dialect, above: int, width: int) -> tuple[bytes, list[str]]:
    """An irregular table as plain CSV with `width` cells in every row, and notes on what that took."""
    squared = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(squared, lineterminator="\n")
    odd: dict[str, list[int]] = {}
    for line, row in dialect.rows(text, above):
        if row and row[-1].endswith("\n") and row[-1].count(dialect.separator) >= width:
            raise InputError(f"Line {line:,} opens a quote that is never closed. Close it or remove it.")
        if len(row) != width:
            if not "".join(row).strip():
                continue
            if len(row) == 1 or row[0].startswith("#"):
                odd.setdefault("Skipped {} of text among the data", []).append(line)
                continue
            if "".join(row[width:]).strip() or (len(row) < width and dialect.aligned):
                raise InputError(
                    f"Line {line:,} has {len(row):,} cells, but the table has {width:,} columns: "
                    f"{quoted(dialect.separator.join(row))}. Put quotes around a cell that holds the "
                    "separator and write ? for a missing one, or give the option separator or header."
                )
            if len(row) < width:
                odd.setdefault("Took the last cells of {} to be missing, as too few were given", []).append(
                    line
                )
            row = [*row, *[""] * width][:width]
        writer.writerow(row)
    notes = [f"{what.format(counted(len(at), 'line'))}, from line {at[0]:,}." for what, at in odd.items()]
    squared.seek(0)
    return squared.buffer.read(), notes
