"""Text whose header declares each column's type: Weka's ARFF and Orange's .tab."""

import re

from lmc_dash.data import limits
from lmc_dash.data.reading.dates import in_format
from lmc_dash.data.reading.delimited import NUMBERS, TEXT, Dialect, Grid, parse
from lmc_dash.data.reading.raw import Cells, RawColumn, RawTable, Type
from lmc_dash.data.table import SHOWN_ROWS
from lmc_dash.data.words import quoted
from lmc_dash.errors import InputError

_QUOTED = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\""""
_ATTRIBUTE = re.compile(rf"(?im)^\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w*)[ \t]*({_QUOTED}|[^\s%]*)")
_ARFF_TYPES: dict[str, Type] = {
    "numeric": "number", "real": "number", "integer": "number",
    "{": "category", "string": "category", "date": "date",
}  # fmt: skip
_JAVA_DATE = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d",
    "EEE": "%a", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f",
    "a": "%p", "Z": "%z", "XXX": "%z",
}  # fmt: skip
_ORANGE_TYPES: dict[str, Type] = {
    "c": "number", "continuous": "number", "t": "text", "time": "text",
    "d": "category", "discrete": "category", "s": "category", "string": "category", "text": "category",
}  # fmt: skip
_ORANGE_ROLE = re.compile(r"(?:(?:class|meta|ignore|weight|[cmiw]|\S+=\S*)(?: +|$))*")


def read_arff(text: bytes) -> RawTable:
    header, *rest = re.split(rb"(?im)^[ \t]*@data\b.*", text, maxsplit=1)
    attributes = _ATTRIBUTE.findall(header.decode(errors="replace"))
    if not rest or not attributes:
        raise InputError("This ARFF file lacks its @attribute lines or its @data line.")
    for name, kind, _ in attributes:
        if kind.lower() not in _ARFF_TYPES:
            raise InputError(
                f"The attribute {quoted(name)} is of the type {quoted(kind)}, which no table holds."
            )
    body, weighted = rest[0], 0
    if b'"' in body or b"%" in body:
        body = re.sub(rf"(?<![^\s,])(?:{_QUOTED})|%.*".encode(), _in_apostrophes, body)
    if re.match(rb"\s*\{", body):
        raise InputError("This ARFF file is sparse. Save it in the dense form, or as CSV.")
    if b"}" in body:
        body, weighted = re.subn(rb"(?m)[, \t]\{[ \d.eE+-]+\}[ \t]*$", b"", body)

    first_row = re.sub(_QUOTED.encode(), b"", body[:100_000]).strip().partition(b"\n")[0]
    dialect = Dialect(",", "'", "\\") if b"," in first_row else Dialect(" ", "'", "\\", aligned=True)
    columns = [(_unquoted(name), _ARFF_TYPES[kind.lower()]) for name, kind, _ in attributes]
    table = _read(b"\n" * header.count(b"\n") + body, dialect, 0, columns, ["?"])
    for column, (_, _, pattern) in zip(table.columns, attributes, strict=True):
        if column.type == "date" and isinstance(column.data, Cells):
            _read_dates(column, column.data, _unquoted(pattern))
    if weighted:
        table.notes.append("The file gives its rows weights, which are not used: each row counts once.")
    return table


def _in_apostrophes(found: re.Match[bytes]) -> bytes:
    """ARFF has two kinds of quote and comments after a row. pandas takes one kind, and none."""
    token = found[0]
    if token.startswith(b'"'):
        return b"'" + re.sub(rb"(\\.)|'", lambda part: part[1] or rb"\'", token[1:-1]) + b"'"
    return b"" if token.startswith(b"%") else token


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token.startswith(("'", '"')) else token


def _read_dates(column: RawColumn, cells: Cells, pattern: str) -> None:
    """Java's pattern as a strptime format. One that has no such twin leaves the column to the usual rules."""
    tokens = [found[0] for found in re.finditer(r"'[^']*'|([A-Za-z])\1*|.", pattern.replace("%", "%%"))]
    if any(token.isalpha() and token not in _JAVA_DATE for token in tokens):
        column.type = "text"
        return
    form = "".join(_JAVA_DATE.get(token, token.strip("'")) for token in tokens) or "ISO8601"
    column.shown = cells[:SHOWN_ROWS].tolist()
    column.data = in_format(cells.texts.tolist(), form)[cells.places]


def is_orange(head: str) -> bool:
    """Whether the second and third lines are Orange's types and roles. A type may list its values."""
    _, types, roles = _orange_header(head)
    named = [kind in _ORANGE_TYPES for kind in types if kind and " " not in kind]
    has_roles = all(map(_ORANGE_ROLE.fullmatch, roles))
    # Three rows of one-letter categories could pass for all that, but would leave no role blank.
    is_plain = "" in roles or len(roles) < len(types) or "class" in roles
    return len(types) > 1 and all(named) and has_roles and is_plain and (any(named) or "class" in roles)


def _orange_header(head: str) -> list[list[str]]:
    return [[cell.strip(' "') for cell in line.split("\t")] for line in [*head.split("\n", 3), "", ""][:3]]


def read_orange(text: bytes, head: str) -> RawTable:
    names, types, roles = _orange_header(head)
    types, roles = (row + [""] * len(names) for row in (types, roles))
    columns: list[tuple[str, Type]] = [
        (name, _ORANGE_TYPES.get(kind, "category" if kind else "text"))
        for name, kind in zip(names, types, strict=False)
    ]
    table = _read(text, Dialect("\t"), 3, columns, ["?", "~", "nan"])
    for place, column in enumerate(table.columns):
        flags = set(roles[place].split())
        if flags & {"class", "c"}:
            table.target = place
        elif flags & {"meta", "m", "ignore", "i", "weight", "w"}:
            column.doubt = "declared by the file not to be a feature"
    return table


def _read(
    text: bytes, dialect: Dialect, above: int, columns: list[tuple[str, Type]], gaps: list[str]
) -> RawTable:
    limits.check_shape(0, len(columns))
    dtypes = [NUMBERS if kind == "number" else TEXT for _, kind in columns]
    data, notes = parse(text, dialect, above, Grid(dtypes, ".", gaps, gaps))
    if not len(data[0]):
        raise InputError("The file has no rows of data, only a header.")
    return RawTable(
        [RawColumn(name, cells, kind) for (name, kind), cells in zip(columns, data, strict=True)], notes=notes
    )
