"""Tables in text: CSV and its kin, and ARFF."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import chardet
import clevercsv
import numpy as np

from lmc_dash.data import limits, notation
from lmc_dash.data.delimited import HEAD_BYTES, Dialect, split
from lmc_dash.data.layout import HEAD_ROWS, Layout, find_layout, read_grid
from lmc_dash.data.table import Column, Table, number_text
from lmc_dash.errors import InputError

FORMATS = "CSV, TSV, Excel (xlsx, xls), ARFF, Parquet or .mat"

_DIALECT_CHARACTERS = 8000
_ATTRIBUTE = re.compile(r"""^\s*@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(\{)?""", re.I | re.M)


def read_text(name: str, path: Path) -> Table:
    text = _as_utf8(path.read_bytes())
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head = text[:HEAD_BYTES].decode(errors="ignore")
    if not head.strip():
        raise InputError("The file is empty: it has no rows.")
    if re.search(r"^[ \t]*@relation\b", head, re.I | re.M):
        return _read_arff(name, text)
    if re.match(r"""\s*(\[\s*[\[{]|\{\s*"|<(!doctype|\?xml|html|table))""", head, re.I):
        raise InputError(f"This is JSON, XML or a web page, not a table. Save the table as {FORMATS}.")

    dialect = _find_dialect(head)
    first = list(islice(dialect.reader(text[:HEAD_BYTES]), HEAD_ROWS))
    layout = find_layout([row for _, row in first])
    if dialect.separator == ",":
        layout = replace(layout, mark=layout.mark or ".")
    table = _read_rows(name, text, dialect, layout, first[layout.start - 1][0] if layout.start else 0)
    if len(table.columns) == 1:
        raise InputError(
            "The file has only one column, so there is no feature to learn from. Columns are separated by "
            "commas, semicolons, tabs, bars or spaces."
        )
    return table


def _as_utf8(raw: bytes) -> bytes:
    evidence = len(raw) if raw[:HEAD_BYTES].isascii() and not raw.isascii() else HEAD_BYTES
    encoding = chardet.detect(raw, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=evidence)[
        "encoding"
    ]
    if encoding is None:
        raise InputError(f"This is a binary file, not a table. Save the table as {FORMATS}.")
    return raw if encoding in ("ascii", "utf-8") else raw.decode(encoding, "replace").encode()


def _find_dialect(head: str) -> Dialect:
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
    return Dialect(
        separator, "'" if in_apostrophes and '"' not in head else '"', "\\" if escaped_quote else None
    )


def _is_spaced(line: str, mark: str) -> bool:
    """Whether spaces part this line's cells, and the mark is only a decimal comma or a tab that aligns."""
    if mark == "\t":
        return bool(re.search(r"\d  +\S", line))
    cells = line.split()
    in_numbers = all(cell[-1] != mark and notation.is_number(cell) for cell in cells if mark in cell)
    return len(cells) > 1 and in_numbers


def _read_rows(name: str, text: bytes, dialect: Dialect, layout: Layout, lines_above: int) -> Table:
    grid, notes = split(text, dialect, layout, lines_above)
    return read_grid(name, replace(layout, notes=(*layout.notes, *notes)), grid)


def _read_arff(name: str, text: bytes) -> Table:
    header, *rest = re.split(rb"(?im)^[ \t]*@data\b.*\n?", text, maxsplit=1)
    attributes = _ATTRIBUTE.findall(header.decode())
    if not rest or not attributes:
        raise InputError("This ARFF file lacks its @attribute lines or its @data line.")
    limits.check_shape(0, len(attributes))
    body = re.sub(rb"(?m)^[ \t]*%.*", b"", rest[0]) if b"%" in rest[0] else rest[0]
    if re.match(rb"\s*\{", body):
        raise InputError("This ARFF file is sparse. Save it in the dense form, or as CSV.")
    first_quote = re.search(rb"['\"]", body[:HEAD_BYTES])
    separator = _find_dialect(body[:HEAD_BYTES].decode(errors="ignore")).separator
    dialect = Dialect(separator, first_quote[0].decode() if first_quote else "'", "\\")
    layout = Layout(["".join(attribute[:3]) for attribute in attributes], 0, ".")
    lines_above = header.count(b"\n") + 1
    table = _read_rows(name, b"\n" * lines_above + body, dialect, layout, lines_above)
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
