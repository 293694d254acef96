"""A column of text, understood as numbers, dates or categories. Each distinct cell is read once."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from lmc_dash.data import notation
from lmc_dash.data.table import MAX_CLASSES, SHOWN_ROWS, Column, Remark, number_column, quoted

_SAMPLE = 200
_SPREADSHEET_DAY_OF_1970 = 25569
_AMBIGUOUS_DATES = (
    "dates that may be day first or month first (write them like 2024-01-31; put back, they are read "
    "day first)"
)


@dataclass(frozen=True)
class _Distinct:
    """The distinct cells of a column that are not missing."""

    text: pa.Array
    rows: np.ndarray  # how many rows hold each

    def hold(self, understood: np.ndarray) -> bool:
        """Whether the understood cells set the column's kind, and the others are stray words in it."""
        strays = ~understood & ~_among(self.text, notation.NO_NUMBER, ~understood)
        if not strays.any():
            return bool(understood.any())
        # With few values, categories lose nothing: think of 0, 1, 2 and "3+".
        few_strays = strays.sum() <= 3 or self.rows[strays].sum() <= 0.1 * self.rows.sum()
        return bool(understood.sum() > 10 and few_strays)

    def strays(self, values: np.ndarray, kind: str) -> list[Remark]:
        unread = np.flatnonzero(np.isnan(values))
        if not len(unread):
            return []
        example = f"{self.rows[unread].sum():,}, like {quoted(self.text[unread[0]].as_py())}"
        return [(f"Cells that are not {kind}s were read as missing", example)]

    @property
    def sample(self) -> pa.Array:
        return self.text.take(np.arange(0, len(self.text), len(self.text) // _SAMPLE + 1))


def read_column(text: pa.Array | pa.ChunkedArray, mark: str | None = ".") -> Column:
    """`mark` is the table's decimal mark, if known. It decides cells like 1,234 where the column cannot."""
    shown = tuple(cell or "" for cell in text[:SHOWN_ROWS].to_pylist())
    if mark == "." and not pa.types.is_dictionary(text.type):
        with suppress(pa.ArrowInvalid):
            text[:_SAMPLE].cast(pa.float64())  # Arrow is slow to fail on a whole column of words
            return number_column(text.cast(pa.float64()).to_numpy(zero_copy_only=False), shown)

    encoded = text.dictionary_encode()
    encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
    tidy = _tidied(encoded.dictionary)
    places = encoded.indices.cast(pa.int64()).fill_null(len(tidy)).to_numpy()
    rows = np.bincount(places, minlength=len(tidy) + 1)[:-1]
    present = (rows > 0) & ~_among(tidy, notation.MISSING, pc.binary_length(tidy).to_numpy() < 8)
    if not present.any():
        return Column("empty", np.full(len(text), np.nan), shown)

    cells = _Distinct(tidy.filter(present), rows[present])
    column = _numbers(cells, mark) or _dates(cells) or _categories(cells)
    values = np.full(len(tidy) + 1, np.nan)
    values[:-1][present] = column.values
    if column.kind == "number":
        return number_column(values[places], shown, column.remarks)
    return replace(column, values=values[places], cells=shown)


def days(moments: pd.Series | pd.Index) -> np.ndarray:
    """Dates as spreadsheets number them, so that a column reads the same with or without its date format."""
    stamps = pd.DatetimeIndex(pd.to_datetime(moments, utc=True)).tz_localize(None).as_unit("ms").to_numpy()
    return (stamps - np.datetime64(0, "ms")) / np.timedelta64(1, "D") + _SPREADSHEET_DAY_OF_1970


def _tidied(text: pa.Array) -> pa.Array:
    if not pc.all(pc.ascii_is_printable(text), min_count=0).as_py():
        text = pc.replace_substring_regex(
            pc.utf8_normalize(text, "NFKC"), r"[\x00-\x1f\x{200b}\x{feff}]", " "
        )
        text = pc.replace_substring(text, "−", "-")
    if pc.any(pc.match_substring(text, "  "), min_count=0).as_py():
        text = pc.replace_substring_regex(text, "  +", " ")
    return pc.ascii_trim_whitespace(text)


def _among(text: pa.Array, words: set[str], candidates: np.ndarray) -> np.ndarray:
    found = np.zeros(len(text), bool)
    found[candidates] = pc.is_in(pc.ascii_lower(text.filter(candidates)), pa.array(words, text.type))
    return found


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def _numbers(cells: _Distinct, mark: str | None) -> Column | None:
    text, remarks = cells.text, []
    if unit := _unit(cells.sample):
        text = pc.replace_substring_regex(text, rf" ?\Q{unit}\E$", "")
        remarks.append(("Read as numbers, without their unit", quoted(unit)))
    elif _matches(cells.sample, r"^[^\pL]*\d[^\pL]*(?:[eE][-+]?\d+)?$").mean() < 0.1:
        return None
    if _matches(text, notation.SYMBOLS).any():
        text = pc.replace_substring_regex(text, notation.SYMBOLS, "")
        remarks.append(("Read as numbers, without their currency or per cent signs", ""))
    point, comma = _matches(text, notation.POINT_NUMBER), _matches(text, notation.COMMA_NUMBER)
    if not cells.hold(point | comma):
        return None

    votes = int(point.sum()) - int(comma.sum())
    prefers_comma = votes < 0 or (votes == 0 and mark == ",")
    if not votes and mark != "," and (unclear := _matches(text, "," if mark else "[.,]") & point).any():
        example = quoted(cells.text[int(unclear.argmax())].as_py())
        remarks.append(("Taken to have a decimal point, with any comma marking thousands", example))
    as_comma = comma & (~point | prefers_comma)
    if (as_comma & _matches(text, "[.,]")).any():
        remarks.append(("Read with a decimal comma, with any point marking thousands", ""))
    values = np.full(len(text), np.nan)
    values[as_comma] = _parsed(
        pc.replace_substring(pc.replace_substring(text.filter(as_comma), ".", ""), ",", ".")
    )
    values[point & ~as_comma] = _parsed(text.filter(point & ~as_comma))
    return Column("number", values, (), remarks=(*remarks, *cells.strays(values, "number")))


def _unit(sample: pa.Array) -> str | None:
    """The one word, such as kg, that follows the number in every cell of a column of many values."""
    units = pc.extract_regex(sample, r"^-?\d[\d.,]*(?: |[.,]\d+)(?P<unit>[\pL°][\pL\d/°]{0,9})$")
    if len(sample) <= 10 or units.null_count > 0.1 * len(sample):
        return None
    found = units.drop_null().field("unit").unique()
    return found[0].as_py() if len(found) == 1 else None


def _parsed(text: pa.Array) -> np.ndarray:
    if _matches(text, r"[, '’(]|-$").any():
        text = pc.replace_substring_regex(text, "[, '’]", "")
        text = pc.replace_substring_regex(text, r"^\(?(.*)[-)]$", r"-\1")
    return text.cast(pa.float64()).to_numpy()


def _dates(cells: _Distinct) -> Column | None:
    sample = cells.sample.filter(_matches(cells.sample, notation.DATE))
    if len(sample) < len(cells.sample) / 2:
        return None

    def read(text: pa.Array, layout: str) -> np.ndarray:
        return days(pd.to_datetime(text.to_pandas(), format=layout, errors="coerce", utc=True, cache=False))

    layouts = _date_layouts(sample)
    fits = {layout: np.isfinite(read(sample, layout)).sum() for layout in layouts}
    best = [layout for layout in layouts if fits[layout] == max(fits.values())]
    readings = [read(cells.text, layout) for layout in (best[:1] if best[0] == "ISO8601" else best[:2])]
    values, *rivals = sorted(readings, key=lambda reading: np.isnan(reading).sum())
    for layout in layouts:  # a column may give the time of day in some cells only
        unread = np.isnan(values)
        if unread.any() and layout[:2] == best[0][:2] == best[-1][:2]:
            values[unread] = read(cells.text.filter(unread), layout)
    if not cells.hold(np.isfinite(values)):
        return None
    unclear = any(
        np.isnan(rival).sum() == np.isnan(values).sum() and (rival < values).any() | (rival > values).any()
        for rival in rivals
    )
    remarks = tuple(cells.strays(values, "date"))
    return Column("date", values, (), remarks=remarks, doubt=_AMBIGUOUS_DATES if unclear else "")


def _date_layouts(sample: pa.Array) -> list[str]:
    """The strptime formats worth trying, day first before month first."""
    with warnings.catch_warnings(action="ignore"):  # pandas warns when a cell cannot be day first
        guesses = [
            guess_datetime_format(cell, dayfirst=day_first)
            for day_first in (True, False)
            for cell in sample[:20].to_pylist()
        ]
    short_years = ["%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%y", "%d %b %y"]
    layouts = ["ISO8601", *filter(None, guesses), *short_years, "%H:%M:%S", "%H:%M"]
    # Nobody writes year, day, month; nor the month first with points.
    return [each for each in dict.fromkeys(layouts) if each[:2] + each[3:5] != "%Y%d" and each[:3] != "%m."]


def _categories(cells: _Distinct) -> Column:
    ranks = pc.rank(pc.utf8_lower(cells.text), tiebreaker="dense").to_numpy().astype(int) - 1
    names: list[str] = []
    remarks: list[Remark] = []
    if ranks.max() < MAX_CLASSES:
        commonest_first = np.lexsort((-cells.rows, ranks))
        chosen = commonest_first[np.unique(ranks[commonest_first], return_index=True)[1]]
        names = cells.text.take(chosen).to_pylist()
    if len(merged := np.flatnonzero(np.bincount(ranks)[ranks] > 1)):
        example = f"like {quoted(cells.text[merged[0]].as_py())}"
        remarks.append(("Spellings that differ only in case or padding were merged", example))
    return Column("category", ranks.astype(float), (), tuple(names), tuple(remarks))
