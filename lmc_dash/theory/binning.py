"""Feature binning, and the identity of a binned row."""

from collections.abc import Sequence

import numpy as np


def bin_features(
    columns: Sequence[np.ndarray],
    categorical: np.ndarray,
    bins: int,
    limits: tuple[float, float] | None = None,
) -> np.ndarray:
    """Rows x features: each cell's equal-width bin or its category, with one more code for missing cells.

    Bins span each column's own values, or else `limits`, which must hold them all.
    """
    codes = np.empty((len(columns[0]), len(columns)), np.uint16, order="F")
    for feature, values in enumerate(columns):
        column = np.asarray(values, np.float64)
        if categorical[feature]:
            missing = np.fmax.reduce(column, initial=-1) + 1
            column = np.nan_to_num(column, nan=missing)
            if column.max() >= 2**16:
                codes = codes.astype(np.int32, copy=False)
            codes[:, feature] = column
        else:
            binned = _bin_numbers(np.append(column, limits) if limits else column, bins)[: len(column)]
            codes[:, feature] = np.nan_to_num(binned, nan=bins, copy=False)
    return codes


def _bin_numbers(column: np.ndarray, bins: int) -> np.ndarray:
    # Scaling by a power of two is exact, and keeps the span of any finite column finite.
    column = np.ldexp(column, -np.frexp(np.fmax.reduce(np.abs(column)))[1])
    low, high = np.fmin.reduce(column), np.fmax.reduce(column)
    position = (column - low) * bins / (high - low or 1)
    # A value on an edge belongs to the upper bin, even where its decimal has no exact float.
    return np.minimum(np.floor(position + 1e-9), bins - 1)


def row_identities(codes: np.ndarray) -> np.ndarray:
    """A number for each row, from 0 up: the same for two rows exactly when all their codes agree."""
    compact = np.ascontiguousarray(codes, dtype=np.min_scalar_type(codes.max()))
    rows = compact.view(np.dtype((np.void, compact[0].nbytes))).ravel()
    # np.unique gives the same numbers, with three more copies of the table.
    order = rows.argsort()
    rows = rows[order]
    identities = np.zeros(len(rows), np.int64)
    identities[order[1:]] = np.cumsum(rows[1:] != rows[:-1])
    return identities


def value_identities(columns: Sequence[np.ndarray]) -> np.ndarray:
    """The same for rows that are not binned. A 64-bit hash of each row spares a copy of the table."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes ^= np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)  # one NaN and one zero
        for _ in range(2):
            hashes ^= hashes >> np.uint64(32)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
    return np.unique(hashes, return_inverse=True)[1]


def class_counts(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The joint table of a discrete variable and the label: a row for each value, a column for each class."""
    classes = max(int(y.max()) + 1, 2)
    return np.bincount(classes * values + y, minlength=classes * (values.max() + 1)).reshape(-1, classes)


def conflicting_rows(identities: np.ndarray, y: np.ndarray) -> int:
    """How many rows have a twin with another label. The data is noiseless when none has."""
    counts = class_counts(identities, y)
    return int(counts[np.count_nonzero(counts, axis=1) > 1].sum())
