"""Each column of a raw table, understood as numbers, dates or categories."""

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lmc_dash.data.choices import Choices
from lmc_dash.data.identifiers import IDENTIFIER
from lmc_dash.data.reading import categories, notation
from lmc_dash.data.reading.raw import Cells, RawColumn, RawTable, Type
from lmc_dash.data.table import SHOWN_ROWS, Column, Table
from lmc_dash.data.words import find_name, listed, number_text, quoted, short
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
    numbers = {find_name(each, names) for each in choices.number}
    labels = {find_name(each, names) for each in choices.category}
    if both := numbers & labels:
        raise InputError(f"The column {quoted(both.pop())} cannot be both a number and a category.")
    columns, held_as_text = {}, []
    for title, given in zip(names, raw.columns, strict=True):
        declared: Type = "number" if title in numbers else "category" if title in labels else given.type
        column = _read(given, _Rules(declared, choices.decimal or raw.decimal, choices))
        column.values.flags.writeable = False
        columns[title] = column
        if declared == "category" and title not in labels:
            first = set(given.data[:_SAMPLE].tolist())
            if sum(map(notation.is_quantity, first)) > max(10, len(first) / 2):
                held_as_text.append(quoted(title))
    if held_as_text:
        raw.notes.append(
            "Declared as text or categories, and taken so, though they look like numbers or dates: "
            f"{listed(held_as_text)}. The option number converts a column."
        )
    applied = {guess.option for guess in raw.guesses}
    for option in ("sheet", "header", "separator", "encoding"):
        if getattr(choices, option) is not None and option not in applied:
            raw.notes.append(f"The option {option} has no meaning for this kind of data, and was not used.")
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
    first = data[:SHOWN_ROWS].tolist()
    if isinstance(data, np.ndarray):
        first = [] if raw.type == "date" else [*map(number_text, data[:SHOWN_ROWS])]
        column = _cleaned(Column("date" if rules.type == "date" else "number", data), rules)
        if rules.type == "category":
            column = _from_cells(Cells.of(data), rules)
    elif _is_names(data, rules):
        # Sorting a million names takes longer than reading their file, and they are seldom wanted.
        stand_in = np.broadcast_to(0.0, len(data))
        column = Column("category", stand_in, doubt=IDENTIFIER, deferred=partial(_from_cells, data, rules))
    else:
        column = _from_cells(data, rules)
    return replace(column, cells=tuple(raw.shown or first), doubt=raw.doubt or column.doubt)


def _cleaned(column: Column, rules: _Rules) -> Column:
    """Numbers, with one zero and one way to be missing, so that equal tables have equal bytes."""
    values, remarks = column.values, column.remarks
    values += 0.0
    gaps = ~np.isfinite(values)
    if infinite := np.isinf(values[gaps]).sum():
        remarks += (("Infinite values were read as missing: {}.", f"{infinite:,}"),)
    for value in notation.numbers(notation.tidied(list(rules.choices.missing)), rules.decimal):
        gaps |= values == value
    values[gaps] = np.nan
    return replace(column, kind="empty" if gaps.all() else column.kind, remarks=remarks)


def _is_names(cells: Cells, rules: _Rules) -> bool:
    """Whether a sample is all different words. Were only half the column distinct, it would have twins."""
    if min(len(cells), len(cells.texts)) < _NAMES_SAMPLE:
        return False
    words = cells[np.random.default_rng(0).choice(len(cells), _NAMES_SAMPLE, replace=False)].tolist()
    if len({word.lower() for word in words}) < _NAMES_SAMPLE:
        return False
    return _from_cells(Cells.coded(words[:_SAMPLE], np.arange(_SAMPLE)), rules).kind == "category"


def _from_cells(cells: Cells, rules: _Rules) -> Column:
    distinct: dict[str, int] = {}
    places = np.array([distinct.setdefault(cell, len(distinct)) for cell in cells.texts.tolist()])[
        cells.places
    ]
    as_written = rules.type in ("category", "ordered")
    text = np.array([*distinct] if as_written else notation.tidied([*distinct]), object)
    rows, words = np.bincount(places, minlength=len(text)), rules.missing
    is_gap = np.array([not cell or cell.lower() in words for cell in text]) | (rows == 0)
    if is_gap.all():
        return Column("empty", np.full(len(cells), np.nan))

    present, counts = text[~is_gap].tolist(), rows[~is_gap]
    if as_written:
        column = categories.as_spelt(present, rules.type == "ordered")
    else:
        column = (
            _dates(present, counts) or _numbers(present, counts, rules) or categories.mended(present, counts)
        )
    values = np.full(len(text), np.nan)
    values[~is_gap] = column.values
    column = replace(column, values=values[places])
    if column.kind != "category":
        return _cleaned(column, rules)
    used = sorted(set(text[is_gap & (rows > 0)]) - {""})
    return replace(column, gaps={word: np.flatnonzero((text == word)[places]) for word in used})


def _numbers(text: list[str], rows: np.ndarray, rules: _Rules) -> Column | None:
    sample, remarks = text[:: len(text) // _SAMPLE + 1], []
    if unit := _unit(sample):
        text = [cell.removeprefix(unit).removesuffix(unit).strip() for cell in text]
        remarks.append(("Read as numbers, without their unit: {}.", quoted(unit)))
    elif rules.type != "number" and sum(map(notation.is_number, sample)) <= len(sample) / 10:
        return None
    if any(map(notation.SYMBOLS.search, sample)):
        remarks.append(("Read as numbers, without their currency or per cent signs: {}.", ""))

    proven = rules.choices.decimal or notation.decimal_mark(text)
    mark = proven or rules.decimal
    if mark != rules.decimal or (not proven and mark == "." and any("," in cell for cell in text)):
        sentence = f"Taken to have the decimal mark “{mark}”: {{}}. The option decimal changes that."
        remarks.append((sentence, ""))
    values = notation.numbers(text, mark)
    unread = np.flatnonzero(np.isnan(values))  # people who type by hand mix the two marks
    values[unread] = notation.numbers([text[place] for place in unread], notation.OTHER_MARK[mark])
    return _despite_strays(
        Column("number", values, remarks=tuple(remarks)), text, rows, rules.type == "number"
    )


def _unit(sample: list[str]) -> str | None:
    """The one word or sign, such as kg, beside the number in nearly every cell of a column of many values."""
    found = (_WITH_UNIT.fullmatch(cell) for cell in sample if not notation.is_number(cell))
    units = [each[1] or each[2] for each in found if each]
    return units[0] if len(units) > max(10, 0.9 * len(sample)) and len(set(units)) == 1 else None


def _dates(text: list[str], rows: np.ndarray) -> Column | None:
    sample = text[:: len(text) // _SAMPLE + 1]
    if sum(map(notation.is_date, sample)) < len(sample) / 2:
        return None
    from lmc_dash.data.reading.dates import read_dates

    values, ambiguous = read_dates(np.array(text, object))
    remarks = (("Dates that could be either were read day first: {}.", ""),) if ambiguous else ()
    column = Column("date", values, remarks=remarks, doubt=_AMBIGUOUS_DATES if ambiguous else "")
    return _despite_strays(column, text, rows, False)


def _despite_strays(column: Column, text: list[str], rows: np.ndarray, declared: bool) -> Column | None:
    """The column, if the cells that could not be read are few enough to be stray words in it."""
    unread = np.flatnonzero(np.isnan(column.values))
    if not len(unread):
        return column
    read = len(np.unique(column.values)) - 1
    strays = [place for place in unread if read < 2 or text[place].lower() not in notation.NO_NUMBER]
    few_words = len({text[place] for place in strays}) <= max(3, read / 10)
    # With few values, categories lose nothing: think of 0, 1, 2 and "3+".
    if strays and not declared and (read <= 10 or not (few_words or rows[strays].sum() <= rows.sum() / 10)):
        return None
    sentence = f"Cells that are not {column.kind}s count as missing: {{}}. The option category keeps them."
    example = f"{rows[unread].sum():,}, like {quoted(text[unread[0]])}"
    return replace(column, remarks=(*column.remarks, (sentence, example)))
