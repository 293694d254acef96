"""A column of text, understood as numbers, dates or categories. Each distinct cell is read once."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmc_dash.data import notation
from lmc_dash.data.dates import read_dates
from lmc_dash.data.identifiers import IDENTIFIER
from lmc_dash.data.table import MAX_CLASSES, SHOWN_ROWS, Column, Deferred, Remark, number_column, quoted

_SAMPLE = 200
_NAMES_SAMPLE = 5000
_DECIMAL_COMMA = ("Read with a decimal comma, with any point marking thousands", "")
_AMBIGUOUS_DATES = "dates that may be day first or month first, unlike 2024-01-31"
_WITH_UNIT = re.compile(r"-?\d[\d.,]* ?((?:[^\W\d_]|°)[^\s\\]{0,9})")


@dataclass(frozen=True)
class _Distinct:
    """The distinct cells of a column that are not missing."""

    text: pa.Array
    rows: np.ndarray  # how many rows hold each

    def hold(self, understood: np.ndarray) -> bool:
        """Whether the understood cells set the column's kind, and the others are stray words in it."""
        values = int(understood.sum())
        strays = ~understood & ~_among(self.text, notation.NO_NUMBER, ~understood & (values > 1))
        if not strays.any():
            return True
        few_strays = strays.sum() <= max(3, values / 10) or self.rows[strays].sum() <= self.rows.sum() / 10
        # With few values, categories lose nothing: think of 0, 1, 2 and "3+".
        return values > 10 and bool(few_strays)

    def strays(self, values: np.ndarray, kind: str) -> list[Remark]:
        unread = np.flatnonzero(np.isnan(values))
        if not len(unread):
            return []
        example = f"{self.rows[unread].sum():,}, like {quoted(self.text[unread[0]].as_py())}"
        return [(f"Cells that are not {kind}s were read as missing", example)]

    @cached_property
    def sample(self) -> list[str]:
        return self.text.take(np.arange(0, len(self.text), len(self.text) // _SAMPLE + 1)).to_pylist()


def read_column(text: pa.Array | pa.ChunkedArray, mark: str | None = ".") -> Column:
    """`mark` is the table's decimal mark, if known. It decides cells like 1,234 where the column cannot."""
    if text.type == pa.float64():
        return number_column(text.to_numpy(zero_copy_only=False))
    shown = tuple(cell or "" for cell in text[:SHOWN_ROWS].to_pylist())
    if not pa.types.is_dictionary(text.type):
        with suppress(pa.ArrowInvalid):
            _plain_numbers(text[:_SAMPLE], mark, shown)  # Arrow is slow to fail on a whole column of words
            return _plain_numbers(text, mark, shown)
        if len(text) > 10 * _NAMES_SAMPLE and _is_names(text, mark):
            # Sorting a million names takes longer than reading their file, and they are seldom wanted.
            blank = np.broadcast_to(0.0, len(text))
            later = Deferred(partial(_by_distinct_cells, text, mark, shown), text.nbytes)
            return Column("category", blank, shown, doubt=IDENTIFIER, deferred=later)
    return _by_distinct_cells(text, mark, shown)


def _is_names(text: pa.Array | pa.ChunkedArray, mark: str | None) -> bool:
    """Whether a sample is all different words. Were only half the column distinct, it would have twins."""
    rows = np.sort(np.random.default_rng(0).choice(len(text), _NAMES_SAMPLE, replace=False))
    sample = text.take(rows)
    if len(sample.unique()) < _NAMES_SAMPLE:
        return False
    column = read_column(sample, mark)
    return column.kind == "category" and np.nanmax(column.values) + 1 == _NAMES_SAMPLE


def _by_distinct_cells(text: pa.Array | pa.ChunkedArray, mark: str | None, shown: tuple[str, ...]) -> Column:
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


def _plain_numbers(text: pa.Array | pa.ChunkedArray, mark: str | None, shown: tuple[str, ...]) -> Column:
    """The short way for the commonest column. It raises unless every cell is a bare number."""
    remarks = []
    if any(cell != cell.strip() for cell in shown):
        text = pc.ascii_trim_whitespace(text)
    if mark != "." and _any_has(text, "."):
        raise pa.ArrowInvalid("a point may mark thousands")
    if mark == "," and _any_has(text, ","):
        text, remarks = pc.replace_substring(text, ",", "."), [_DECIMAL_COMMA]
    return number_column(text.cast(pa.float64()).to_numpy(zero_copy_only=False), shown, remarks)


def _any_has(text: pa.Array | pa.ChunkedArray, part: str) -> bool:
    return pc.any(pc.match_substring(text, part), min_count=0).as_py()


def _tidied(text: pa.Array) -> pa.Array:
    if not pc.all(pc.ascii_is_printable(text), min_count=0).as_py():
        text = pc.replace_substring_regex(
            pc.utf8_normalize(text, "NFKC"), r"[\x00-\x1f\x{200b}\x{feff}]", " "
        )
        text = pc.replace_substring(text, "−", "-")
    if _any_has(text, "  "):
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
    elif sum(map(notation.is_number, cells.sample)) <= len(cells.sample) / 10:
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
        remarks.append(_DECIMAL_COMMA)
    values = np.full(len(text), np.nan)
    values[as_comma] = _parsed(
        pc.replace_substring(pc.replace_substring(text.filter(as_comma), ".", ""), ",", ".")
    )
    values[point & ~as_comma] = _parsed(text.filter(point & ~as_comma))
    return Column("number", values, (), remarks=(*remarks, *cells.strays(values, "number")))


def _unit(sample: list[str]) -> str | None:
    """The one word, such as kg, that follows the number in nearly every cell of a column of many values."""
    units = [
        found[1] for cell in sample if not notation.is_number(cell) and (found := _WITH_UNIT.fullmatch(cell))
    ]
    return units[0] if len(units) > max(10, 0.9 * len(sample)) and len(set(units)) == 1 else None


def _parsed(text: pa.Array) -> np.ndarray:
    if _matches(text, r"[, '’(]|-$").any():
        text = pc.replace_substring_regex(text, "[, '’]", "")
        text = pc.replace_substring_regex(text, r"^\(?(.*)[-)]$", r"-\1")
    return text.cast(pa.float64()).to_numpy()


def _dates(cells: _Distinct) -> Column | None:
    if sum(map(notation.is_date, cells.sample)) < len(cells.sample) / 2:
        return None
    values, ambiguous = read_dates(cells.text.to_pandas())
    if not cells.hold(np.isfinite(values)):
        return None
    remarks = cells.strays(values, "date")
    if ambiguous:
        remarks.append(("Dates that could be either were read day first", ""))
    return Column("date", values, (), remarks=tuple(remarks), doubt=_AMBIGUOUS_DATES if ambiguous else "")


def _categories(cells: _Distinct) -> Column:
    ranks = (
        pc.rank(pc.ascii_rtrim(pc.utf8_lower(cells.text), "."), tiebreaker="dense").to_numpy().astype(int) - 1
    )
    names: list[str] = []
    remarks: list[Remark] = []
    if ranks.max() < MAX_CLASSES:
        commonest_first = np.lexsort((-cells.rows, ranks))
        chosen = commonest_first[np.unique(ranks[commonest_first], return_index=True)[1]]
        names = cells.text.take(chosen).to_pylist()
    if len(merged := np.flatnonzero(np.bincount(ranks)[ranks] > 1)):
        example = f"like {quoted(cells.text[merged[0]].as_py())}"
        remarks.append(("Spellings that differ only in case, padding or a full stop were merged", example))
    return Column("category", ranks.astype(float), (), tuple(names), tuple(remarks))
