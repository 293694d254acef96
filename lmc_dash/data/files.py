"""The one way into a user's file. Its first bytes tell its format, whatever it is called."""

from pathlib import Path

from lmc_dash.data import limits
from lmc_dash.data.table import Table, quoted
from lmc_dash.errors import InputError

_ARCHIVES = (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")


def read_file(path: Path, name: str) -> Table:
    """`name` is what the user calls the file. No message shows its path."""
    try:
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            signature = file.read(16)
    except OSError as error:
        raise InputError(f"{quoted(name)} cannot be opened: {error.strerror}.") from None
    if signature.startswith(_ARCHIVES):
        raise InputError("The file is compressed. Unpack it first.")

    if signature.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from lmc_dash.data.workbooks import read_workbook as read

        kind = "an Excel workbook"
    elif signature.startswith(b"PAR1\x15"):
        from lmc_dash.data.frames import read_parquet as read

        kind = "a Parquet file"
    elif signature.startswith((b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT")):
        from lmc_dash.data.arrays import read_mat as read

        kind = "a .mat file"
    else:
        from lmc_dash.data.text import read_text as read

        kind = "a table of text"
    try:
        return read(name, path)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library fails on a damaged file in many ways of its own
        raise InputError(
            f"The file begins like {kind}, but it is damaged or cut short. Save or copy it again."
        ) from error
