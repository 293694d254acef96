"""The one way into a user's file. Its first bytes tell its format, whatever it is called."""

import gzip
import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath

from lmc_dash.data import limits
from lmc_dash.data.choices import Choices
from lmc_dash.data.reading.columns import understand
from lmc_dash.data.reading.raw import FORMATS, RawTable, blaming_the_file
from lmc_dash.data.table import Guess, Table
from lmc_dash.data.words import find_name, listed, quoted
from lmc_dash.errors import InputError

SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".all-data", ".arff", ".parquet", ".mat"}
SUFFIXES |= {".xlsx", ".xlsm", ".xls", ".ods"}
ARCHIVE_SUFFIXES = {".gz", ".zip"}

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "zip": rb"PK\x03\x04",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    # Version 4 has no signature, only the sizes and the name of its first matrix.
    "mat": rb"MATLAB \d\.\d MAT|(..\0\0|\0\0..).{8}\0{4}(.\0\0\0|\0\0\0.)[A-Za-z]",
    "other archive": rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
}


def read_file(path: Path, name: str, choices: Choices) -> Table:
    """`name` is what the user calls the file. No message shows its path."""
    raw = _parse(_first_bytes(path, name, limits.MAX_BYTES), choices)
    usual = "A blank, ?, NA, null, a spreadsheet's error and their like mean missing."
    if choices.missing:
        words = listed(map(quoted, choices.missing))
        raw.guesses.append(Guess("missing", ", ".join(choices.missing), f"{words} mean missing.", True))
    elif any(column.type == "text" for column in raw.columns):
        raw.guesses.append(Guess("missing", "?, NA, null, …", usual))
    return understand(name, raw, choices)


def is_text(path: Path, name: str) -> bool:
    """If not, the file's size says little about the work of reading it."""
    return _format(_first_bytes(path, name, 32)) == "text"


def _first_bytes(path: Path, name: str, count: int) -> bytes:
    try:
        limits.check_bytes(size := path.stat().st_size)
        with path.open("rb") as file:
            return file.read(min(count, size))
    except OSError as error:
        raise InputError(f"{quoted(name)} cannot be opened: {error.strerror}.") from None


def _format(content: bytes) -> str:
    return next((name for name, start in _SIGNATURES.items() if re.match(start, content, re.DOTALL)), "text")


def _parse(content: bytes, choices: Choices, unpacked: bool = False) -> RawTable:
    kind = _format(content)
    if kind == "zip":
        with blaming_the_file():
            archive = zipfile.ZipFile(io.BytesIO(content))
        if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()):
            limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
            kind = "workbook"
        elif not unpacked:
            return _parse_member(archive, choices)
    if kind == "gzip" and not unpacked:
        with blaming_the_file():
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.MAX_UNPACKED_BYTES + 1)
        limits.check_unpacked(len(content))
        return _parse(content, choices, unpacked=True)

    # Each reader is imported only when it is needed, with the library behind it.
    if kind == "text":
        from lmc_dash.data.reading.text import read_text as read
    elif kind == "workbook":
        from lmc_dash.data.reading.workbooks import read_workbook as read
    elif kind == "parquet":
        from lmc_dash.data.reading.parquet import read_parquet as read
    elif kind == "mat":
        from lmc_dash.data.reading.arrays import read_mat as read
    else:
        raise InputError("The file is compressed twice, or not as .gz or .zip. Unpack it first.")
    return read(content, choices)


def _parse_member(archive: zipfile.ZipFile, choices: Choices) -> RawTable:
    """The chosen file of an archive, or else its largest table."""
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", name)]
    tables = [name for name in names if PurePosixPath(name).suffix.lower() in SUFFIXES]
    if len(names) == 1 or (len(tables) == 1 and choices.sheet not in names and ".xls" in tables[0]):
        name = (tables or names)[0]  # which leaves `sheet` free to name a sheet inside it
    elif choices.sheet:
        name = find_name(choices.sheet, names, "file in the archive called")
    elif tables:
        name = max(tables, key=lambda each: archive.getinfo(each).file_size)
    else:
        raise InputError(
            f"No file in this archive is named like a table. It holds {listed(map(quoted, names))}. "
            f"Name one with the option sheet, or save the table as {FORMATS}."
        )
    member = archive.getinfo(name)
    if member.flag_bits & 1:
        raise InputError("The archive is protected by a password. Unpack it first.")
    limits.check_unpacked(member.file_size)
    with blaming_the_file():
        content = archive.read(member)
    is_alone = len(tables) <= 1 and choices.sheet != name
    table = _parse(content, choices if is_alone else replace(choices, sheet=None), unpacked=True)
    inner = [guess for guess in table.guesses if guess.option == "sheet"]
    if not (is_alone and inner):
        text = " ".join([f"Read {quoted(name)} from the archive.", *(guess.text for guess in inner)])
        guess = Guess("sheet", name, text, bool(choices.sheet), tuple(names), notable=len(tables) > 1)
        table.guesses = [guess, *(each for each in table.guesses if each not in inner)]
    return table
