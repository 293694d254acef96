"""How people write numbers, dates and missing cells. The patterns suit both Python's re and Arrow's RE2."""

import re
from collections.abc import Iterable
from itertools import islice

MISSING = {
    "",
    "?",
    "na",
    "n/a",
    "nan",
    "null",
    "<na>",
    "nat",
    "#n/a",
    "#div/0!",
    "#value!",
    "#ref!",
    "#name?",
}
MISSING |= {"#num!", "#null!"}
NO_NUMBER = {"-", "--", "–", "—", ".", "..", "none", "missing"}  # missing among numbers, yet fair categories

SYMBOLS = r" ?[$€£¥₹%] ?"


def _number(decimal: str, thousands: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{2,3}})*[{thousands} '’]\d{{3}})"
    digits = rf"(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))"
    return rf"^(?:[-+]?{digits}|{digits}-|\({digits}\))$"


POINT_NUMBER = _number(".", ",")
COMMA_NUMBER = _number(",", ".")
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
DATE = (
    rf"^(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}-\d\d$|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?[- ]{_MONTH}[- ,]+\d\d"
    rf"|{_MONTH} \d\d?,? \d{{4}}|\d\d?:\d\d(?::\d\d)?$)"
)

_point, _comma, _date, _symbols = map(re.compile, (POINT_NUMBER, COMMA_NUMBER, DATE, SYMBOLS))


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING or cell.lower() in NO_NUMBER


def is_number(cell: str) -> bool:
    bare = _bare(cell)
    return bool(_point.match(bare) or _comma.match(bare))


def is_date(cell: str) -> bool:
    return bool(_date.match(cell))


def is_quantity(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of these cells use, going by those that can be read in only one way."""
    marked = islice((_bare(cell) for cell in cells if "." in cell or "," in cell), 2000)
    votes = sum(bool(_point.match(cell)) - bool(_comma.match(cell)) for cell in marked)
    return "." if votes > 0 else "," if votes < 0 else None


def _bare(cell: str) -> str:
    return _symbols.sub("", " ".join(cell[:100].split()).replace("−", "-"))
