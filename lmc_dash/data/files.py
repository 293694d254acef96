"""The one way into a user's file. Its first bytes tell its format, whatever it is called."""

from collections.abc import Callable
from pathlib import Path

from lmc_dash.data import limits
from lmc_dash.data.table import Table, quoted
from lmc_dash.errors import InputError

DAMAGED = "The file is damaged or cut short. Save or copy it again."

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = (b"PAR1\x15",)
_MAT = (b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT")
_ARCHIVE = (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")


def read_file(path: Path, name: str) -> Table:
    """`name` is what the user calls the file. No message shows its path."""
    read = _reader(_signature(path, name))
    try:
        return read(name, path)
    except InputError:
        raise
    except MemoryError:
        raise InputError(
            "There is not enough memory to read the file: it is too large, or damaged."
        ) from None
    except Exception as error:  # each library fails on a damaged file in many ways of its own
        raise InputError(DAMAGED) from error


def is_packed(path: Path, name: str) -> bool:
    """Whether the file's size says little about the work of reading it."""
    return _signature(path, name).startswith(_WORKBOOK + _PARQUET + _MAT)


def _signature(path: Path, name: str) -> bytes:
    try:
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(16)
    except OSError as error:
        raise InputError(f"{quoted(name)} cannot be opened: {error.strerror}.") from None


def _reader(signature: bytes) -> Callable[[str, Path], Table]:
    """Each is imported only when needed, with the libraries behind it."""
    if signature.startswith(_ARCHIVE):
        raise InputError("The file is compressed. Unpack it first.")
    if signature.startswith(_WORKBOOK):
        from lmc_dash.data.workbooks import read_workbook as read
    elif signature.startswith(_PARQUET):
        from lmc_dash.data.frames import read_parquet as read
    elif signature.startswith(_MAT):
        from lmc_dash.data.arrays import read_mat as read
    else:
        from lmc_dash.data.text import read_text as read
    return read
