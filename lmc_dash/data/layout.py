"""Where the table is in a grid of text: under its title and header, and above its totals."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from statistics import median_high

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmc_dash.data import limits, notation
from lmc_dash.data.cells import read_column
from lmc_dash.data.table import Table, counted, named, quoted
from lmc_dash.errors import InputError

HEAD_ROWS = 200
_HEAD_CELLS = 20_000
_MOST_FOOTER_ROWS = 10
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\b", re.IGNORECASE)

Row = list[str]


@dataclass(frozen=True)
class Layout:
    names: Row  # one for each column; blank where there is none
    start: int  # the first row of data
    mark: str | None  # the decimal mark, if the first rows show it
    notes: tuple[str, ...] = ()


class _Body:
    """What the rows of data look like, so that a row of names stands out."""

    def __init__(self, rows: list[Row]) -> None:
        lower = rows[min(len(rows) // 2, 30) :]
        self.width = median_high(len(row) for row in lower)
        self.reach = median_high(_reach(row) for row in lower if len(row) == self.width)
        self.filled = median_high(_filled(row) for row in lower)
        self.last_cells = Counter(row[-1] for row in rows)
        self.quantities: list[int] = []
        repeating = []
        for index in range(self.width):
            cells = [row[index] for row in lower if index < len(row) and not notation.is_missing(row[index])]
            if 2 * sum(map(notation.is_quantity, cells[:20])) > len(cells[:20]):
                self.quantities.append(index)
            elif len(set(cells)) <= max(2, len(cells) / 2):
                repeating.append(index)
        # A header may come again further down, which does not make its names categories.
        evidence = set(map(tuple, rows)) if self.quantities else rows
        self.categories = {
            index: Counter(row[index].lower() for row in evidence if index < len(row)) for index in repeating
        }

    def spans(self, row: Row) -> bool:
        return 2 * _filled(row) > self.filled and len(row) >= self.reach - 1

    def is_words(self, row: Row) -> bool:
        """Whether it has words, and only words, where the data has numbers."""
        words, numbers, _, known = self._evidence(row)
        return words > 0 and not numbers and words > known

    def is_heading(self, row: Row) -> bool:
        words, numbers, novel, known = self._evidence(row)
        if len(row) > 2 and _counts_up(row) and self.last_cells[row[-1]] <= 1 and not known:
            return True
        if words + novel > known:
            return words >= len(numbers) or _in_order(numbers)  # columns may be named by year or wavelength
        return not numbers and not known

    def _evidence(self, row: Row) -> tuple[int, list[str], int, int]:
        """Its words and numbers in number columns; its new and known values in category columns."""
        cells = {index: cell for index, cell in enumerate(row) if not notation.is_missing(cell)}
        in_numbers = [cells[index] for index in self.quantities if index in cells]
        numbers = [cell for cell in in_numbers if notation.is_quantity(cell)]
        seen = [counts[cells[index].lower()] for index, counts in self.categories.items() if index in cells]
        return len(in_numbers) - len(numbers), numbers, seen.count(1), len(seen) - seen.count(1)


def find_layout(head: list[Row]) -> Layout:
    """The layout that a grid's first rows show."""
    limits.check_shape(0, max(map(_reach, head), default=0))
    head = [[cell.strip() for cell in row] for row in head[: max(20, _HEAD_CELLS // max(1, *map(len, head)))]]
    places = [place for place, row in enumerate(head) if any(row)]
    if not places:
        raise InputError("The file is empty: it has no rows.")
    body = _Body([head[place] for place in places])
    spanning = [place for place in places if body.spans(head[place])]
    after_gap = [place for place in spanning[:10] if place - 1 not in places and body.is_words(head[place])]
    top = after_gap[-1] if after_gap else spanning[0]

    if body.is_heading(head[top]):
        start = top + 1
        while start < min(len(head), top + 4) and body.is_words(head[start]):  # units, or names under groups
            start += 1
        header = max(range(top, start), key=lambda place: len(set(head[place]) - {""}))
        names, notes = _fitted(head[header], body), []
        if 2 * sum(map(notation.is_number, names)) >= len(names):
            notes.append(f"Took the row {quoted(' '.join(names))} for the header, though it holds numbers.")
    else:
        above = [place for place in places if place < top]
        titles = [place for place in above if len(head[place]) < body.width or body.is_heading(head[place])]
        header, start = -1, titles[-1] + 1 if titles else places[0]
        names, notes = [""] * body.width, ["There is no header row, so the columns are numbered from 1."]
    if skipped := [head[place] for place in places if place < start and place != header]:
        notes.append(_skipped(skipped, "above"))
    mark = notation.decimal_mark(cell for row in head[start:] for cell in row)
    return Layout(names, start, mark, tuple(notes))


def read_grid(name: str, layout: Layout, grid: pa.Table) -> Table:
    """The table in a grid of cells that starts at the layout's first row of data."""
    notes = list(layout.notes)
    last = [
        ["" if cell is None else str(cell).strip() for cell in column[-_MOST_FOOTER_ROWS:].to_pylist()]
        for column in grid
    ]
    tail = [list(row) for row in zip(*last, strict=True)]
    footer: list[Row] = []
    while tail and _is_footer(tail[-1], grid):
        footer.insert(0, tail.pop())
    grid = grid[: len(grid) - len(footer)]
    if footer := [row for row in footer if any(row)]:
        notes.append(_skipped(footer, "below"))
    if (repeats := _header_repeats(layout.names, grid)).any():
        grid = grid.filter(~repeats)
        notes.append(f"Skipped {counted(repeats.sum(), 'repeat')} of the header row.")
    if not len(grid):
        raise InputError("The file has no rows of data, only a header or a line of text.")

    columns = [read_column(text, layout.mark) for text in grid]
    real = [index for index, column in enumerate(columns) if layout.names[index] or column.kind != "empty"]
    inner = slice(real[0], real[-1] + 1) if real else slice(None)
    if margins := len(columns) - len(columns[inner]):
        notes.append(f"Skipped {counted(margins, 'empty column')} at the table's edge.")
    return Table(name, named(layout.names[inner], columns[inner]), tuple(notes))


def _fitted(header: Row, body: _Body) -> Row:
    """The header's names, one for each column."""
    if header[0] == "#" and len(header) == body.width + 1:  # numpy writes its header as a comment
        header = header[1:]
    if len(header) == body.reach - 1:  # R writes no name above its row names
        header = ["", *header]
    width = max(body.width, _reach(header))
    return [header[0].removeprefix("# "), *header[1:], *[""] * width][:width]


def _is_footer(row: Row, grid: pa.Table) -> bool:
    if not any(row):
        return True
    index, first = next((index, cell) for index, cell in enumerate(row) if cell)
    rest = [*filter(None, row[index + 1 :])]
    is_remark = index == 0 and len(row) > 1 and not rest and not notation.is_quantity(first)
    is_total = bool(_TOTAL.match(first)) and all(map(notation.is_quantity, rest))
    # A word that other rows have too is one of the column's categories.
    return (is_remark or is_total) and _holds(grid[index], first).sum() < 2


def _header_repeats(names: Row, grid: pa.Table) -> np.ndarray:
    """The rows that repeat the header, as where files were joined end to end."""
    repeats = np.full(len(grid), any(names) and pa.float64() not in grid.schema.types)
    for name, column in zip(names, grid, strict=True):
        if name and repeats.any():
            repeats &= _holds(column, name)
    return repeats


def _holds(column: pa.ChunkedArray, word: str) -> np.ndarray:
    return pc.equal(pc.ascii_trim_whitespace(column.cast(pa.string())), word).fill_null(False).to_numpy()


def _skipped(rows: list[Row], where: str) -> str:
    return f"Skipped {counted(len(rows), 'row')} {where} the data, from {quoted(' '.join(rows[0]))}."


def _counts_up(row: Row) -> bool:
    """Whether it holds a data frame's default names: 0, 1, 2 and so on."""
    names = row[1:] if row[0] == "" else row
    return names[0] in ("0", "1") and names == [str(int(names[0]) + n) for n in range(len(names))]


def _in_order(numbers: list[str]) -> bool:
    with suppress(ValueError):
        steps = np.diff(np.array(numbers, float))
        unlikely_by_chance = len(numbers) > 4 or (all(map(str.isdigit, numbers)) and (steps == 1).all())
        return bool(unlikely_by_chance and ((steps > 0).all() or (steps < 0).all()))
    return False


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _reach(row: Row) -> int:
    """The number of cells up to the last that is not blank."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)
