"""How large a user's table may be."""

from lmc_dash.errors import InputError

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 250_000_000  # of a workbook's XML, or of the table in an archive
MAX_READING_BYTES = 2_000_000_000  # of memory, to read any file that is not plain text
MAX_ROWS = 1_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 50_000_000
MAX_SHEET_CELLS = 10_000_000  # blank ones too, which cost as much memory as any


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is larger than the limit of {MAX_BYTES / 1e6:,.0f} MB. Use a sample of its rows."
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e6:,.0f} MB. "
            "Use a sample of its rows."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, noun, fix in (
        (columns, MAX_COLUMNS, "columns", "Keep fewer columns."),
        (rows, MAX_ROWS, "rows", "Use a sample of its rows."),
        (rows * columns, MAX_CELLS, "cells", "Use a sample of its rows, or fewer columns."),
    ):
        if count > limit:
            raise InputError(f"The table has more than the limit of {limit:,} {noun}. {fix}")


def check_sheet(cells: int) -> None:
    if cells > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet spans {cells:,} cells, more than the limit of {MAX_SHEET_CELLS:,}. "
            "Delete stray cells far from the table, or save it as CSV."
        )
