"""What a user should know about their data before they trust a result."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lmc_dash.data.table import Column, counted, listed, quoted
from lmc_dash.settings import DEFAULTS

_SAMPLE = 2000
_BLOCK_ROWS = 32_768  # few enough to stay in the processor's cache
_MANY_CATEGORIES = 100


def column_notes(columns: dict[str, Column]) -> Iterator[str]:
    """One sentence for each remark, however many columns it is about."""
    about = defaultdict(list)
    for name, column in columns.items():
        for heading, detail in column.remarks:
            about[heading].append(quoted(name) + (f" ({detail})" if detail else ""))
    return (f"{heading}: {listed(names)}." for heading, names in about.items())


def feature_notes(columns: dict[str, Column], X: np.ndarray, y: np.ndarray) -> Iterator[str]:
    found: dict[str, list[str]] = defaultdict(list)
    for (name, column), values in zip(columns.items(), X.T, strict=True):
        name, is_category = quoted(name), column.kind == "category"
        found["Read as " + ("categories" if is_category else f"{column.kind}s")].append(name)
        if missing := np.count_nonzero(np.isnan(values)):
            found["Missing cells keep their rows and get a bin of their own"].append(f"{name} ({missing:,})")
        if _gives_label_away(values, y, is_category):
            found["Enough by itself to give the label away"].append(name)
        if is_category and np.fmax.reduce(values) >= _MANY_CATEGORIES:
            found["So many categories that rows may be told apart by them alone"].append(name)
        if not is_category and _is_squeezed(values):
            found[f"Outliers squeeze nearly all rows into one of {DEFAULTS.bins} bins"].append(name)
    for heading in sorted(found, key=lambda heading: heading.startswith("Read as")):
        yield f"{heading}: {listed(found[heading])}."


def row_notes(X: np.ndarray, y: np.ndarray) -> Iterator[str]:
    hashes = _row_hashes(X)
    if np.diff(np.sort(hashes)).all():
        return
    negatives, positives = _label_counts(hashes, y)
    if duplicates := len(y) - np.count_nonzero(negatives) - np.count_nonzero(positives):
        yield f"Kept {counted(int(duplicates), 'duplicate row')}: the same in features and label."
    if conflicts := (negatives + positives)[(negatives > 0) & (positives > 0)].sum():
        yield f"{conflicts:,} rows conflict: each has the same features as a row with the other label."


def _row_hashes(X: np.ndarray) -> np.ndarray:
    """64 bits a row: ample for a count in a note, and far quicker than sorting whole rows."""
    hashes = np.zeros(len(X), np.uint64)
    for start in range(0, len(X), _BLOCK_ROWS):
        block = hashes[start : start + _BLOCK_ROWS]
        for column in X[start : start + _BLOCK_ROWS].T:
            block ^= column.view(np.uint64)
            for _ in range(2):
                block ^= block >> 32
                block *= 0x9E3779B97F4A7C15
    return hashes


def _label_counts(values: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each distinct value, its negative rows and its positive rows."""
    groups = np.unique(values, return_inverse=True)[1]
    positives = np.bincount(groups[y], minlength=groups.max() + 1)
    return np.bincount(groups) - positives, positives


def _gives_label_away(values: np.ndarray, y: np.ndarray, is_category: bool) -> bool:
    # A sample clears nearly every column, so few are searched in full.
    for rows in (slice(None, None, len(y) // _SAMPLE + 1), slice(None)):
        negatives, positives = _label_counts(values[rows], y[rows])
        if (negatives * positives).any():
            return False
        one_threshold = not is_category and np.count_nonzero(np.diff(positives > 0)) <= 1
        if not one_threshold and len(positives) > len(y) / 5:
            return False  # values that hardly repeat are pure by chance
        if not one_threshold and len(positives) > _SAMPLE / 2:
            return False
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
