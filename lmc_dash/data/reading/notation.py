"""How people write numbers, dates and missing cells."""

import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

MISSING = {"?", "na", "n/a", "nan", "null", "<na>", "nat"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
NO_NUMBER = {"-", "--", "–", "—", ".", "..", "none", "missing"}  # missing among numbers, yet fair categories
SYMBOLS = re.compile(r" ?[$€£¥₹%] ?")
OTHER_MARK = {".": ",", ",": "."}


def _number_pattern(decimal: str) -> re.Pattern[str]:
    gap = f"[{OTHER_MARK[decimal]} '’]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{gap}\d{{2,3}})*{gap}\d{{3}})"
    digits = rf"(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?|inf|infinity)"
    return re.compile(rf"[-+]?{digits}|{digits}-|\({digits}\)", re.IGNORECASE | re.ASCII)


_NUMBER = {mark: _number_pattern(mark) for mark in ".,"}
_BARE = {mark: str.maketrans(mark, ".", f"{OTHER_MARK[mark]} '’()") for mark in ".,"}
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
_DATE = re.compile(
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}-\d\d$|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?[- ]{_MONTH}[- ,]+\d\d"
    rf"|{_MONTH} \d\d?,? \d{{4}}|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?i: [ap]m)?$"
)


def tidy(cell: str) -> str:
    """Without the differences that nobody can see."""
    if not cell.isascii():
        cell = re.sub("[\u200b\ufeff]", " ", unicodedata.normalize("NFKC", cell)).replace("−", "-")
    return " ".join(cell.split())


def number(cell: str, decimal: str) -> float:
    """The value of a tidy cell such as 1,234.5, $12, (12) or 12-. NaN if it is no number."""
    if not _NUMBER[decimal].fullmatch(cell) and not _NUMBER[decimal].fullmatch(cell := SYMBOLS.sub("", cell)):
        return math.nan
    value = float(cell.rstrip("-").translate(_BARE[decimal]))
    return -value if cell[-1] in "-)" else value


def marks_that_fit(cell: str) -> str:
    """The decimal marks under which the cell is a number: none, one or both."""
    return "".join(mark for mark in ".," if not math.isnan(number(tidy(cell[:100]), mark)))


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
