"""How people write numbers, dates and missing cells."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

import numpy as np

MISSING = {"?", "na", "n/a", "nan", "null", "<na>", "nat"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
NO_NUMBER = {"-", "--", "–", "—", ".", "..", "none", "missing"}  # missing among numbers, yet fair categories
GAPS = {"", *MISSING, *NO_NUMBER}
SYMBOLS = re.compile(r"[$€£¥₹%] ?| [$€£¥₹%]")
OTHER_MARK = {".": ",", ",": "."}
_LOOKALIKES = str.maketrans("\u200b\ufeff−", "  -")


def _number_pattern(decimal: str) -> str:
    gap = f"[{OTHER_MARK[decimal]} '’]"
    whole = rf"(?:[1-9]\d{{0,2}}(?:{gap}\d{{2,3}})*{gap}\d{{3}}|\d+)"
    digits = rf"(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))"
    return rf"(?:[-+]?{digits}|{digits}-|\({digits}\))"


_NUMBER = re.compile(rf"-?\d+(?:\.\d+)?|{_number_pattern('.')}|{_number_pattern(',')}", re.ASCII)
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


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark under which more of these cells are numbers."""
    marked = list(islice((cell[:100] for cell in cells if "." in cell or "," in cell), 2000))
    text = SYMBOLS.sub("", "\n".join(["", *tidied(marked)]))
    misfits = {mark: len(_NOT_NUMBER[mark].findall(text)) for mark in ".,"}
    return None if misfits["."] == misfits[","] else min(misfits, key=misfits.__getitem__)


def is_number(cell: str) -> bool:
    """Under either decimal mark."""
    return bool(_NUMBER.fullmatch(cell[:100]) or _NUMBER.fullmatch(SYMBOLS.sub("", tidied([cell[:100]])[0])))


def is_date(cell: str) -> bool:
    return bool(_DATE.match(cell))


def is_quantity(cell: str) -> bool:
    return is_number(cell) or is_date(cell)
