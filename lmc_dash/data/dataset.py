"""The record that every source of data is turned into."""

import hashlib
import weakref
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

_column_fingerprints: dict[int, str] = {}


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table of features and classes, ready to be binned."""

    name: str
    # One read-only float64 array for each feature, shared by all data sets made from the same table.
    # NaN is missing. A category column holds 0, 1, 2, ... and a date column holds days.
    values: tuple[np.ndarray, ...]
    y: np.ndarray  # uint8: each row's place in `classes`
    columns: tuple[str, ...]
    categorical: np.ndarray  # bool, one a column
    classes: tuple[str, ...]  # of two, the second is positive
    target: str  # the column that the classes come from
    description: str = ""
    credit: str = ""  # who made it, and its licence
    notes: tuple[str, ...] = ()  # what reading it guessed, dropped, recoded or found suspicious
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by column, the codes' known names
    dates: tuple[str, ...] = ()  # the columns that hold days since 30 December 1899
    upload: str = ""  # the name of the upload that it was read from, if any
    source: str = ""  # what names it to `load`, if its name does not
    limits: tuple[float, float] | None = None  # if set, features are binned over this range, not their own
    row_keys: np.ndarray | None = (
        None  # if set, splits follow these, which stay with a row as others come and go
    )

    def __repr__(self) -> str:
        size, classes = "{:,} rows × {:,} features".format(*self.shape), ", ".join(self.classes)
        return f"<Dataset: {self.name}, {size}, target “{self.target}”, classes {classes}>"

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and features."""
        return len(self.y), len(self.values)

    @property
    def X(self) -> np.ndarray:
        """Rows by features. Each use stacks a new copy."""
        return np.array(self.values).T

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that the numbers depend on, and of no name."""
        digest = hashlib.sha256(" ".join(map(column_fingerprint, self.values)).encode())
        digest.update(self.y.astype(np.uint8).tobytes() + self.categorical.tobytes())
        digest.update(repr(self.limits).encode())
        if self.row_keys is not None:
            digest.update(self.row_keys.astype(np.int64).tobytes())
        return digest.hexdigest()


def column_fingerprint(values: np.ndarray) -> str:
    """A hash of one feature's values, worked out once for as long as the array lives."""
    key = id(values)
    if key not in _column_fingerprints:
        _column_fingerprints[key] = hashlib.sha256(np.ascontiguousarray(values).data).hexdigest()
        weakref.finalize(values, _column_fingerprints.pop, key, None)
    return _column_fingerprints[key]
