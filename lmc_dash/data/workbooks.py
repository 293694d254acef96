"""Excel workbooks."""

import zipfile
from dataclasses import replace
from itertools import islice
from pathlib import Path
from xml.parsers import expat

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from lmc_dash.data import limits
from lmc_dash.data.layout import HEAD_ROWS, find_layout, read_grid
from lmc_dash.data.table import Table, listed, quoted
from lmc_dash.errors import InputError

_BATCH_ROWS = 5000


def read_workbook(name: str, path: Path) -> Table:
    """The table on the visible sheet that holds the most data."""
    with path.open("rb") as file:
        if file.read(2) == b"PK":
            _check_expansion(path)
        file.seek(0)
        try:
            workbook = CalamineWorkbook.from_filelike(file)
        except PasswordError:
            raise InputError("The workbook is protected by a password. Save a copy without one.") from None
    titles = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    sheets = (workbook.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
    sheet = max(sheets, key=_amount_of_data)
    if not sheet.height:
        raise InputError("The workbook is empty: it has no rows.")

    layout = find_layout([[*map(_text, row)] for row in islice(sheet.iter_rows(), HEAD_ROWS)])
    rows, batches = islice(sheet.iter_rows(), layout.start, None), []
    schema = pa.schema([(str(index), pa.string()) for index in range(len(layout.names))])
    while batch := list(islice(rows, _BATCH_ROWS)):
        columns = [[_text(cell) or None for cell in column] for column in zip(*batch, strict=True)]
        batches.append(pa.record_batch(columns, schema))
    if others := [quoted(title) for title in titles if title != sheet.name]:
        note = f"Read the sheet {quoted(sheet.name)}, which holds the most data, and not {listed(others)}."
        layout = replace(layout, notes=(note, *layout.notes))
    return read_grid(name, replace(layout, mark=layout.mark or "."), pa.Table.from_batches(batches, schema))


def _amount_of_data(sheet: CalamineSheet) -> float:
    """About how many cells it has in rows of two or more: prose has one a row."""
    limits.check_sheet(sheet.height, sheet.width)
    filled = [len(row) - row.count("") for row in sheet.to_python(nrows=HEAD_ROWS)] or [0]
    return sheet.height * (sum(count for count in filled if count > 1) / len(filled) + 1e-6)


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 might be read as 1234


def _check_expansion(path: Path) -> None:
    """Refuse a small file that would fill the memory: the reader lays out every cell of a sheet at once."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                "This is a zip archive, not an Excel workbook. Unpack it, or save it as xlsx or CSV."
            )
        limits.check_unpacked(sum(part.file_size for part in archive.infolist()), limits.MAX_WORKBOOK_BYTES)
        string_lengths: list[int] = []
        for part in sorted(archive.namelist(), key=lambda part: "sharedstrings" not in part.lower()):
            if part.lower().endswith(".xml"):
                with archive.open(part) as xml:
                    _Survey(string_lengths).parser.ParseFile(xml)


class _Survey:
    """Follows one XML part, and raises once its cells or their shared strings pass a limit."""

    def __init__(self, string_lengths: list[int]) -> None:
        self.string_lengths = string_lengths
        self.row = self.column = self.rows = self.columns = self.characters = 0
        self.cell: dict[str, str] = {}
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._element

    def _element(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self.cell, self.column = attributes, self.column + 1
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                self.row, self.column = int(place[len(letters) :] or self.row), 0
                for letter in letters.upper():
                    self.column = 26 * self.column + ord(letter) - 64
            self.parser.CharacterDataHandler = None
        elif tag in ("v", "is"):  # a cell with a format and no value takes no room
            if self.row > self.rows or self.column > self.columns:
                self.rows, self.columns = max(self.rows, self.row), max(self.columns, self.column)
                limits.check_sheet(self.rows, self.columns)
            if self.cell.get("t") == "s":
                self.parser.CharacterDataHandler = self._use_string
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "si":
            self.string_lengths.append(0)
            self.parser.CharacterDataHandler = self._grow_string

    def _grow_string(self, text: str) -> None:
        self.string_lengths[-1] += len(text)

    def _use_string(self, index: str) -> None:
        if index.strip():
            self.characters += self.string_lengths[int(index)]
            limits.check_unpacked(self.characters, limits.MAX_WORKBOOK_BYTES)
