"""Excel and OpenDocument workbooks."""

import io
import re
from itertools import islice

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from lmc_dash.data import limits
from lmc_dash.data.choices import Choices
from lmc_dash.data.reading import notation
from lmc_dash.data.reading.layout import FOOTER_ROWS, HEAD_ROWS, Row, find_layout, is_footer, skipped_note
from lmc_dash.data.reading.raw import Cells, RawTable, blaming_the_file, cell_text
from lmc_dash.data.table import Guess
from lmc_dash.data.words import counted, find_name, listed, quoted
from lmc_dash.errors import InputError


def read_workbook(content: bytes, choices: Choices) -> RawTable:
    """The table on the chosen sheet, or else on the visible one that holds the most data."""
    with blaming_the_file():
        try:
            workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        except PasswordError:
            raise InputError("The workbook is protected by a password. Save a copy without one.") from None
    titles = workbook.sheet_names
    visible = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    wanted = [find_name(choices.sheet, titles, "sheet")] if choices.sheet else visible or titles
    sheet = max((_sheet(workbook, title) for title in wanted), key=_amount_of_data)
    if not sheet.start:
        raise InputError(f"The sheet {quoted(sheet.name)} is empty: it has no rows.")

    table = _read_rows(sheet.to_python(), sheet.start[0], choices)
    others = [quoted(title) for title in visible if title != sheet.name]
    text = f"Read the sheet {quoted(sheet.name)}" + (f", and not {listed(others)}." if others else ".")
    guess = Guess("sheet", sheet.name, text, bool(choices.sheet), tuple(titles), notable=bool(others))
    table.guesses.insert(0, guess)
    return table


def _sheet(workbook: CalamineWorkbook, title: str) -> CalamineSheet:
    with blaming_the_file():
        try:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
        except CalamineError as error:
            if asked := re.search(r"Cell limit exceeded \((\d+)", str(error)):
                limits.check_sheet(int(asked[1]))
            raise
    limits.check_sheet(sheet.height * sheet.width)
    return sheet


def _amount_of_data(sheet: CalamineSheet) -> float:
    """About how many cells it has in rows of two or more: prose has one a row."""
    filled = [len(row) - row.count("") for row in sheet.to_python(nrows=HEAD_ROWS)] or [0]
    return sheet.height * (sum(count for count in filled if count > 1) / len(filled) + 1e-6)


def _read_rows(rows: list[list], offset: int, choices: Choices) -> RawTable:
    """`offset` is the number of blank rows above these, so that `header` counts as the sheet does."""
    head = islice(enumerate(rows, offset + 1), (choices.header or 0) + HEAD_ROWS)
    layout = find_layout({line: _texts(row) for line, row in head}, choices)
    header = rows[layout.header - offset - 1] if layout.header else None
    rows = rows[layout.above - offset :]
    if repeats := rows.count(header):  # type: ignore[arg-type]
        layout.notes.append(f"Skipped {counted(repeats, 'repeat')} of the header row.")
    rows = [row for row in rows if row != header and row.count("") < len(row)]
    footer: list[Row] = []
    while rows and len(footer) < FOOTER_ROWS:
        if not is_footer(_texts(rows[-1]), lambda word: any(word in row for row in rows[:-1])):
            break
        footer.insert(0, _texts(rows.pop()))
    if footer:
        layout.notes.append(skipped_note(footer, "below"))

    limits.check_shape(len(rows), len(layout.names))
    table = layout.table([_column([row[place] for row in rows]) for place in range(len(layout.names))])
    typed = (cell for row in rows[:HEAD_ROWS] for cell in row if isinstance(cell, str))
    table.decimal = notation.decimal_mark(typed) or "."
    return table


def _column(cells: list) -> np.ndarray | Cells:
    if set(map(type, cells)) <= {float, int}:
        return np.array(cells, float)
    return Cells.of(np.array(_texts(cells), object))


def _texts(row: list) -> Row:
    return [*map(cell_text, row)]
