"""Tables in text: CSV and its kin, and ARFF."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.csv

from lmc_dash.data import limits, notation
from lmc_dash.data.layout import HEAD_ROWS, Layout, Row, find_layout, read_grid
from lmc_dash.data.table import Column, Table, counted, number_text, quoted
from lmc_dash.errors import InputError

FORMATS = "CSV, TSV, Excel (xlsx, xls), ARFF, Parquet or .mat"

_HEAD_BYTES = 2_000_000
_BLOCK_BYTES = 4_000_000
_DIALECT_CHARACTERS = 8000
_MISSING = sorted({spelt(word) for word in notation.MISSING for spelt in (str.lower, str.upper)} | {" "})
_ATTRIBUTE = re.compile(r"""^\s*@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(\{)?""", re.I | re.M)


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    def reader(self, text: bytes) -> Iterator[tuple[int, Row]]:
        """Each row, with the number of lines up to its end."""
        lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text), "utf-8", "replace")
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
            yield from ((rows.line_num, row) for row in rows)
        except csv.Error:
            raise InputError(
                f"A cell near line {rows.line_num:,} is too long for a table. "
                "Look for a quote that is opened and never closed."
            ) from None


def read_text(name: str, path: Path) -> Table:
    text = _as_utf8(path.read_bytes())
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head = text[:_HEAD_BYTES].decode(errors="ignore")
    if not head.strip():
        raise InputError("The file is empty: it has no rows.")
    if re.search(r"^[ \t]*@relation\b", head, re.I | re.M):
        return _read_arff(name, text)
    if re.match(r"""\s*(\[\s*[\[{]|\{\s*"|<(!doctype|\?xml|html|table))""", head, re.I):
        raise InputError(f"This is JSON, XML or a web page, not a table. Save the table as {FORMATS}.")

    dialect = _find_dialect(head)
    first = list(islice(dialect.reader(text[:_HEAD_BYTES]), HEAD_ROWS))
    layout = find_layout([row for _, row in first])
    if dialect.separator == ",":
        layout = replace(layout, mark=layout.mark or ".")
    lines_above = first[layout.start - 1][0] if layout.start else 0
    text = b"".join(text.split(b"\n", lines_above)[lines_above:])
    table = _read_rows(name, text, dialect, layout, lines_above)
    if len(table.columns) == 1:
        raise InputError(
            "The file has only one column, so there is no feature to learn from. Columns are separated by "
            "commas, semicolons, tabs, bars or spaces."
        )
    return table


def _as_utf8(raw: bytes) -> bytes:
    evidence = len(raw) if raw[:_HEAD_BYTES].isascii() and not raw.isascii() else _HEAD_BYTES
    encoding = chardet.detect(raw, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=evidence)[
        "encoding"
    ]
    if encoding is None:
        raise InputError(f"This is a binary file, not a table. Save the table as {FORMATS}.")
    return raw if encoding in ("ascii", "utf-8") else raw.decode(encoding, "replace").encode()


def _find_dialect(head: str) -> _Dialect:
    lines = [line for line in head.split("\n", HEAD_ROWS)[:HEAD_ROWS] if line.strip(",;\t| ")] or [""]
    # The later lines are clear of any title, and a few of them are enough.
    top, lines = lines[:1], lines[min(len(lines) // 3, 30) :]
    sample = "\n".join(top + lines[: max(3, _DIALECT_CHARACTERS // (len(lines[0]) + 1))])
    # Spaces separate columns only where nothing else is in most lines: they also pad cells and part words.
    regular = [mark for mark in "\t;|," if 2 * sum(mark in line for line in lines) > len(lines)]
    regular = [mark for mark in regular if not all(_is_spaced(line, mark) for line in lines[:10])]
    if len(regular) > 1:
        found = clevercsv.Detector().detect(sample, delimiters=regular)
        regular = [found.delimiter] if found and found.delimiter else regular
    separator = regular[0] if regular else " "
    in_apostrophes = re.search(rf"(?m)(^|[{separator}] *)'[^'\n]*'([{separator}]|$)", sample)
    escaped_quote = re.search(rf'\\"[^{separator}"\n]', head)
    return _Dialect(
        separator, "'" if in_apostrophes and '"' not in head else '"', "\\" if escaped_quote else None
    )


def _is_spaced(line: str, mark: str) -> bool:
    """Whether spaces part this line's cells, and the mark is only a decimal comma or a tab that aligns."""
    if mark == "\t":
        return bool(re.search(r"\d  +\S", line))
    cells = line.split()
    in_numbers = all(cell[-1] != mark and notation.is_number(cell) for cell in cells if mark in cell)
    return len(cells) > 1 and in_numbers


def _read_rows(name: str, text: bytes, dialect: _Dialect, layout: Layout, lines_above: int) -> Table:
    width = len(layout.names)
    padding = b"\n\t " + dialect.separator.encode()
    if not text[-width:].strip(padding):  # spreadsheets may add a million rows of bare separators
        text = text[: text.find(b"\n", len(text.rstrip(padding))) + 1 or None]
    quote = dialect.quote.encode()
    if (lines := text.count(b"\n")) > min(limits.MAX_ROWS, limits.MAX_CELLS / width):
        limits.check_shape(0 if quote in text or b"\n\n" in text else lines, width)

    grid = None
    padded_quotes = quote in text and dialect.separator.encode() + b" " + quote in text
    if dialect.separator != " " and not padded_quotes:
        with suppress(pa.ArrowInvalid):
            grid = _grid(text, dialect, width)
    if grid is None or (quote in text and len(grid) < lines and text.count(quote) % 2):
        text, notes = _squared(text, dialect, width, lines_above)
        layout, grid = replace(layout, notes=(*layout.notes, *notes)), _grid(text, _Dialect(","), width)
    del text
    return read_grid(name, layout, grid)


def _grid(text: bytes, dialect: _Dialect, width: int) -> pa.Table:
    """The cells of a regular table, at the speed of Arrow."""
    schema = pa.schema([(str(index), pa.string()) for index in range(width)])
    batches, rows = [], 0
    for batch in pyarrow.csv.open_csv(
        pa.BufferReader(text or b"\n"),
        pyarrow.csv.ReadOptions(column_names=schema.names, block_size=_BLOCK_BYTES, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=dialect.quote,
            escape_char=dialect.escape or False,
            newlines_in_values=True,
        ),
        pyarrow.csv.ConvertOptions(column_types=schema, null_values=_MISSING, strings_can_be_null=True),
    ):
        batches.append(batch)
        rows += len(batch)
        limits.check_shape(rows, width)
    return pa.Table.from_batches(batches, schema)


def _squared(text: bytes, dialect: _Dialect, width: int, lines_above: int) -> tuple[bytes, list[str]]:
    """An irregular table as plain CSV with `width` cells in every row, and notes on what that took."""
    squared = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(squared)
    rows, begins = 0, lines_above + 1
    odd: dict[str, list[int]] = {}
    for end, row in dialect.reader(text):
        line, begins = begins, lines_above + end + 1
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


def _read_arff(name: str, text: bytes) -> Table:
    header, *rest = re.split(rb"(?im)^[ \t]*@data\b.*\n?", text, maxsplit=1)
    attributes = _ATTRIBUTE.findall(header.decode())
    if not rest or not attributes:
        raise InputError("This ARFF file lacks its @attribute lines or its @data line.")
    limits.check_shape(0, len(attributes))
    body = re.sub(rb"(?m)^[ \t]*%.*", b"", rest[0]) if b"%" in rest[0] else rest[0]
    if re.match(rb"\s*\{", body):
        raise InputError("This ARFF file is sparse. Save it in the dense form, or as CSV.")
    first_quote = re.search(rb"['\"]", body[:_HEAD_BYTES])
    separator = _find_dialect(body[:_HEAD_BYTES].decode(errors="ignore")).separator
    dialect = _Dialect(separator, first_quote[0].decode() if first_quote else "'", "\\")
    layout = Layout(["".join(attribute[:3]) for attribute in attributes], 0, ".")
    table = _read_rows(name, body, dialect, layout, header.count(b"\n") + 1)
    columns = {
        title: _as_categories(column) if attribute[3] and column.kind == "number" else column
        for (title, column), attribute in zip(table.columns.items(), attributes, strict=False)
    }
    return replace(table, columns=columns)


def _as_categories(column: Column) -> Column:
    """A column of numbers that the file declares to be nominal."""
    present = ~np.isnan(column.values)
    numbers = np.unique(column.values[present])
    codes = np.where(present, np.searchsorted(numbers, column.values), np.nan)
    return replace(column, kind="category", values=codes, categories=tuple(map(number_text, numbers)))
