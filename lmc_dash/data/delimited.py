"""Delimited text, cut into a grid of cells by the quickest way that suits it."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lmc_dash.data import limits, notation
from lmc_dash.data.layout import Layout, Row
from lmc_dash.data.table import counted, quoted
from lmc_dash.errors import InputError

HEAD_BYTES = 2_000_000

_MOST_LAST_LINES = 10
_BLOCK_BYTES = 4_000_000
_MISSING = sorted({spelt(word) for word in notation.MISSING for spelt in (str.lower, str.upper)} | {" "})


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    def reader(self, text: bytes, skip: int = 0) -> Iterator[tuple[int, Row]]:
        """Each row, with the number of lines up to its end."""
        lines: Iterable[str] = islice(io.TextIOWrapper(io.BytesIO(text), "utf-8", "replace"), skip, None)
        if self.separator == " ":
            lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        rows = csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
        )
        try:
            yield from ((skip + rows.line_num, row) for row in rows)
        except csv.Error:
            raise InputError(
                f"A cell near line {skip + rows.line_num:,} is too long for a table. "
                "Look for a quote that is opened and never closed."
            ) from None


def split(text: bytes, dialect: Dialect, layout: Layout, lines_above: int) -> tuple[pa.Table, list[str]]:
    """The cells below the first `lines_above` lines, and notes on any line that did not fit."""
    width, separator, quote = len(layout.names), dialect.separator.encode(), dialect.quote.encode()
    start = sum(map(len, islice(io.BytesIO(text), lines_above)))
    end, notes = _end_of_rows(text, start, dialect) if width > 1 else (len(text), [])
    body = memoryview(text)[start:end]
    lines = _count(body, b"\n") + (body[-1:] != b"\n")
    fits = lines <= min(limits.MAX_ROWS, limits.MAX_CELLS / width)
    if not fits and quote not in text and b"\n\n" not in text:
        limits.check_shape(lines, width)

    as_text = [pa.string()] * width
    is_padded = 2 * text.count(separator + b" ", 0, HEAD_BYTES) > text.count(separator, 0, HEAD_BYTES)
    padded_quotes = separator + b" " + quote in (text if is_padded else text[:HEAD_BYTES])
    if fits and not padded_quotes and not (separator == b" " and b"\t" in text):
        if len(body) > HEAD_BYTES:  # most large files have a line a row, and go on as they begin
            with suppress(pa.ArrowInvalid):
                head = _grid(body[: text.rfind(b"\n", 0, start + HEAD_BYTES) - start], dialect, as_text)
                grid = _grid(body, dialect, [_likely_type(cells, layout.mark) for cells in head], False)
                if len(grid) == lines:
                    return grid, notes
        with suppress(pa.ArrowInvalid):
            grid = _grid(body, dialect, as_text)
            if len(grid) == lines or _count(body, quote) % 2 == 0:  # else an open quote may have eaten rows
                return grid, notes
    squared, mended = _squared(text[:end], dialect, width, lines_above)
    return _grid(memoryview(squared or b"\n"), Dialect(","), as_text), mended + notes


def _end_of_rows(text: bytes, start: int, dialect: Dialect) -> tuple[int, list[str]]:
    """Where the rows end, before any blank rows and lines of prose; and a note on that prose."""
    separator, end = dialect.separator.encode(), len(text)
    notes: list[str] = []
    for _ in range(_MOST_LAST_LINES):
        begin = max(start, text.rfind(b"\n", 0, max(0, end - 1)) + 1)
        line = text[begin:end]
        if line.strip(b"\n\t " + separator):
            if separator in line or separator == b" " or dialect.quote.encode() in line:
                return end, notes
            notes = [f"Skipped the text below the data, from {quoted(line.decode(errors='replace'))}."]
        end = begin
    last_cell = len(text[:end].rstrip(b"\n\t " + separator))  # spreadsheets may add a million blank rows
    return max(start, text.find(b"\n", last_cell, end) + 1 or end), notes


def _count(text: memoryview, byte: bytes) -> int:
    blocks = (text[start : start + _BLOCK_BYTES] for start in range(0, len(text), _BLOCK_BYTES))
    return sum(int(np.count_nonzero(np.frombuffer(block, np.uint8) == byte[0])) for block in blocks)


def _likely_type(cells: pa.ChunkedArray, mark: str | None) -> pa.DataType:
    with suppress(pa.ArrowInvalid):
        pc.ascii_trim_whitespace(cells[:500]).cast(pa.float64())
        return pa.float64() if mark == "." else pa.string()
    repeats = len(cells.unique()) < len(cells) / 2
    return pa.dictionary(pa.int32(), pa.string()) if repeats else pa.string()


def _grid(text: memoryview, dialect: Dialect, types: list[pa.DataType], line_breaks: bool = True) -> pa.Table:
    """The cells of a regular table, at the speed of Arrow."""
    schema = pa.schema([(str(index), kind) for index, kind in enumerate(types)])
    return pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(column_names=schema.names, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=dialect.quote,
            escape_char=dialect.escape or False,
            newlines_in_values=line_breaks,
        ),
        pyarrow.csv.ConvertOptions(column_types=schema, null_values=_MISSING, strings_can_be_null=True),
    )


def _squared(text: bytes, dialect: Dialect, width: int, lines_above: int) -> tuple[bytes, list[str]]:
    """An irregular table as plain CSV with `width` cells in every row, and notes on what that took."""
    squared = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(squared)
    rows, begins = 0, lines_above + 1
    odd: dict[str, list[int]] = {}
    for end, row in dialect.reader(text, lines_above):
        line, begins = begins, end + 1
        if row and row[-1].endswith("\n") and row[-1].count(dialect.separator) >= width:
            raise InputError(f"Line {line:,} opens a quote that is never closed. Close it or remove it.")
        if len(row) != width:
            if not "".join(row).strip():
                continue
            if len(row) == 1 or row[0].startswith("#"):
                odd.setdefault("Skipped {} of text among the data", []).append(line)
                continue
            if "".join(row[width:]).strip() or (len(row) < width and dialect.separator == " "):
                raise InputError(
                    f"Line {line:,} has {len(row):,} cells, but the table has {width:,} columns: "
                    f"{quoted(dialect.separator.join(row))}. Put quotes around a cell that holds the "
                    "separator, and write ? for a missing one."
                )
            if len(row) < width:
                odd.setdefault("Took the last cells of {} to be missing, as too few were given", []).append(
                    line
                )
            row = [*row, *[""] * width][:width]
        writer.writerow(row)
        rows += 1
        limits.check_shape(rows, width)
    notes = [f"{what.format(counted(len(at), 'line'))}, from line {at[0]:,}." for what, at in odd.items()]
    squared.seek(0)
    return squared.buffer.read(), notes
