"""Where the table is in a grid of text: under its title and header, and above its totals."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from statistics import median_high

import numpy as np

from lmc_dash.data import limits
from lmc_dash.data.choices import Choices
from lmc_dash.data.reading import notation
from lmc_dash.data.reading.raw import Data, RawColumn, RawTable, blanks
from lmc_dash.data.table import SHOWN_ROWS, Guess
from lmc_dash.data.words import counted, quoted
from lmc_dash.errors import InputError

HEAD_ROWS = 200
FOOTER_ROWS = 10
_HEAD_CELLS = 20_000
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average)\b", re.IGNORECASE)

Row = list[str]


@dataclass
class Layout:
    names: Row  # one for each column; blank where there is none
    header: int  # its line, from 1; 0 for none
    above: int  # the number of lines above the data
    first_rows: list[Row]  # of the data
    guess: Guess
    notes: list[str]

    def table(self, data: list[Data]) -> RawTable:
        """The parsed columns under their names, less the empty ones at the edges."""
        if not len(data[0]):
            raise InputError("The file has no rows of data, only a header or a line of text.")
        shown = [row + [""] * len(data) for row in self.first_rows[:SHOWN_ROWS]]
        columns = [
            RawColumn(name, data[place], shown=[row[place] for row in shown])
            for place, name in enumerate(self.names)
        ]
        for edge in (-1, 0):
            while len(columns) > 1 and not columns[edge].name and blanks(columns[edge].data).all():
                del columns[edge]
        if margins := len(data) - len(columns):
            self.notes.append(f"Skipped {counted(margins, 'empty column')} at the table's edge.")
        return RawTable(columns, [self.guess], self.notes)


class _Body:
    """What the rows of data look like, so that a row of names stands out."""

    def __init__(self, rows: list[Row]) -> None:
        lower = rows[min(len(rows) // 2, 30) :]
        self.width = median_high(len(row) for row in lower)
        self.reach = median_high(_reach(row) for row in lower if len(row) == self.width)
        self.filled = median_high(sum(map(bool, row)) for row in lower)
        self.last_cells = Counter(row[-1] for row in rows)
        self.quantities: list[int] = []
        repeating = []
        for index, column in zip(range(self.width), zip_longest(*lower, fillvalue=""), strict=False):
            cells = [cell for cell in column if cell.lower() not in notation.GAPS]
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
        return 2 * sum(map(bool, row)) > self.filled and len(row) >= self.reach - 1

    def is_words(self, row: Row) -> bool:
        """Whether it has words, and only words, where the data has numbers."""
        words, numbers, _, known = self._evidence(row)
        return words > known and not numbers

    def is_heading(self, row: Row) -> bool:
        words, numbers, novel, known = self._evidence(row)
        if len(row) > 2 and _counts_up(row) and self.last_cells[row[-1]] <= 1 and not known:
            return True
        if words + novel > known:
            return words >= len(numbers) or _in_order(numbers)  # columns may be named by year or wavelength
        return not numbers and not known

    def _evidence(self, row: Row) -> tuple[int, list[str], int, int]:
        """Its words and numbers in number columns; its new and known values in category columns."""
        cells = {index: cell for index, cell in enumerate(row) if cell.lower() not in notation.GAPS}
        in_numbers = [cells[index] for index in self.quantities if index in cells]
        numbers = [cell for cell in in_numbers if notation.is_quantity(cell)]
        seen = [counts[cells[index].lower()] for index, counts in self.categories.items() if index in cells]
        return len(in_numbers) - len(numbers), numbers, seen.count(1), len(seen) - seen.count(1)


def find_layout(head: dict[int, Row], choices: Choices) -> Layout:
    """The layout that a grid's first rows show. Each is under the number of its line, from 1."""
    limits.check_shape(0, max(map(_reach, head.values()), default=0))
    most = max(20, _HEAD_CELLS // max([1, *map(len, head.values())]))
    filled = [line for line, row in head.items() if "".join(row).strip()]
    if not filled:
        raise InputError("The file is empty: it has no rows.")
    if choices.header and choices.header not in filled:
        raise InputError(f"The option header names line {choices.header:,}, which is blank or not there.")
    lines = [line for line in filled if line >= (choices.header or 0)][:most]
    rows = {line: [cell.strip() for cell in head[line]] for line in lines}
    body = _Body(list(rows.values()))

    header, start = _find_header(rows, body, choices.header)
    if header:
        names, text = _fitted(rows[header], body), f"Line {header:,} names the columns."
        notable = not body.quantities or 2 * sum(map(notation.is_number, names)) >= len(names)
    else:
        names, text = [""] * body.width, "There is no header row, so the columns are numbered from 1."
        notable = True
    guess = Guess("header", str(header), text, choices.header is not None, notable=notable)
    notes = []
    if skipped := [head[line] for line in filled if line < start and line != header]:
        notes.append(skipped_note(skipped, "above") + " The option header names the header's line.")
    return Layout(names, header, start - 1, [rows[line] for line in lines if line >= start], guess, notes)


def _find_header(rows: dict[int, Row], body: _Body, chosen: int | None) -> tuple[int, int]:
    """The header's line, or 0, and the first line of data."""
    lines = list(rows)
    spanning = [line for line in lines if body.spans(rows[line])] or lines
    after_gap = [line for line in spanning[:10] if line - 1 not in rows and body.is_words(rows[line])]
    top = lines.index(chosen or (after_gap[-1] if after_gap else spanning[0]))
    while chosen is None and rows[lines[top]][0].startswith("#") and top + 1 < len(lines):
        if not body.is_heading(rows[lines[top + 1]]):
            break  # numpy writes its header as a comment
        top += 1

    if chosen == 0 or not (chosen or body.is_heading(rows[lines[top]])):
        titles = [
            line
            for line in lines[:top]
            if len(rows[line]) < body.width or (chosen is None and body.is_heading(rows[line]))
        ]
        return 0, lines[lines.index(titles[-1]) + 1] if titles else lines[0]
    end = top + 1
    while end < min(len(lines), top + 4) and body.is_words(rows[lines[end]]):  # units, or names under groups
        end += 1
    header = chosen or max(lines[top:end], key=lambda line: len(set(rows[line]) - {""}))
    return header, lines[end] if end < len(lines) else lines[-1] + 1


def is_footer(row: Row, recurs: Callable[[str], bool]) -> bool:
    """Whether a last row is a remark or totals. A word that other rows have too is a category."""
    first, *rest = [cell.strip() for cell in row if cell.strip()] or [""]
    is_remark = not rest and row[:1] != [""] and not notation.is_quantity(first)
    is_total = bool(_TOTAL.match(first)) and all(map(notation.is_quantity, rest))
    return not first or ((is_remark or is_total) and not recurs(first))


def skipped_note(rows: list[Row], where: str) -> str:
    return f"Skipped {counted(len(rows), 'row')} {where} the data, from {quoted(' '.join(rows[0]))}."


def _fitted(header: Row, body: _Body) -> Row:
    """The header's names, one for each column."""
    if header[0] == "#" and len(header) == body.width + 1:
        header = header[1:]
    if len(header) == body.reach - 1:  # R writes no name above its row names
        header = ["", *header]
    width = max(body.width, _reach(header))
    return [header[0].removeprefix("# "), *header[1:], *[""] * width][:width]


def _counts_up(row: Row) -> bool:
    """Whether it holds a data frame's default names: 0, 1, 2 and so on."""
    names = row[1:] if row[0] == "" else row
    return names[0] in ("0", "1") and names == [str(int(names[0]) + n) for n in range(len(names))]


def _in_order(numbers: list[str]) -> bool:
    steps = np.diff(notation.numbers(notation.tidied(numbers), "."))
    unlikely_by_chance = len(numbers) > 4 or (all(map(str.isdigit, numbers)) and (steps == 1).all())
    return bool(unlikely_by_chance and ((steps > 0).all() or (steps < 0).all()))


def _reach(row: Row) -> int:
    """The number of cells up to the last that is not blank."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)
