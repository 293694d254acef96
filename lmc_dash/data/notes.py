"""What a user should know about their data before they trust a result."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lmc_dash.data.identifiers import may_be_identifier
from lmc_dash.data.table import Column, Table
from lmc_dash.data.words import counted, listed, quoted
from lmc_dash.settings import DEFAULTS

_SAMPLE = 2000
_BLOCK_ROWS = 32_768  # few enough to stay in the processor's cache
_MANY_CATEGORIES = 100

_GAPS = "Missing cells keep their rows and get a bin of their own: {}. The option missing lists their words."
_SERIAL = (
    "Long whole numbers that never repeat, as an identifier's do: {}. The option drop leaves a column out."
)
_SQUEEZED = f"Outliers squeeze nearly all rows into one of {DEFAULTS.bins} bins: {{}}."
_KINDS = {
    "number": "Read as numbers: {}. The option category changes that.",
    "date": "Read as dates: {}.",
    "category": "Read as categories: {}. The option number changes that.",
    "empty": "Read as empty: {}.",
}


def guess_notes(table: Table) -> Iterator[str]:
    guesses = [guess for guess in table.guesses if not guess.chosen and guess.option != "missing"]
    yield from (f"{guess.text} The option {guess.option} changes that." for guess in guesses if guess.notable)
    if usual := [f"{guess.option} {quoted(guess.value)}" for guess in guesses if not guess.notable]:
        yield f"Guessed {listed(usual)}. An option of the same name changes a guess."


def column_notes(columns: dict[str, Column]) -> Iterator[str]:
    """One sentence for each remark, however many columns it is about."""
    about = defaultdict(list)
    for name, column in columns.items():
        for sentence, detail in column.remarks:
            about[sentence].append(quoted(name) + (f" ({detail})" if detail else ""))
    return (sentence.format(listed(names)) for sentence, names in about.items())


def feature_notes(columns: dict[str, Column], y: np.ndarray) -> Iterator[str]:
    found: dict[str, list[str]] = defaultdict(list)
    for title, column in columns.items():
        name, values, is_category = quoted(title), column.values, column.kind == "category"
        found[_KINDS[column.kind]].append(name)
        if missing := np.count_nonzero(np.isnan(values)):
            found[_GAPS].append(f"{name} ({missing:,})")
        if _gives_label_away(values, y, is_category):
            found["Enough by itself to give the label away: {}."].append(name)
        if is_category and np.fmax.reduce(values) >= _MANY_CATEGORIES:
            found["So many categories that rows may be told apart by them alone: {}."].append(name)
        if column.kind == "number" and may_be_identifier(values):
            found[_SERIAL].append(name)
        if not is_category and _is_squeezed(values):
            found[_SQUEEZED].append(name)
    for sentence in sorted(found, key=lambda sentence: sentence in _KINDS.values()):
        yield sentence.format(listed(found[sentence]))


def row_notes(values: tuple[np.ndarray, ...], y: np.ndarray) -> Iterator[str]:
    hashes = _row_hashes(values)
    if np.diff(np.sort(hashes)).all():
        return
    counts = _label_counts(hashes, y)
    if duplicates := len(y) - np.count_nonzero(counts):
        yield f"Kept {counted(int(duplicates), 'duplicate row')}: the same in features and label."
    if conflicts := counts[np.count_nonzero(counts, axis=1) > 1].sum():
        yield f"{conflicts:,} rows conflict: each has the same features as a row with another label."


def _row_hashes(values: tuple[np.ndarray, ...]) -> np.ndarray:
    """64 bits a row: ample for a count in a note, and far quicker than sorting whole rows."""
    hashes = np.zeros(len(values[0]), np.uint64)
    for start in range(0, len(hashes), _BLOCK_ROWS):
        block = hashes[start : start + _BLOCK_ROWS]
        for column in values:
            block ^= column[start : start + _BLOCK_ROWS].view(np.uint64)
            for _ in range(2):
                block ^= block >> 32
                block *= 0x9E3779B97F4A7C15
    return hashes


def _label_counts(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each distinct value, in order, its rows of each class."""
    groups, classes = np.unique(values, return_inverse=True)[1], int(y.max()) + 1
    return np.bincount(groups * classes + y, minlength=(groups.max() + 1) * classes).reshape(-1, classes)


def _gives_label_away(values: np.ndarray, y: np.ndarray, is_category: bool) -> bool:
    # A sample clears nearly every column, so few are searched in full.
    for rows in (slice(None, None, len(y) // _SAMPLE + 1), slice(None)):
        counts = _label_counts(values[rows], y[rows])
        if (np.count_nonzero(counts, axis=1) > 1).any():
            return False
        by_thresholds = not is_category and np.count_nonzero(np.diff(counts.argmax(axis=1))) < counts.shape[1]
        if not by_thresholds and len(counts) > min(len(y) / 5, _SAMPLE / 2):
            return False  # values that hardly repeat are pure by chance
    return True


def _is_squeezed(values: np.ndarray) -> bool:
    sample = np.sort(values[:: len(values) // _SAMPLE + 1])
    sample = sample[~np.isnan(sample)]
    if len(sample) < 20:
        return False
    width = np.fmax.reduce(values) / DEFAULTS.bins - np.fmin.reduce(values) / DEFAULTS.bins
    low, quartile, upper_quartile, high = sample[
        (np.array([0.05, 0.25, 0.75, 0.94]) * len(sample)).astype(int)
    ]
    # A column that is mostly one value is not squeezed: there is nothing in that bin to tell apart.
    return bool(high - width < low and quartile < upper_quartile)
