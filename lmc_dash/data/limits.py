"""How large a user's table may be."""

from lmc_dash.errors import InputError

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000  # of a Parquet file, once its compression is undone
MAX_WORKBOOK_BYTES = 250_000_000  # of a workbook's XML, and of the text in a sheet
MAX_READING_BYTES = 2_000_000_000  # of memory, for a server to read a workbook, Parquet or .mat file
MAX_ROWS = 1_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 50_000_000
MAX_SHEET_CELLS = 10_000_000  # blank ones too, which cost as much memory as any


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is larger than the limit of {MAX_BYTES / 1e6:,.0f} MB. Use a sample of its rows."
        )


def check_unpacked(size: int, limit: int = MAX_UNPACKED_BYTES) -> None:
    if size > limit:
        raise InputError(
            f"The file unpacks to more than the limit of {limit / 1e6:,.0f} MB. Use a sample of its rows."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, noun, fix in (
        (columns, MAX_COLUMNS, "columns", "Keep fewer columns."),
        (rows, MAX_ROWS, "rows", "Use a sample of its rows."),
        (rows * columns, MAX_CELLS, "cells", "Use a sample of its rows, or fewer columns."),
    ):
        if count > limit:
            raise InputError(f"The table has more than the limit of {limit:,} {noun}. {fix}")


def check_sheet(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS or rows > MAX_ROWS + 1 or columns > MAX_COLUMNS:
        raise InputError(
            f"A sheet reaches row {rows:,} and column {columns:,}, past the limit of {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns or {MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
        )
