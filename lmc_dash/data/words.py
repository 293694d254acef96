"""Users' text and numbers, as they appear in a message."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from lmc_dash.errors import InputError


def number_text(value: float) -> str:
    return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")


def folded(text: str) -> str:
    """The same for all spellings that differ only in case, padding or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def short(text: str, length: int = 40) -> str:
    """A user's text on one line of a message."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * length]).split())
    return line if len(line) <= length else line[: length - 1] + "…"


def quoted(text: str) -> str:
    return f"“{short(text)}”"


def listed(items: Iterable[str], most: int = 5) -> str:
    shown = list(items)
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: float, noun: str) -> str:
    return f"{count:,.15g} {noun}{'' if count == 1 else 's'}"


def find_name(given: str | int, names: Sequence[str], noun: str = "column") -> str:
    """The one of `names` that a user means: by its spelling, in any case, or by its number from 1."""
    given = str(given)
    if given in names:
        return given
    by_spelling = {folded(name): name for name in reversed(names)}
    if folded(given) in by_spelling:
        return by_spelling[folded(given)]
    if given.isdecimal() and len(given) < 9 and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    near = get_close_matches(folded(given)[:120], by_spelling, n=1)
    if near and not given.isdecimal():
        hint = f"Did you mean {quoted(by_spelling[near[0]])}?"
    else:
        hint = f"Give a number from 1 to {len(names):,}, or a name: {listed(map(quoted, names), 12)}."
    raise InputError(f"There is no {noun} {quoted(given)}. {hint}")
