"""How people write numbers, dates and missing cells."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

import numpy as np

MISSING = {"?", "na", "n/a", "nan", "null", "<na>", "nat"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
NO_NUMBER = {"-", "--", "–", "—", ".", "..", "none", "missing"}  # missing among numbers, yet fair categories
SYMBOLS = re.compile(r"[$€£¥₹%] ?| [$€£¥₹%]")
OTHER_MARK = {".": ",", ",": "."}
_LOOKALIKES = str.maketrans("\u200b\ufeff−", "  -")


def _number_pattern(decimal: str) -> str:
    gap = f"[{OTHER_MARK[decimal]} '’]"
    whole = rf"(?:[1-9]\d{{0,2}}(?:{gap}\d{{2,3}})*{gap}\d{{3}}|\d+)"
    digits = rf"(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))"
    return rf"(?:[-+]?{digits}|{digits}-|\({digits}\))"


_NUMBER = {mark: re.compile(_number_pattern(mark), re.ASCII) for mark in ".,"}
_NOT_NUMBER = {mark: re.compile(rf"\n(?!{_number_pattern(mark)}(?:\n|\Z)).*", re.ASCII) for mark in ".,"}
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
_DATE = re.compile(
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}-\d\d$|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?[- ]{_MONTH}[- ,]+\d\d"
    rf"|{_MONTH} \d\d?,? \d{{4}}|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?i: [ap]m)?$"
)


def tidied(cells: list[str]) -> list[str]:
    """The cells without the differences that nobody can see."""
    text = " ".join(["|", *filter(None, cells), "|"])
    if not text.isascii():
        cells = [unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES) for cell in cells]
    elif text.isprintable() and "  " not in text:
        return cells
    return [" ".join(cell.split()) for cell in cells]


def numbers(cells: list[str], decimal: str) -> np.ndarray:
    """The values of tidy cells such as 1,234.5, $12, (12) or 12-, and NaN for others. One pass reads all."""
    text = _NOT_NUMBER[decimal].sub("\nnan", SYMBOLS.sub("", "\n".join(["", *cells])))
    if ")" in text or "-\n" in text + "\n":
        text = re.sub(r"(?m)^\(?(.*)[-)]$", r"-\1", text)
    bare = str.maketrans(decimal, ".", f"{OTHER_MARK[decimal]} '’")
    return np.array(text.translate(bare).split("\n")[1:], float)


def marks_that_fit(cell: str) -> str:
    """The decimal marks under which the cell is a number: none, one or both."""
    bare = cell if cell.isdecimal() else SYMBOLS.sub("", tidied([cell[:100]])[0])
    return "".join([mark for mark in ".," if _NUMBER[mark].fullmatch(bare)])


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of these cells use, going by those that can be read in only one way."""
    fits = [marks_that_fit(cell) for cell in islice((c for c in cells if "." in c or "," in c), 2000)]
    votes = fits.count(".") - fits.count(",")
    return "." if votes > 0 else "," if votes < 0 else None


def is_missing(cell: str) -> bool:
    return not cell or cell.lower() in MISSING or cell.lower() in NO_NUMBER


def is_number(cell: str) -> bool:
    return bool(marks_that_fit(cell))


def is_date(cell: str) -> bool:
    return bool(_DATE.match(cell))


def is_quantity(cell: str) -> bool:
    return is_number(cell) or is_date(cell)
