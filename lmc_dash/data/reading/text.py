"""Tables in text: their encoding, separator and decimal mark."""

import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import chardet

from lmc_dash.data.choices import Choices
from lmc_dash.data.reading import declared, notation
from lmc_dash.data.reading.columns import distinct_names
from lmc_dash.data.reading.delimited import NUMBERS, TEXT, Dialect, Grid, parse
from lmc_dash.data.reading.layout import (
    FOOTER_ROWS,
    HEAD_ROWS,
    Layout,
    Row,
    find_layout,
    is_footer,
    skipped_note,
)
from lmc_dash.data.reading.raw import FORMATS, RawTable
from lmc_dash.data.table import Guess
from lmc_dash.data.words import counted, find_name
from lmc_dash.errors import InputError

_HEAD_BYTES = 2_000_000
# No detector can tell code pages apart on a few accents, so the others are left to the option.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SEPARATORS = {"tab": "\t", "space": " "}


def read_text(content: bytes, choices: Choices) -> RawTable:
    text, encoding = _as_utf8(content, choices.encoding)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head = text[:_HEAD_BYTES].decode(errors="ignore")
    if re.match(r"\s*(<[?!][^>]*>\s*)*<svg", head):
        raise InputError(f"This is a picture, not a table. Save the table as {FORMATS}.")
    if re.match(r"""\s*(\[\s*[\[{]|\{\s*"|<(!doctype|\?xml|html|table))""", head, re.IGNORECASE):
        raise InputError(f"This is JSON, XML or a web page, not a table. Save the table as {FORMATS}.")
    if re.search(r"^[ \t]*@relation\b", head, re.IGNORECASE | re.MULTILINE):
        table = declared.read_arff(text)
    elif choices.header is None and declared.is_orange(head):
        table = declared.read_orange(text, head)
    else:
        table = _read_delimited(text, head, choices)
    table.guesses.append(encoding)
    return table


def _as_utf8(content: bytes, chosen: str | None) -> tuple[bytes, Guess]:
    # ASCII fits every encoding, so a head of nothing else is no evidence about the rest.
    evidence = len(content) if content[:_HEAD_BYTES].isascii() and not content.isascii() else _HEAD_BYTES
    name = chosen or chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=evidence)["encoding"]
    if name is None:
        raise InputError(f"This is a picture or another binary file. Save the table as {FORMATS}.")
    name = name.lower() if chosen or name != "ascii" else "utf-8"
    if name != "utf-8":
        content = content.decode(name, "backslashreplace").encode(errors="backslashreplace")
    is_unicode = name.startswith("utf")
    text = f"The text is {name}." if is_unicode else f"The text is not Unicode, and was read as {name}."
    guess = Guess("encoding", name, text, bool(chosen), notable=not is_unicode)
    return content.removeprefix("\ufeff".encode()), guess


def _read_delimited(text: bytes, head: str, choices: Choices) -> RawTable:
    name = choices.separator or _find_separator(head, choices.header or 1)
    dialect = _dialect(head, _SEPARATORS.get(name, name))
    first_rows = islice(dialect.rows(text[:_HEAD_BYTES]), (choices.header or 0) + HEAD_ROWS)
    layout = find_layout(dict(first_rows), choices)
    if len(layout.names) == 1 and layout.first_rows:
        raise InputError(
            "The file has only one column, so there is no feature to learn from. If something other than "
            "commas, semicolons, tabs, bars or spaces parts its cells, give it as the option separator."
        )
    if dialect.aligned and "\t" not in head:
        single = replace(dialect, aligned=False, padded=False)  # two spaces in a row are then a blank cell
        if all(
            len(row) == len(layout.names) for _, row in islice(single.rows(text, layout.above), HEAD_ROWS)
        ):
            dialect = single

    decimal = _find_decimal(layout.first_rows, dialect, choices)
    text = _without_asides(text, dialect, layout)
    data, notes = parse(text, dialect, layout.above, _grid(layout, decimal.value, choices))
    table = layout.table(data)
    table.guesses += [
        Guess("separator", name, f"The separator is “{name}”.", bool(choices.separator)),
        decimal,
    ]
    return replace(table, notes=table.notes + notes, decimal=decimal.value)


def _dialect(head: str, separator: str) -> Dialect:
    mark, top = re.escape(separator), head[:100_000]
    in_apostrophes = '"' not in head and re.search(rf"(?m)(^|{mark} *)'[^'\n]*'({mark}|$)", top)
    quote = "'" if in_apostrophes else '"'
    escape = "\\" if "\\" in head and re.search(rf'\\"[^{mark}"\n]', head) else None
    padded = separator == " " or f"{separator} " in "".join(top.split(quote)[::2])
    return Dialect(separator, quote, escape, aligned=separator == " ", padded=padded)


def _find_separator(head: str, first_line: int) -> str:
    """The mark that most lines have equally often outside quotes. Spaces count only where no mark does."""
    lines = islice(head.split("\n"), first_line - 1, first_line + HEAD_ROWS)
    bare = [re.sub(r'"[^"]*"', "x", line) for line in lines if line.strip(",;\t| ")]
    lower = bare[min(len(bare) // 3, 30) :]  # clear of any title

    def evidence(mark: str) -> tuple[int, int]:
        usual = Counter(line.count(mark) for line in lower if mark in line).most_common(1)[0][0]
        return sum(line.count(mark) == usual for line in bare), usual

    marks = [mark for mark in "\t;|," if 2 * sum(mark in line for line in lower) > len(lower)]
    marks = [mark for mark in marks if not all(_is_no_separator(line, mark) for line in lower[:10])]
    return max(marks, key=evidence, default="space").replace("\t", "tab")


def _is_no_separator(line: str, mark: str) -> bool:
    """Whether the mark is only a decimal comma, or a tab that helps spaces to align the cells."""
    if mark != ",":
        return mark == "\t" and bool(re.search(r"\d  +\S", line))
    cells = re.split(r"[\s;|]+", line.strip())
    return len(cells) > 1 and all(
        cell[-1] != "," and notation.is_number(cell) for cell in cells if "," in cell
    )


def _find_decimal(rows: list[Row], dialect: Dialect, choices: Choices) -> Guess:
    mark = choices.decimal or notation.decimal_mark(cell for row in rows for cell in row)
    unclear = False
    if not mark and dialect.separator != ",":
        pointed = [cells for cells in zip(*rows, strict=False) if re.search(r"\d\.\d{3}\b", " ".join(cells))]
        unclear = any(notation.is_number(cell) and "." in cell for cells in pointed for cell in cells)
        # Whoever writes three decimals in 2.878 would write 572.000, not 572.
        if unclear and any(re.fullmatch(r"-?\d{3}", cell) for cells in pointed for cell in cells):
            mark = ","
    if mark == ",":
        text = "Numbers have a decimal comma, and any point marks thousands."
    else:
        text = "Numbers have a decimal point, and any comma marks thousands."
    return Guess("decimal", mark or ".", text, bool(choices.decimal), notable=unclear or mark == ",")


def _grid(layout: Layout, decimal: str, choices: Choices) -> Grid:
    """How pandas should read each column, going by its first cells."""
    bare = re.compile(rf"[-+]?(?:\d+[{decimal}]?\d*|[{decimal}]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
    words = {word.lower() for word in choices.missing} or notation.GAPS
    dtypes, missing = [], {" ", *(choices.missing or ("?", "NA", "NaN", "nan", "NULL"))}
    for place in range(len(layout.names)):
        column = [row[place] for row in layout.first_rows if place < len(row) and row[place]]
        gaps = {cell for cell in set(column) if cell.lower() in words}
        cells = set(column) - gaps
        if len(cells) > bool(gaps) and all(map(bare.fullmatch, cells)):
            dtypes.append(NUMBERS)
            missing |= gaps
        elif all(bare.fullmatch(cell) or cell.lower() in ("true", "false") for cell in cells):
            dtypes.append(TEXT)
        elif len(cells) < len(column):
            dtypes.append("category")
        else:
            longest = max(len(cell.encode()) for cell in cells)
            dtypes.append(f"S{2 * longest + 8}" if longest < 40 else TEXT)
    names = distinct_names(layout.names)
    for given in choices.category:  # as numbers, 01 and 1 would be one category
        with suppress(InputError):
            dtypes[names.index(find_name(given, names))] = TEXT
    return Grid(dtypes, decimal, missing)


def _without_asides(text: bytes, dialect: Dialect, layout: Layout) -> bytes:
    """The text without its footer and its repeats of the header, which would spoil columns of numbers."""
    top = list(islice(io.BytesIO(text), layout.above))
    start, separator = sum(map(len, top)), dialect.separator.encode()

    def recurs(word: str) -> bool:
        cell = re.compile(re.escape(word.encode()) + rb"[ \"']*(?:%s|\n)" % re.escape(separator))
        return bool(cell.search(text, start, begin))

    end, footer = len(text), list[Row]()
    while end > start and len(footer) < FOOTER_ROWS:
        begin = max(start, text.rfind(b"\n", 0, end - 1) + 1)
        if text[begin:end].strip(b" \t\n" + separator):
            row = next(dialect.rows(text[begin:end]))[1]
            if text.count(dialect.quote.encode(), begin, end) % 2 or not is_footer(row, recurs):
                break
            footer += [row] if any(row) else []
        end = begin
    if footer:
        layout.notes.append(skipped_note(footer[::-1], "below"))
    text = text[:end]

    if layout.header:
        header = b"\n" + top[layout.header - 1]
        if repeats := text.count(header, start):
            layout.notes.append(f"Skipped {counted(repeats, 'repeat')} of the header row.")
            text = text[:start] + text[start:].replace(header, b"\n\n")
    return text
