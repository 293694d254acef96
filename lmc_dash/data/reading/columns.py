"""Each column of a raw table, understood as numbers, dates or categories."""

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lmc_dash.data.choices import Choices
from lmc_dash.data.identifiers import IDENTIFIER
from lmc_dash.data.reading import categories, notation
from lmc_dash.data.reading.raw import Cells, RawColumn, RawTable, Type, cell_text
from lmc_dash.data.table import SHOWN_ROWS, Column, Remark, Table
from lmc_dash.data.words import find_name, number_text, quoted, short
from lmc_dash.errors import InputError

_SAMPLE = 200
_NAMES_SAMPLE = 5000
_AMBIGUOUS_DATES = "dates that may be day first or month first, unlike 2024-01-31"
_WITH_UNIT = re.compile(r"([^ -~]?)-?\d[\d.,]* ?((?:[^\W\d_]|°)[^\s\\]{0,9})?")


@dataclass(frozen=True)
class _Rules:
    type: Type
    decimal: str
    choices: Choices

    @property
    def missing(self) -> set[str]:
        usual = notation.MISSING if self.type == "text" else set()
        return {word.lower() for word in self.choices.missing} or usual


def understand(name: str, raw: RawTable, choices: Choices) -> Table:
    names = distinct_names([column.name for column in raw.columns])
    numbers, labels = (
        {find_name(each, names) for each in given} for given in (choices.number, choices.category)
    )
    if both := numbers & labels:
        raise InputError(f"The column {quoted(both.pop())} cannot be both a number and a category.")
    columns = {}
    for title, given in zip(names, raw.columns, strict=True):
        declared: Type = "number" if title in numbers else "category" if title in labels else given.type
        column = _read(given, _Rules(declared, choices.decimal or raw.decimal, choices))
        column.values.flags.writeable = False
        columns[title] = column
    target = None if raw.target is None else names[raw.target]
    return Table(name, columns, tuple(raw.guesses), tuple(raw.notes), target, raw.positive, raw.curated)


def distinct_names(given: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, each in enumerate(given, 1):
        name = short(each, 120) or f"column {number}"
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)


def _read(raw: RawColumn, rules: _Rules) -> Column:
    data = raw.data
    first = data.at(slice(SHOWN_ROWS)) if isinstance(data, Cells) else [*map(number_text, data[:SHOWN_ROWS])]
    if isinstance(data, np.ndarray):
        column = _cleaned(Column("date" if rules.type == "date" else "number", data), rules)
        if rules.type == "category":
            column = _from_cells(Cells.of(data), rules)
    elif _is_names(data, rules):
        # Sorting a million names takes longer than reading their file, and they are seldom wanted.
        stand_in = np.broadcast_to(0.0, len(data))
        column = Column("category", stand_in, doubt=IDENTIFIER, deferred=partial(_from_cells, data, rules))
    else:
        column = _from_cells(data, rules)
    return replace(column, cells=tuple(raw.shown[:SHOWN_ROWS] or first), doubt=raw.doubt or column.doubt)


def _cleaned(column: Column, rules: _Rules) -> Column:
    """Numbers, with one zero and one way to be missing, so that equal tables have equal bytes."""
    values, remarks = column.values, column.remarks
    values += 0.0
    gaps = ~np.isfinite(values)
    if infinite := np.isinf(values[gaps]).sum():
        remarks += (("Infinite values were read as missing: {}.", f"{infinite:,}"),)
    for word in rules.choices.missing:
        gaps |= values == notation.number(word, rules.decimal)
    values[gaps] = np.nan
    return replace(column, kind="empty" if gaps.all() else column.kind, remarks=remarks)


def _is_names(cells: Cells, rules: _Rules) -> bool:
    """Whether a sample is all different words. Were only half the column distinct, it would have twins."""
    if len(cells.distinct) < 10 * _NAMES_SAMPLE or rules.type not in ("text", "string"):
        return False
    sample = cells.at(np.random.default_rng(0).choice(len(cells), _NAMES_SAMPLE, replace=False))
    column = _from_cells(Cells.of(np.array(sample, object)), rules)
    return column.kind == "category" and np.nanmax(column.values) + 1 == _NAMES_SAMPLE


def _from_cells(cells: Cells, rules: _Rules) -> Column:
    as_written = rules.type in ("string", "category", "ordered")
    distinct = cells.distinct.tolist()
    if not as_written:
        distinct = [notation.tidy(cell) if isinstance(cell, str) else cell for cell in distinct]
    text = np.array([*map(cell_text, distinct)], object)
    rows, words = np.bincount(cells.places, minlength=len(text)), rules.missing
    is_gap = np.array([not cell.strip() or cell.lower() in words for cell in text]) | (rows == 0)
    if is_gap.all():
        return Column("empty", np.full(len(cells), np.nan))

    present = np.flatnonzero(~is_gap)
    column = None
    # Typed text is categories, unless it has too many values to be any use as such.
    if not as_written or (rules.type == "string" and len(present) > max(10, min(100, len(cells) / 2))):
        sample = text[present[:: len(present) // _SAMPLE + 1]].tolist()
        column = _numbers([distinct[place] for place in present], rows[present], sample, rules)
        column = column or _dates(text[present], rows[present], sample)
    if column is None:
        names, remarks = text[present].tolist(), list[Remark]()
        if not as_written:
            names, remarks = categories.without_slips(names, rows[present])
        column = replace(categories.as_spelt(names, rules.type == "ordered"), remarks=tuple(remarks))
    elif as_written:
        remark = (f"Text was read as {column.kind}s: {{}}. The option category keeps it as text.", "")
        column = replace(column, remarks=(*column.remarks, remark))

    values = np.full(len(text), np.nan)
    values[present] = column.values
    column = replace(column, values=values[cells.places])
    if column.kind != "category":
        return _cleaned(column, rules)
    used = set(text[is_gap & (rows > 0)]) - {""}
    return replace(column, gaps={word: np.flatnonzero((text == word)[cells.places]) for word in sorted(used)})


def _numbers(cells: list[str | float], rows: np.ndarray, sample: list[str], rules: _Rules) -> Column | None:
    remarks = []
    if unit := _unit(sample):
        cells = [
            cell.removeprefix(unit).removesuffix(unit).strip() if isinstance(cell, str) else cell
            for cell in cells
        ]
        remarks.append(
            ("Read as numbers, without their unit: {}. The option category keeps it.", quoted(unit))
        )
    elif rules.type != "number" and sum(map(notation.is_number, sample)) <= len(sample) / 10:
        return None
    if any(map(notation.SYMBOLS.search, sample)):
        remarks.append(("Read as numbers, without their currency or per cent signs: {}.", ""))

    text = [cell for cell in cells if isinstance(cell, str)]
    proven = rules.choices.decimal or notation.decimal_mark(text)
    mark = proven or rules.decimal
    if mark != rules.decimal or (not proven and mark == "." and any("," in cell for cell in text)):
        remarks.append(
            (f"Taken to have the decimal mark “{mark}”: {{}}. The option decimal changes that.", "")
        )
    values = np.array([notation.number(cell, mark) if isinstance(cell, str) else cell for cell in cells])
    if not rules.choices.decimal:  # people who type by hand mix the two marks
        for place in np.flatnonzero(np.isnan(values)):
            values[place] = notation.number(str(cells[place]), notation.OTHER_MARK[mark])
    return _despite_strays(
        Column("number", values, remarks=tuple(remarks)), cells, rows, rules.type == "number"
    )


def _unit(sample: list[str]) -> str | None:
    """The one word or sign, such as kg, beside the number in nearly every cell of a column of many values."""
    found = (_WITH_UNIT.fullmatch(cell) for cell in sample if not notation.is_number(cell))
    units = [each[1] or each[2] for each in found if each]
    return units[0] if len(units) > max(10, 0.9 * len(sample)) and len(set(units)) == 1 else None


def _dates(text: np.ndarray, rows: np.ndarray, sample: list[str]) -> Column | None:
    if sum(map(notation.is_date, sample)) < len(sample) / 2:
        return None
    from lmc_dash.data.reading.dates import read_dates

    values, ambiguous = read_dates(text)
    remarks = (("Dates that could be either were read day first: {}.", ""),) if ambiguous else ()
    column = Column("date", values, remarks=remarks, doubt=_AMBIGUOUS_DATES if ambiguous else "")
    return _despite_strays(column, text.tolist(), rows, False)


def _despite_strays(column: Column, cells: list, rows: np.ndarray, declared: bool) -> Column | None:
    """The column, if the cells that could not be read are few enough to be stray words in it."""
    unread = np.flatnonzero(np.isnan(column.values))
    if not len(unread):
        return column
    read = len(cells) - len(unread)
    strays = [place for place in unread if read < 2 or cells[place].lower() not in notation.NO_NUMBER]
    are_few = (
        len({cells[place] for place in strays}) <= max(3, read / 10) or rows[strays].sum() <= rows.sum() / 10
    )
    # With few values, categories lose nothing: think of 0, 1, 2 and "3+".
    if strays and not declared and not (are_few and len(np.unique(column.values)) > 11):
        return None
    sentence = (
        f"Cells that are not {column.kind}s were read as missing: {{}}. The option category keeps them."
    )
    example = f"{rows[unread].sum():,}, like {quoted(cells[unread[0]])}"
    return replace(column, remarks=(*column.remarks, (sentence, example)))
