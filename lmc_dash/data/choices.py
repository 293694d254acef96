"""What a user may decide about their own table. One name serves as keyword, flag and link parameter."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from lmc_dash.errors import InputError


@dataclass(frozen=True)
class Option:
    label: str
    metavar: str
    help: str
    repeatable: bool = False
    suggestions: tuple[str, ...] = ()  # the usual values, for a control to offer


OPTIONS: dict[str, Option] = {
    "target": Option("Target", "COLUMN", "the column to predict: its name, or its number from 1"),
    "positive": Option("Positive class", "CLASS", "the class to set against the rest"),
    "drop": Option("Leave out", "COLUMN", "leave a column out", repeatable=True),
    "keep": Option("Put back", "COLUMN", "use a column that is left out by default", repeatable=True),
    "sheet": Option("Sheet", "NAME", "a workbook's sheet, or a file in an archive"),
    "header": Option("Header line", "LINE", "the line that names the columns, from 1; 0 for none"),
    "separator": Option(
        "Separator",
        "MARK",
        "what parts the cells: one character, tab or space",
        suggestions=(",", ";", "tab", "|", "space"),
    ),
    "decimal": Option("Decimal mark", "MARK", "the decimal mark: a point or a comma", suggestions=(".", ",")),
    "encoding": Option(
        "Encoding",
        "NAME",
        "the text's encoding, such as utf-8 or cp1250",
        suggestions=("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "shift-jis", "gb18030"),
    ),
    "missing": Option(
        "Missing", "WORD", "a word that means missing, in place of the usual list", repeatable=True
    ),
    "number": Option("Numbers", "COLUMN", "read a column as numbers", repeatable=True),
    "category": Option("Categories", "COLUMN", "read a column as categories, as spelt", repeatable=True),
}

_SEPARATOR_NAMES = {"\t": "tab", "\\t": "tab", " ": "space", "\\s+": "space", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class Choices:
    """A column is given by its name or by its number, counted from 1. None leaves a choice to the reader."""

    target: str | int | None = None
    positive: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    sheet: str | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: tuple[str, ...] = ()
    number: tuple[str, ...] = ()
    category: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # One spelling for each choice, so that equal choices share a link and a cache entry.
        for name, option in OPTIONS.items():
            given = getattr(self, name)
            object.__setattr__(self, name, _several(given) if option.repeatable else _single(name, given))

    @classmethod
    def from_query(cls, pairs: Iterable[tuple[str, str]]) -> "Choices":
        """The choices among a link's parameters. Other parameters are passed over."""
        given: dict = {}
        for name, value in pairs:
            if name in OPTIONS:
                given[name] = (*given.get(name, ()), value) if OPTIONS[name].repeatable else value
        return cls(**given)

    def to_query(self) -> list[tuple[str, str]]:
        pairs = []
        for name, option in OPTIONS.items():
            given = getattr(self, name)
            pairs += [
                (name, str(each)) for each in (given if option.repeatable else [given]) if each is not None
            ]
        return pairs

    def for_reading(self) -> "Choices":
        """Only the choices that change how cells are read. Tables that agree in these share their columns."""
        return replace(self, target=None, positive=None, drop=(), keep=())


def _several(given: object) -> tuple[str, ...]:
    values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return tuple(sorted({str(each).strip() for each in values if each is not None} - {""}))


def _single(name: str, given: object) -> str | int | None:
    text = "" if given is None else str(given)
    text = (_SEPARATOR_NAMES.get(text, text) if name == "separator" else text).strip()
    if not text:
        return None
    if name == "header":
        _require(
            text.isdecimal() and len(text) < 5, name, text, "a line's number, from 1 to 9999, or 0 for none"
        )
        return int(text)
    if name == "separator":
        is_mark = len(text) == 1 and text.isascii() and text != '"'
        _require(is_mark or text in ("tab", "space"), name, text, "one ASCII character, tab or space")
    if name == "decimal":
        _require(text in (".", ","), name, text, "a point or a comma")
    if name == "encoding":
        _require(_is_encoding(text), name, text, "a name such as utf-8, cp1250 or shift-jis")
        return text.lower()
    return text


def _is_encoding(name: str) -> bool:
    try:
        b"text".decode(name, "replace")
    except (LookupError, ValueError):
        return False
    return True


def _require(holds: bool, name: str, given: str, expected: str) -> None:
    if not holds:
        raise InputError(f"The option {name} must be {expected}, not “{given[:40]}”.")


NO_CHOICES = Choices()
